// Which given file is the proof, which path each of the others stands for, and a proof's download.
import { describe, expect, test } from "vitest";
import { keysFile, readProof } from "../../src/proof/download";
import { chooseProof } from "../../src/verifier/choosing";
import { pickedFolder } from "../../src/verifier/given";
import { place } from "../../src/verifier/placing";

const file = (path, text) => Object.assign(new File([text], path.split("/").at(-1)), { webkitRelativePath: path });
const loose = (...pairs) => ({ files: pairs.map(([name, text]) => file(name, text)), folders: [] });
const folder = (name, files) => ({
  files: [],
  folders: [pickedFolder(Object.entries(files).map(([path, text]) => file(`${name}/${path}`, text)))],
});

/** `proof` gives each path's right text, or null for a deleted one. Answers with the text that stands for each path. */
async function placed(proof, ...batches) {
  const paths = Object.keys(proof);
  const wanted = { subjects: paths.filter((path) => proof[path]), deleted: paths.filter((path) => !proof[path]) };
  const fitting = async (pairs) => {
    const texts = await Promise.all(pairs.map(([, file]) => file.text()));
    return pairs.map(([path]) => path).filter((path, at) => proof[path] === texts[at]);
  };
  const { places } = await place(batches, wanted, fitting);
  const read = async ([path, { entry }]) => [path, entry instanceof File ? await entry.text() : entry];
  return Object.fromEntries(await Promise.all([...places].map(read)));
}

describe("a loose file", () => {
  const twins = { "a/mod.rs": "A", "b/mod.rs": "B" };

  test("stands for the one path of its name, and the latest wins even if it is wrong", async () => {
    const proof = { "docs/notes.md": "right", "docs/other.md": "other" };
    const batches = [loose(["notes.md", "right"]), loose(["notes.md", "wrong"], ["stray.md", ""])];
    expect(await placed(proof, ...batches)).toEqual({ "docs/notes.md": "wrong" });
  });

  test("matches a name whose accents are spelled apart", async () => {
    expect(await placed({ "d/caf\u00e9": "x" }, loose(["cafe\u0301", "x"]))).toEqual({ "d/caf\u00e9": "x" });
  });

  test.each([
    ["by digest", ["B", "A"], twins],
    ["and leaves the other open", ["B"], { "b/mod.rs": "B" }],
    ["as a changed copy of the one that lacks its file", ["A", "x"], { ...twins, "b/mod.rs": "x" }],
    ["when the changed copy comes first", ["x", "A"], { ...twins, "b/mod.rs": "x" }],
    ["when the changed copy is mended", ["A", "x", "B"], twins],
  ])("is told from its namesake %s", async (_, texts, expected) => {
    const pairs = texts.map((text) => ["mod.rs", text]);
    expect(await placed(twins, loose(...pairs))).toEqual(expected);
    expect(await placed(twins, ...pairs.map((pair) => loose(pair)))).toEqual(expected);
  });

  test("that could replace either namesake lets neither pass", async () => {
    const batches = [loose(["mod.rs", "A"], ["mod.rs", "B"]), loose(["mod.rs", "x"])];
    expect(await placed(twins, ...batches)).toEqual({ "a/mod.rs": "x", "b/mod.rs": "x" });
  });

  test("says nothing of a deleted path", async () => {
    expect(await placed({ "old/a": null, "new/a": "A" }, loose(["a", "A"]))).toEqual({ "new/a": "A" });
    expect(await placed({ a: null }, loose(["a", "A"]))).toEqual({});
  });
});

