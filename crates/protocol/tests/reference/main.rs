//! Generates `docs/api-reference.md`, and fails when the committed copy differs.

mod page;
mod shape;
mod source;

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use palfrey_protocol::rpc::{self, Method, MethodVisitor};
use palfrey_protocol::{ClientFrame, Error, Role, ServerFrame};
use ts_rs::{Config, TS, TypeVisitor};

use crate::shape::Shape;

const MEND: &str = "UPDATE=1 cargo test -p palfrey-protocol";

struct Type {
    /// As Rust names it, which may differ from its name on the wire.
    rust_name: String,
    /// With its parameters, such as `Page<T>`.
    heading: String,
    doc: String,
    shape: Shape,
}

struct Call {
    name: &'static str,
    role: Role,
    params: Type,
    result: Shape,
}

struct Api {
    config: Config,
    seen: HashSet<TypeId>,
    types: BTreeMap<String, Type>,
    calls: Vec<Call>,
}

impl TypeVisitor for Api {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration = T::decl(&self.config);
            let (heading, body) = declaration.trim_start_matches("type ").split_once(" = ").unwrap();
            let path = std::any::type_name::<T>().split('<').next().unwrap();
            let described = Type {
                rust_name: path.rsplit("::").next().unwrap().to_owned(),
                heading: heading.to_owned(),
                doc: shape::prose(&T::docs().unwrap_or_default()),
                shape: Shape::parse(body.trim_end_matches(';')),
            };
            self.types.insert(T::ident(&self.config), described);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

impl MethodVisitor for Api {
    fn method<M: Method<Output: TS> + TS>(&mut self, role: Role) {
        let params = self.types.remove(&M::ident(&self.config)).unwrap();
        self.calls.push(Call { name: M::NAME, role, params, result: Shape::parse(&M::Output::name(&self.config)) });
    }
}

fn generate() -> String {
    let config = Config::new().with_large_int("number");
    let mut api = Api { config, seen: HashSet::new(), types: BTreeMap::new(), calls: Vec::new() };
    rpc::visit_methods(&mut api);
    api.visit::<Error>();
    api.visit::<ClientFrame>();
    api.visit::<ServerFrame>();
    page::write(&api, &source::Source::read())
}

#[test]
fn the_reference_matches_the_protocol() {
    let (text, path) = (generate(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/api-reference.md"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == text, "docs/api-reference.md is stale. Run `{MEND}`.");
}

#[test]
fn each_of_its_links_leads_to_one_heading() {
    let text = generate();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchors = Vec::from_iter(headings.map(|line| page::anchor(line.trim_start_matches(['#', ' ']))));
    let links = Vec::from_iter(text.split("](#").skip(1).map(|rest| rest.split(')').next().unwrap()));
    assert!(links.len() > anchors.len());
    for link in links {
        assert_eq!(anchors.iter().filter(|anchor| *anchor == link).count(), 1, "#{link}");
    }
}

/// The reference reads what is optional from the source, so this holds that against what the daemon takes.
#[test]
fn a_method_takes_no_parameters_exactly_if_none_is_listed_as_required() {
    let text = generate();
    let sections = Vec::from_iter(text.split("\n## Types").next().unwrap().split("\n### POST /rpc/").skip(1));
    assert!(sections.len() > 50);
    for section in sections {
        let name = section.lines().next().unwrap();
        let mut rows = section.lines().filter(|line| line.starts_with("| `"));
        let parsed = rpc::Call::parse(Role::Owner, name, serde_json::json!({}));
        assert_eq!(parsed.is_ok(), rows.all(|row| row.contains("(optional)")), "{name}: {parsed:?}");
        let is_refused = rpc::Call::parse(Role::Script, name, serde_json::json!({}))
            .is_err_and(|error| error.code == palfrey_protocol::Code::Forbidden);
        assert_eq!(is_refused, section.contains("only the owner."), "{name}");
    }
}
