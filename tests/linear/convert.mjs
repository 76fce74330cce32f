// Turns the TypeScript declarations that graphql-codegen wrote back into GraphQL's schema language.
import ts from "typescript";

const BUILT_IN = ["ID", "String", "Boolean", "Int", "Float"];
// The bundler adds `$1` to a name that something else in the package has too.
const plain = (name) => name.replace(/\$\d+$/, "");
// The generator changes the case of a field's name when it names the type of its arguments.
const folded = (name) => plain(name).replaceAll("_", "").toLowerCase();
const partsOf = ({ type }) => (type && ts.isIntersectionTypeNode(type) ? type.types : type ? [type] : []);
const membersOf = (node) => partsOf(node).find(ts.isTypeLiteralNode).members;
const nameOf = (reference) => reference.typeName.text;
const interfacesOf = (node) => partsOf(node).slice(0, -1).map(nameOf);

export function convert(source) {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const statements = ts
    .createSourceFile("sdk.d.mts", source, options)
    .statements.filter((node) => ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node));
  const declared = new Map(statements.map((node) => [node.name.text, node]));
  const argumentLists = new Map(statements.map((node) => [folded(node.name.text), node]));
  // Nothing marks a declaration as an input or as part of the schema at all: only the way to it from a root does.
  const reached = new Map(Object.entries({ Query: "type", Mutation: "type" }));

  function reach(name, kind) {
    if (!declared.has(name)) throw new Error(`The SDK does not declare ${name}`);
    if (!reached.has(name)) reached.set(name, kind);
    return plain(name);
  }

  function typeOf(node, kind) {
    if (ts.isIndexedAccessTypeNode(node)) return `${node.indexType.literal.text}!`;
    const [name, inner] = [nameOf(node), node.typeArguments?.[0]];
    if (name === "Maybe" || name === "InputMaybe") return typeOf(inner, kind).replace(/!$/, "");
    return name === "Array" ? `[${typeOf(inner, kind)}]!` : `${reach(name, kind)}!`;
  }

  // Default values are not in the declarations, so an input that has one can only be made nullable.
  const inputsOf = (node) =>
    membersOf(node).map(({ name, type, questionToken }) => {
      const written = typeOf(type, "input");
      return `${name.text}: ${questionToken ? written.replace(/!$/, "") : written}`;
    });

  function fieldOf(owner, { name, type }) {
    const list = argumentLists.get(folded(`${owner}${name.text}Args`));
    return `${name.text}${list ? `(${inputsOf(list).join(", ")})` : ""}: ${typeOf(type, "type")}`;
  }

  function define(node, kind) {
    const name = plain(node.name.text);
    const block = (head, lines) => `${head} {\n  ${lines.join("\n  ")}\n}`;
    if (ts.isEnumDeclaration(node))
      return block(
        `enum ${name}`,
        node.members.map((value) => value.initializer.text),
      );
    if (ts.isUnionTypeNode(node.type) || ts.isTypeReferenceNode(node.type)) {
      return `union ${name} = ${(node.type.types ?? [node.type]).map((one) => reach(nameOf(one), kind)).join(" | ")}`;
    }
    if (kind === "input") return block(`input ${name}`, inputsOf(node));
    const fields = membersOf(node).filter((member) => member.name.text !== "__typename");
    const isInterface = fields.length === membersOf(node).length;
    if (isInterface) {
      for (const other of statements) {
        const isImplementer = partsOf(other).some((one) => one.typeName?.text === node.name.text);
        if (isImplementer && partsOf(other).length > 1) reach(other.name.text, kind);
      }
    }
    const parents = interfacesOf(node).map((parent) => reach(parent, kind));
    const head = `${isInterface ? "interface" : "type"} ${name}${parents.length ? ` implements ${parents.join(" & ")}` : ""}`;
    return block(
      head,
      fields.map((field) => fieldOf(name, field)),
    );
  }

  const scalars = membersOf(declared.get("Scalars")).map((member) => member.name.text);
  const definitions = scalars.filter((name) => !BUILT_IN.includes(name)).map((name) => `scalar ${name}`);
  for (const [name, kind] of reached) definitions.push(define(declared.get(name), kind));
  return `schema { query: Query, mutation: Mutation }\n${definitions.join("\n")}\n`;
}