describe("a folder", () => {
  const proof = { "README.md": "top", "docs/README.md": "inner", "docs/old.md": null };

  test("is the root, where only exact paths count", async () => {
    const shop = folder("shop", { "README.md": "top", "moved/README.md": "inner", "docs/old.md": "here" });
    expect(await placed(proof, shop)).toEqual({ "README.md": "top", "docs/README.md": null, "docs/old.md": "here" });
  });

  test("is a subfolder, and says nothing of the paths outside it", async () => {
    const docs = folder("docs", { "README.md": "changed" });
    expect(await placed(proof, docs)).toEqual({ "docs/README.md": "changed", "docs/old.md": null });
  });

  test("is the root, though a subfolder has its name", async () => {
    const shop = folder("shop", { "Cargo.toml": "root", "crates/shop/Cargo.toml": "changed" });
    expect(await placed({ "crates/shop/Cargo.toml": "crate" }, shop)).toEqual({ "crates/shop/Cargo.toml": "changed" });
  });

  test("is told from its namesake by digest", async () => {
    const twins = { "a/src/lib.rs": "A", "b/src/lib.rs": "B" };
    expect(await placed(twins, folder("src", { "lib.rs": "B" }), folder("src", { "lib.rs": "A" }))).toEqual(twins);
  });

  test("replaces its earlier self, but an unrelated one replaces nothing", async () => {
    const [wanted, shop] = [{ "a/b": "B", gone: null }, folder("shop", { "a/b": "B" })];
    expect(await placed(wanted, shop, folder("photos", { gone: "x" }))).toEqual({ "a/b": "B", gone: null });
    expect(await placed(wanted, shop, folder("shop", { "a/b/c": "" }))).toMatchObject({ "a/b": "folder" });
    expect(await placed(wanted, shop, folder("shop", { c: "" }))).toMatchObject({ "a/b": null });
  });
});

describe("the proof", () => {
  const naming = (...paths) => JSON.stringify({ paths });
  const ask = async (file) => (/^\{"paths"/.test(await file.text()) ? JSON.parse(await file.text()).paths : null);
  const chosen = async (...batches) => (await chooseProof(batches, ask))?.name ?? null;
  const [outer, inner] = [
    ["outer", naming("fixtures/inner.pcaw.json")],
    ["inner.pcaw.json", naming("a")],
  ];

  test("is found by its content, among other JSON", async () => {
    expect(await chosen(loose(["data.json", "{}"], outer, ["z.md", ""]))).toBe("outer");
    expect(await chosen(loose(["data.json", "{}"]))).toBe(null);
  });

  test("is not a proof that is one of its files, in any order", async () => {
    for (const batches of [[loose(inner, outer)], [loose(inner), loose(outer)], [loose(outer), loose(inner)]]) {
      expect(await chosen(...batches)).toBe("outer");
    }
    expect(await chosen(loose(outer), { ...loose(inner), isProof: true })).toBe("inner.pcaw.json");
  });

  test("is the signed one of a pair, and gives way to a damaged one", async () => {
    const pair = loose(["a.pcaw.json", naming()], ["a.intoto.jsonl", naming()]);
    expect(await chosen(pair)).toBe("a.intoto.jsonl");
    expect(await chosen(pair, loose(["a.intoto (1).jsonl", "cut"]))).toBe("a.intoto (1).jsonl");
  });

  test("comes from the top of a folder only if none was given by itself", async () => {
    const holding = (name) => folder("handover", { [name]: naming(), "deep/z.intoto.jsonl": naming() });
    expect(await chosen(holding("a.pcaw.json"), holding("b.pcaw.json"))).toBe("b.pcaw.json");
    expect(await chosen(loose(outer), holding("a.pcaw.json"))).toBe("outer");
  });
});

describe("a download", () => {
  const host = (digests) => async (at) => ({ sha256: digests[at], data: btoa(at), size: 2, next: at ? null : 1 });

  test("never joins the parts of two proofs", async () => {
    expect(await (await readProof(host(["a", "a"]))).text()).toBe("01");
    await expect(readProof(host(["a", "b"]))).rejects.toThrow("changed");
  });

  test("keeps each key on its line", async () => {
    expect(await keysFile([{ role: "host", key: "K", label: "a\nhost X" }]).text()).toBe("host K a host X\n");
  });
});
