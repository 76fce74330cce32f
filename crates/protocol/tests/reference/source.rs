//! What only the Rust source says: the docs of an enum's variants, and which fields have defaults.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use syn::{Attribute, Expr, ExprLit, Fields, Item, Lit, Meta};

#[derive(Default)]
struct Declared {
    defaulted: Vec<String>,
    /// The types whose fields it takes in.
    flattened: Vec<String>,
    /// By [`bare`] name.
    variant_docs: HashMap<String, String>,
}

#[derive(Default)]
pub struct Source(HashMap<String, Declared>);

/// The same for a variant's name in Rust and on the wire.
fn bare(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn has_serde(attributes: &[Attribute], option: &str) -> bool {
    let lists = attributes.iter().filter(|it| it.path().is_ident("serde")).filter_map(|it| it.meta.require_list().ok());
    lists.map(|list| list.tokens.to_string()).any(|text| text.split(',').any(|it| it.trim().starts_with(option)))
}

fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    Vec::from_iter(lines).join(" ")
}

impl Declared {
    fn take_fields(&mut self, fields: &Fields, all_have_defaults: bool) {
        for field in fields {
            if let (true, syn::Type::Path(of)) = (has_serde(&field.attrs, "flatten"), &field.ty) {
                self.flattened.extend(of.path.segments.last().map(|last| last.ident.to_string()));
            } else if all_have_defaults || has_serde(&field.attrs, "default") {
                self.defaulted.extend(field.ident.as_ref().map(ToString::to_string));
            }
        }
    }
}

impl Source {
    pub fn read() -> Self {
        let (mut source, crates) = (Self::default(), Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
        // Where both have a name, the protocol's is the one on the wire.
        ["proof/src", "protocol/src"].iter().for_each(|folder| source.take_folder(&crates.join(folder)));
        source
    }

    fn take_folder(&mut self, folder: &Path) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                self.take_folder(&path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let file = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
                file.items.into_iter().for_each(|item| self.take_item(item));
            }
        }
    }

    fn take_item(&mut self, item: Item) {
        let mut declared = Declared::default();
        let (name, attributes) = match item {
            Item::Struct(it) => {
                declared.take_fields(&it.fields, has_serde(&it.attrs, "default"));
                (it.ident, it.attrs)
            }
            Item::Enum(it) => {
                for variant in &it.variants {
                    declared.variant_docs.insert(bare(&variant.ident.to_string()), doc(&variant.attrs));
                    declared.take_fields(&variant.fields, false);
                }
                (it.ident, it.attrs)
            }
            Item::Macro(it) if it.mac.path.is_ident("methods") => {
                return it.mac.parse_body_with(|input: syn::parse::ParseStream| self.take_methods(input)).unwrap();
            }
            _ => return,
        };
        let mut derived = attributes.iter().filter_map(|it| it.meta.require_list().ok());
        if derived.any(|list| list.tokens.to_string().split(',').any(|name| name.trim().ends_with("TS"))) {
            self.0.insert(name.to_string(), declared);
        }
    }

    /// Each is `"name", Role, Params { fields } -> Output;`.
    fn take_methods(&mut self, input: syn::parse::ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            input.call(Attribute::parse_outer)?;
            let _: (syn::LitStr, syn::Token![,]) = (input.parse()?, input.parse()?);
            let _: (syn::Ident, syn::Token![,]) = (input.parse()?, input.parse()?);
            let (name, fields): (syn::Ident, _) = (input.parse()?, Fields::Named(input.parse()?));
            let _: (syn::ReturnType, syn::Token![;]) = (input.parse()?, input.parse()?);
            self.0.entry(name.to_string()).or_default().take_fields(&fields, false);
        }
        Ok(())
    }

    /// The type, and those that it takes in.
    fn family(&self, name: &str) -> Vec<&Declared> {
        let Some(own) = self.0.get(name) else { return vec![] };
        [own].into_iter().chain(own.flattened.iter().flat_map(|inner| self.family(inner))).collect()
    }

    pub fn has_default(&self, name: &str, field: &str) -> bool {
        self.family(name).iter().any(|it| it.defaulted.iter().any(|defaulted| defaulted == field))
    }

    pub fn variant_doc(&self, name: &str, variant: &str) -> &str {
        self.family(name).into_iter().find_map(|it| it.variant_docs.get(&bare(variant))).map_or("", String::as_str)
    }
}
