//! Reading back the declarations that ts-rs writes, which have serde's renames, tags and flattening applied.

#[derive(Clone)]
pub enum Shape {
    /// With its arguments, as in `Array<string>`.
    Named(String, Vec<Shape>),
    /// A string, with its quotes.
    Literal(String),
    Object(Vec<Field>),
    /// Any keys, with values of this shape.
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    OneOf(Vec<Shape>),
    AllOf(Vec<Shape>),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub is_optional: bool,
    pub doc: String,
    pub shape: Shape,
}

/// A `/** */` comment's words, on one line.
pub fn prose(comment: &str) -> String {
    let lines = comment.trim().trim_start_matches("/**").trim_end_matches("*/").lines();
    Vec::from_iter(lines.flat_map(|line| line.trim().trim_start_matches('*').split_whitespace())).join(" ")
}

impl Shape {
    pub fn parse(text: &str) -> Self {
        let mut reader = Reader(text);
        let shape = reader.one_of();
        assert!(reader.0.trim().is_empty(), "can't read {:?}", reader.0);
        shape
    }
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn takes(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.takes(token), "expected {token} at {:?}", self.0);
    }

    fn until(&mut self, end: &str) -> &'a str {
        let (before, rest) = self.0.split_once(end).unwrap();
        self.0 = rest;
        before
    }

    fn word(&mut self) -> String {
        if self.takes("\"") {
            return self.until("\"").to_owned();
        }
        let text = self.0.trim_start();
        let (word, rest) =
            text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
        assert!(!word.is_empty(), "expected a name at {text:?}");
        self.0 = rest;
        word.to_owned()
    }

    fn joined(&mut self, by: &str, part: fn(&mut Self) -> Shape, whole: fn(Vec<Shape>) -> Shape) -> Shape {
        let mut parts = vec![part(self)];
        while self.takes(by) {
            parts.push(part(self));
        }
        if parts.len() == 1 { parts.remove(0) } else { whole(parts) }
    }

    fn one_of(&mut self) -> Shape {
        self.joined("|", |reader| reader.joined("&", Self::single, Shape::AllOf), Shape::OneOf)
    }

    fn list<T>(&mut self, end: &str, entry: fn(&mut Self) -> T) -> Vec<T> {
        let mut entries = Vec::new();
        while !self.takes(end) {
            entries.push(entry(self));
            self.takes(",");
        }
        entries
    }

    fn single(&mut self) -> Shape {
        if self.takes("(") {
            self.list(")", Self::one_of).remove(0)
        } else if self.takes("[") {
            Shape::Tuple(self.list("]", Self::one_of))
        } else if self.takes("\"") {
            Shape::Literal(format!("\"{}\"", self.until("\"")))
        } else if self.takes("{ [key in") {
            self.until(":");
            Shape::Map(Box::new(self.list("}", Self::one_of).remove(0)))
        } else if self.takes("{") {
            Shape::Object(self.list("}", Self::field))
        } else if self.takes("Record<symbol, never>") || self.takes("Record<string, never>") {
            Shape::Object(vec![])
        } else {
            let name = self.word();
            let mut arguments = if self.takes("<") { self.list(">", Self::one_of) } else { vec![] };
            if name == "Record" { Shape::Map(Box::new(arguments.remove(1))) } else { Shape::Named(name, arguments) }
        }
    }

    fn field(&mut self) -> Field {
        let doc = if self.takes("/**") { prose(self.until("*/")) } else { String::new() };
        let (name, is_optional) = (self.word(), self.takes("?"));
        self.expect(":");
        Field { name, is_optional, doc, shape: self.one_of() }
    }
}
