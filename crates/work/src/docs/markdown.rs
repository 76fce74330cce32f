//! What a Markdown file links to, what can be linked to in it, and how it begins.

use std::collections::{HashMap, HashSet};

use html5gum::{Token, Tokenizer};
use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use unicode_general_category::{GeneralCategory, get_general_category};

/// Without one of these, or a leading `.`, what follows an `@` is more likely a person or a package.
const IMPORTED: &[&str] = &[".md", ".mdc", ".txt", ".json", ".toml", ".yaml", ".yml"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Url,
    /// `@PATH`, which some agents read as "include this file".
    Import,
    /// `[text][label]`, where nothing defines the label.
    Undefined,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub line: usize,
    pub form: Form,
    pub target: String,
}

#[derive(Default)]
pub struct Page {
    pub title: Option<String>,
    /// Its first paragraph that has words outside links, and so is no row of badges.
    pub opening: Option<String>,
    pub links: Vec<Link>,
    /// In lower case.
    pub anchors: HashSet<String>,
}

#[derive(Default)]
struct Reader {
    page: Page,
    line_ends: Vec<usize>,
    repeats: HashMap<String, usize>,
    /// Those of the heading or paragraph so far.
    words: String,
    has_prose: bool,
    in_code: bool,
    in_link: bool,
    /// An image can have another in its description.
    images: usize,
}

impl Page {
    pub fn parse(text: &str) -> Self {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_GFM
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let mut undefined = Vec::new();
        let note = |link: BrokenLink| {
            // `rows[0][1]` is prose.
            let is_index = text[..link.span.start].ends_with(|it: char| it.is_alphanumeric() || it == ']');
            if matches!(link.link_type, LinkType::Reference | LinkType::Collapsed) && !is_index {
                undefined.push((link.span.start, link.reference.to_string()));
            }
            None
        };
        let mut events = Parser::new_with_broken_link_callback(text, options, Some(note)).into_offset_iter();
        let all = Vec::from_iter(TextMergeWithOffset::new(&mut events));
        let mut reader = Reader { line_ends: text.match_indices('\n').map(|it| it.0).collect(), ..Reader::default() };
        for (event, span) in all {
            match event {
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => reader.html(&text[span.clone()], span.start),
                // A reference is mended where it is defined.
                Event::Start(Tag::Link { ref id, .. } | Tag::Image { ref id, .. }) => {
                    let at = events.reference_definitions().get(id).map_or(span.start, |it| it.span.start);
                    reader.take(event, at);
                }
                _ => reader.take(event, span.start),
            }
        }
        drop(events);
        undefined.into_iter().for_each(|(at, label)| reader.link(at, Form::Undefined, &label));
        reader.page.links.sort();
        reader.page.links.dedup();
        reader.page
    }
}

impl Reader {
    fn link(&mut self, at: usize, form: Form, target: &str) {
        let line = self.line_ends.partition_point(|end| *end < at) + 1;
        self.page.links.push(Link { line, form, target: target.to_owned() });
    }

    fn take(&mut self, event: Event, at: usize) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) => (self.words, self.has_prose) = (String::new(), false),
            Event::End(TagEnd::Heading(_)) => self.heading(),
            Event::End(TagEnd::Paragraph) if self.has_prose && self.page.opening.is_none() => {
                self.page.opening = Some(self.words.clone());
            }
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => self.in_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => self.in_code = false,
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                self.in_link = true;
                if link_type != LinkType::Email {
                    self.link(at, Form::Url, &dest_url);
                }
            }
            Event::End(TagEnd::Link) => self.in_link = false,
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.images += 1;
                self.link(at, Form::Url, &dest_url);
            }
            Event::End(TagEnd::Image) => self.images -= 1,
            _ if self.in_code || self.images > 0 => {}
            Event::Text(text) => {
                self.has_prose |= !self.in_link && text.contains(char::is_alphabetic);
                self.words += &text;
                imports(&text).for_each(|path| self.link(at, Form::Import, path));
            }
            Event::Code(text) => self.words += &text,
            Event::SoftBreak | Event::HardBreak => self.words.push('\n'),
            _ => {}
        }
    }

    fn heading(&mut self) {
        let first = slug(&self.words);
        let mut anchor = first.clone();
        while self.repeats.contains_key(&anchor) {
            let count = self.repeats.entry(first.clone()).or_default();
            *count += 1;
            anchor = format!("{first}-{count}");
        }
        self.repeats.insert(anchor.clone(), 0);
        // Site generators take `## Title {#id}`.
        let given = self.words.strip_suffix('}').and_then(|words| words.rsplit_once("{#"));
        self.page.anchors.extend(given.map(|(_, id)| id.trim().to_lowercase()).into_iter().chain([anchor]));
        if self.page.title.is_none() && !self.words.trim().is_empty() {
            self.page.title = Some(self.words.trim().replace('\n', " "));
        }
    }

    fn html(&mut self, html: &str, start: usize) {
        let mut seen = 0;
        for token in Tokenizer::new(html).flatten() {
            let Token::StartTag(tag) = token else { continue };
            for (name, value) in &tag.attributes {
                let value = String::from_utf8_lossy(value);
                match (&tag.name[..], &name[..]) {
                    (_, b"id") | (b"a", b"name") => _ = self.page.anchors.insert(value.to_lowercase()),
                    (b"a", b"href") | (b"img" | b"video" | b"source", b"src") => {
                        // An entity keeps a value from being found as it reads.
                        seen += html[seen..].find(value.split(['&', '"', '\'']).next().unwrap_or("")).unwrap_or(0);
                        self.link(start + seen, Form::Url, value.trim());
                    }
                    _ => {}
                }
            }
        }
    }
}

fn imports(text: &str) -> impl Iterator<Item = &str> {
    let named = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let paths = named.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']));
    paths.filter(|path| path.starts_with('.') || IMPORTED.iter().any(|end| path.ends_with(end)))
}

/// A heading's anchor, as GitHub makes it.
fn slug(heading: &str) -> String {
    use GeneralCategory::{ConnectorPunctuation, DecimalNumber, EnclosingMark, NonspacingMark, SpacingMark};
    let stays = |letter: &char| {
        let category = get_general_category(*letter);
        letter.is_alphabetic()
            || *letter == '-'
            || matches!(category, ConnectorPunctuation | DecimalNumber | EnclosingMark | NonspacingMark | SpacingMark)
    };
    heading.to_lowercase().replace(' ', "-").chars().filter(stays).collect()
}
