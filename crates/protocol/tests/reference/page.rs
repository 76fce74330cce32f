//! The reference as Markdown, with a table for each method and type.

use palfrey_protocol::Role;

use crate::shape::{Field, Shape};
use crate::source::Source;
use crate::{Api, Call, MEND, Type};

const OPENING: &str = "\
Each method takes a JSON object and a bearer token. [HTTP API](api.md) has an example, and says how to page, to repeat a
call and to read an error, which is an [RpcError](#rpcerror). On the WebSocket, a client sends a
[ClientFrame](#clientframe) and gets a [ServerFrame](#serverframe). An optional field may be left out.
";

/// GitHub's, for the headings of this page.
pub fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

/// Rustdoc's links lead nowhere here.
fn unlinked(doc: &str) -> String {
    doc.replace("[`", "`").replace("`]", "`")
}

/// A column that is empty throughout is left out.
fn table<const N: usize>(heads: [&str; N], rows: Vec<[String; N]>) -> String {
    let used = Vec::from_iter((0..N).filter(|column| rows.iter().any(|row| !row[*column].is_empty())));
    let line = |row: &[String; N]| {
        let cells = used.iter().map(|column| format!(" {} |", unlinked(&row[*column]).replace('|', "\\|")));
        format!("|{}\n", String::from_iter(cells))
    };
    let body: String = rows.iter().map(line).collect();
    format!("\n{}|{}\n{body}", line(&heads.map(str::to_owned)), "---|".repeat(used.len()))
}

fn paragraph(doc: &str) -> String {
    if doc.is_empty() { String::new() } else { format!("\n{}\n", unlinked(doc)) }
}

struct Writer<'a> {
    api: &'a Api,
    source: &'a Source,
}

pub fn write(api: &Api, source: &Source) -> String {
    let writer = Writer { api, source };
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for Call { name, .. } in &api.calls {
        let (group, verb) = name.split_once('.').unwrap();
        let link = format!("[{verb}](#{})", anchor(&format!("POST /rpc/{name}")));
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, links)) => links.push(link),
            None => groups.push((group, vec![link])),
        }
    }
    let index = groups.into_iter().map(|(group, links)| [format!("**{group}**"), links.join(", ")]);
    format!(
        "# API reference\n\n<!-- Generated from crates/protocol by `{MEND}`. -->\n\n{OPENING}\n## Methods\n{}{}\n## Types\n{}",
        table(["Group", "Methods"], index.collect()),
        String::from_iter(api.calls.iter().map(|call| writer.call(call))),
        String::from_iter(api.types.values().map(|it| {
            format!(
                "\n### {}\n{}{}",
                it.heading.replace('<', "\\<"),
                paragraph(&it.doc),
                writer.body(it, &it.shape, "Field")
            )
        })),
    )
}

impl Writer<'_> {
    fn call(&self, Call { name, role, params, result }: &Call) -> String {
        let who = match role {
            Role::Script => "the owner, or a script",
            Role::Owner => "only the owner",
        };
        let taken = match &params.shape {
            Shape::Object(fields) if fields.is_empty() => " It has no parameters.\n".to_owned(),
            shape => format!("\n{}", self.body(params, shape, "Parameter")),
        };
        let (doc, result) = (paragraph(&params.doc), self.phrase(params, result));
        format!("\n### POST /rpc/{name}\n{doc}\nWho may call it: {who}. Its result: {result}.{taken}")
    }

    fn body(&self, of: &Type, shape: &Shape, head: &str) -> String {
        match shape {
            Shape::Object(fields) if !fields.is_empty() => {
                let row = |it: &Field| [self.label(of, it), self.phrase(of, &it.shape), it.doc.clone()];
                table([head, "Type", "Meaning"], fields.iter().map(row).collect())
            }
            Shape::AllOf(parts) => {
                Vec::from_iter(parts.iter().map(|it| self.body(of, it, head))).join("\nIt also has:\n")
            }
            Shape::OneOf(variants) => {
                table(["One of", "With", "Meaning"], variants.iter().map(|it| self.variant(of, it)).collect())
            }
            other => format!("\nIn JSON: {}.\n", self.phrase(of, other)),
        }
    }

    fn label(&self, of: &Type, field: &Field) -> String {
        let is_optional = field.is_optional || self.source.has_default(&of.rust_name, &field.name);
        format!("`{}`{}", field.name, if is_optional { " (optional)" } else { "" })
    }

    fn member(&self, of: &Type, field: &Field) -> String {
        let doc = if field.doc.is_empty() { String::new() } else { format!(". {}", field.doc) };
        format!("{}: {}{doc}", self.label(of, field), self.phrase(of, &field.shape))
    }

    fn variant(&self, of: &Type, shape: &Shape) -> [String; 3] {
        let doc = |value: &str| self.source.variant_doc(&of.rust_name, value).to_owned();
        match shape {
            Shape::Literal(value) => [format!("`{value}`"), String::new(), doc(value)],
            Shape::Object(fields) => match fields.split_first() {
                Some((Field { name, shape: Shape::Literal(value), .. }, rest)) => {
                    let rest = Vec::from_iter(rest.iter().map(|field| self.member(of, field)));
                    [format!("`\"{name}\": {value}`"), rest.join("<br>"), doc(value)]
                }
                only => [self.phrase(of, shape), String::new(), only.map(|it| doc(&it.0.name)).unwrap_or_default()],
            },
            Shape::AllOf(parts) => {
                let [tag, own, doc] = self.variant(of, &parts[0]);
                let more = parts[1..].iter().map(|part| match part {
                    Shape::OneOf(inner) => {
                        let rows = inner.iter().map(|it| self.variant(of, it));
                        let lines = rows.map(|[tag, with, _]| format!("<br>• {tag} {}", with.replace("<br>", ", ")));
                        format!("one of:{}", String::from_iter(lines.map(|line| line.trim_end().to_owned())))
                    }
                    _ => format!("the fields of {}", self.phrase(of, part)),
                });
                [tag, Vec::from_iter([own].into_iter().filter(|it| !it.is_empty()).chain(more)).join("<br>"), doc]
            }
            other => [self.phrase(of, other), String::new(), String::new()],
        }
    }

    fn phrase(&self, of: &Type, shape: &Shape) -> String {
        let joined = |parts: &[Shape], by: &str| Vec::from_iter(parts.iter().map(|it| self.phrase(of, it))).join(by);
        match shape {
            Shape::Named(name, arguments) => {
                let head = match (name.as_str(), self.api.types.get(name)) {
                    (_, Some(known)) => format!("[{name}](#{})", anchor(&known.heading)),
                    ("Array", _) => "list".to_owned(),
                    ("unknown" | "any", _) => "any value".to_owned(),
                    ("string" | "number" | "boolean" | "null" | "T", _) => name.clone(),
                    _ => panic!("{} names {name}, which the reference lacks", of.heading),
                };
                if arguments.is_empty() { head } else { format!("{head} of {}", joined(arguments, " and ")) }
            }
            Shape::Literal(value) => format!("`{value}`"),
            Shape::Object(fields) if fields.is_empty() => "`{}`".to_owned(),
            Shape::Object(fields) => {
                format!("{{ {} }}", Vec::from_iter(fields.iter().map(|field| self.member(of, field))).join(", "))
            }
            Shape::Map(values) => format!("map from string to {}", self.phrase(of, values)),
            Shape::Tuple(parts) => format!("list of exactly ({})", joined(parts, ", ")),
            Shape::OneOf(parts) => joined(parts, " or "),
            Shape::AllOf(parts) => joined(parts, " with "),
        }
    }
}
