//! A spec as its reader sees it: blocks of plain text, without comments, code, pictures or struck words.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::formats::split_front_matter;

/// What people start a line of a list with, beyond what Markdown knows: `●`, `1.2`, `(a)`, `iv.`, `[x]`, `R3:`.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let bullet = r"[-*+–—·]\s+|[\p{So}\p{Co}•‣⁃→]\u{fe0f}?\s*";
    let number = r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]|[A-Z]{1,4}-?\d{1,3}[.:)])\s+";
    Regex::new(&format!(r"^(?:{bullet}|{number}|\[[ xX]?\]\s+)+")).expect("valid")
});

static UNSEEN_HTML: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)<!--.*?(?:-->|\z)|<pre\b.*?</pre>|<script\b.*?</script>|<style\b.*?</style>|<th\b.*?</th>").expect("valid")
});

/// Markdown reads `__init__` as a word in bold.
static SPECIAL_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^__[a-z_]+__$").expect("valid"));

static HTML_TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(/?\w+)[^<>]*>").expect("valid"));

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Paragraph,
    /// With its level. A line in bold alone, or a `<summary>`, ranks below all others.
    Heading(usize),
    /// An item of a list.
    Entry,
    CheckBox,
    /// A table's row, with its cells apart by ` | `.
    Row,
}

pub(super) const LABEL: Kind = Kind::Heading(7);

#[derive(Debug, Default)]
pub(super) struct Block {
    pub kind: Kind,
    /// How many lists it lies in. A row counts as lying in one.
    pub depth: usize,
    pub text: String,
}

pub(super) fn blocks(spec: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    reader.read(split_front_matter(spec).1);
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The block that is being read, with a newline for each break.
    text: String,
    kind: Kind,
    depth: usize,
    /// How many elements are open whose text does not count.
    hidden: usize,
    bold: usize,
    has_plain_text: bool,
}

impl Reader {
    fn read(&mut self, markdown: &str) {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
        let mut events = Parser::new_ext(markdown, options).into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Strong) if SPECIAL_NAME.is_match(&markdown[range.clone()]) => {
                    self.write(&markdown[range]);
                    events.find(|(event, _)| *event == Event::End(TagEnd::Strong));
                }
                Event::Start(tag @ (Tag::CodeBlock(_) | Tag::HtmlBlock)) => {
                    self.end_block();
                    let literal = events.by_ref().map_while(|(event, _)| match event {
                        Event::Text(text) | Event::Html(text) => Some(text.into_string()),
                        _ => None,
                    });
                    self.read_literal(&tag, &literal.collect::<String>());
                }
                Event::Start(tag) => self.start(&tag),
                Event::End(tag) => self.end(tag),
                Event::Text(text) => self.write(&text),
                Event::Code(code) => self.write(&format!("`{code}`")),
                // What looks like a tag is as often a type, as in `Vec<Order>`.
                Event::InlineHtml(html) => self.write(&UNSEEN_HTML.replace_all(&html, "")),
                Event::SoftBreak | Event::HardBreak => self.write("\n"),
                Event::TaskListMarker(_) => self.kind = Kind::CheckBox,
                _ => {}
            }
        }
    }

    fn read_literal(&mut self, tag: &Tag<'_>, text: &str) {
        match tag {
            Tag::HtmlBlock => self.read_html(text),
            // A list that is indented too far is no code to its writer.
            Tag::CodeBlock(CodeBlockKind::Indented) if MARKER.is_match(text) => {
                self.add_lines(text, Kind::Paragraph)
            }
            _ => {}
        }
    }

    fn read_html(&mut self, html: &str) {
        let html = UNSEEN_HTML.replace_all(html, "");
        let mut done = 0;
        for found in HTML_TAG.captures_iter(&html) {
            let (whole, name) = (found.get_match(), found[1].to_lowercase());
            self.write(&html[done..whole.start()]);
            done = whole.end();
            let kind = match name.trim_start_matches('/') {
                "li" | "tr" => Kind::Entry,
                "p" | "div" | "details" => Kind::Paragraph,
                "summary" => LABEL,
                name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                    Kind::Heading(name[1..].parse().unwrap_or(6))
                }
                _ => {
                    self.write(" ");
                    continue;
                }
            };
            self.end_block();
            if !name.starts_with('/') {
                self.kind = kind;
            }
        }
        self.write(&html[done..]);
        self.end_block();
    }

    fn start(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::Heading { level, .. } => self.kind = Kind::Heading(*level as usize),
            Tag::List(_) => {
                self.end_block();
                self.depth += 1;
            }
            Tag::Item => self.kind = Kind::Entry,
            Tag::TableRow => self.kind = Kind::Row,
            Tag::TableCell if !self.text.is_empty() => self.write(" | "),
            Tag::TableHead | Tag::Strikethrough | Tag::Image { .. } => self.hidden += 1,
            Tag::Strong => self.bold += 1,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableRow => {
                self.end_block()
            }
            TagEnd::List(_) => self.depth -= 1,
            TagEnd::TableHead | TagEnd::Strikethrough | TagEnd::Image => self.hidden -= 1,
            TagEnd::Strong => self.bold -= 1,
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if self.hidden == 0 {
            self.text += text;
            self.has_plain_text |= self.bold == 0 && text.contains(char::is_alphanumeric);
        }
    }

    fn end_block(&mut self) {
        let (text, kind) = (
            std::mem::take(&mut self.text),
            std::mem::take(&mut self.kind),
        );
        let is_bold = !std::mem::take(&mut self.has_plain_text);
        let is_label =
            kind == Kind::Paragraph && is_bold && self.depth == 0 && !text.contains('\n');
        self.add_lines(&text, if is_label { LABEL } else { kind });
    }

    /// One block, and one more for each line that starts with a marker.
    fn add_lines(&mut self, text: &str, kind: Kind) {
        let depth =
            self.depth + usize::from(kind == Kind::Row || kind == Kind::Entry && self.depth == 0);
        let mut found = vec![Block {
            kind,
            depth,
            text: String::new(),
        }];
        for (index, line) in text.lines().map(str::trim).enumerate() {
            match MARKER
                .find(line)
                .filter(|_| index > 0 || kind == Kind::Paragraph)
            {
                Some(marker) => found.push(Block {
                    kind: Kind::Entry,
                    depth: depth + 1,
                    text: line[marker.end()..].into(),
                }),
                None => found.last_mut().expect("it starts with one").text += &format!("\n{line}"),
            }
        }
        // A paragraph of nothing but code is an example.
        let is_prose = |text: &str| {
            text.split('`')
                .step_by(2)
                .any(|part| part.contains(char::is_alphanumeric))
        };
        let says_something = |it: &Block| {
            is_prose(&it.text)
                || it.kind != Kind::Paragraph && it.text.contains(char::is_alphanumeric)
        };
        for block in found.into_iter().filter(says_something) {
            self.blocks.push(Block {
                text: block.text.trim().into(),
                ..block
            });
        }
    }
}
