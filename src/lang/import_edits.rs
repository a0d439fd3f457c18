//! Adds and removes imports, in the same way for every language.

use std::ops::Range;

use super::spec::kinds::KINDS;
use super::{Import, Node, Source, ancestors, descendants, named_children, whole_lines};
use crate::text::newline_of;

/// A node that imports, and what it imports.
pub(crate) struct ImportStatement<'a> {
    pub node: Node<'a>,
    pub imports: Vec<Import>,
}

impl<'a> ImportStatement<'a> {
    pub fn all(source: &'a Source) -> Vec<Self> {
        let bindings = source.language.spec().bindings;
        let statement = |node| {
            let imports = bindings.imports(source, node)?;
            Some(Self { node, imports })
        };
        source.nodes().filter_map(statement).collect()
    }

    /// With what only wraps it, such as the `const` before a `require`.
    pub fn outermost(&self) -> Node<'a> {
        let only_wraps = |above: &Node<'_>| {
            above.parent().is_some()
                && !KINDS.blocks.contains(&above.kind())
                && named_children(*above).len() == 1
        };
        let wrappers = ancestors(self.node).take_while(only_wraps);
        wrappers.last().unwrap_or(self.node)
    }

    /// The bytes to delete so that it no longer has these of its imports. They do not overlap.
    pub fn removal(&self, source: &Source, unwanted: &[&Import]) -> Vec<Range<usize>> {
        if unwanted.len() == self.imports.len() {
            return vec![with_its_lines(source, self.outermost())];
        }
        let items = unwanted.iter().filter_map(|it| self.item(source, it));
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for item in items {
            let range =
                item.start_byte()..next_item(item).map_or(item.end_byte(), |it| it.start_byte());
            match ranges.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => ranges.push(range),
            }
            // The last of a list takes the comma before it along.
            if next_item(item).is_none()
                && let Some(last) = ranges.last_mut()
            {
                let before = source.text[..last.start].trim_end();
                last.start = before.strip_suffix(',').map_or(last.start, str::len);
            }
        }
        ranges
    }

    /// The entry of a list that brings in `import`.
    fn item(&self, source: &Source, import: &Import) -> Option<Node<'a>> {
        let is_its_name =
            |it: &Node<'_>| it.child_count() == 0 && source.text_of(*it) == import.local;
        let name = descendants(self.node).filter(is_its_name).last()?;
        let is_beside_a_comma = |it: &Node<'_>| {
            let neighbours = [it.prev_sibling(), it.next_sibling()];
            neighbours.iter().flatten().any(|it| it.kind() == ",")
        };
        let holders = ancestors(name).take_while(|it| *it != self.node);
        [name].into_iter().chain(holders).find(is_beside_a_comma)
    }
}

fn next_item(item: Node<'_>) -> Option<Node<'_>> {
    let comma = item.next_sibling().filter(|it| it.kind() == ",")?;
    comma.next_named_sibling()
}

/// Its whole lines if nothing else stands on them, and a blank line that would be left over.
fn with_its_lines(source: &Source, node: Node<'_>) -> Range<usize> {
    let (text, lines) = (&source.text, whole_lines(&source.text, node));
    if text[lines.clone()].trim() != source.text_of(node).trim() {
        return node.byte_range();
    }
    let (before, after) = (&text[..lines.start], &text[lines.end..]);
    let follows_a_gap = before.lines().next_back().is_none_or(str::is_empty);
    let blank_lines = after
        .split_inclusive('\n')
        .take_while(|it| it.trim().is_empty());
    let spare = match (before.is_empty(), follows_a_gap) {
        (true, _) => usize::MAX,
        (false, true) => 1,
        (false, false) => 0,
    };
    lines.start..lines.end + blank_lines.take(spare).map(str::len).sum::<usize>()
}

/// Sorters keep the standard library's imports apart from the project's own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    First,
    Last,
}

/// Where a new import goes so that sorted imports stay sorted, and the text to put there.
pub(crate) fn addition(source: &Source, line: &str, group: Group) -> (usize, String) {
    let (text, newline) = (&source.text, newline_of(&source.text));
    let spec = source.language.spec();
    let body: Vec<Node<'_>> = named_children(source.root())
        .into_iter()
        .skip_while(|it| spec.imports.stays_first(*it))
        .collect();
    let is_import = |statement: &&Node<'_>| {
        let mut parts = descendants(**statement).take(4);
        parts.any(|it| spec.bindings.imports(source, it).is_some())
    };
    let imports: Vec<Node<'_>> = body.iter().take_while(is_import).copied().collect();
    let are_adjacent =
        |a: &Node<'_>, b: &Node<'_>| b.start_position().row <= a.end_position().row + 1;
    let mut groups = imports.chunk_by(are_adjacent);
    let neighbours = match group {
        Group::First => groups.next(),
        Group::Last => groups.next_back(),
    };
    let Some(neighbours) = neighbours else {
        return first_import(source, body.first().copied(), line);
    };
    let follower = neighbours
        .iter()
        .find(|it| sort_key(source.text_of(**it)) > sort_key(line));
    let at = match follower {
        Some(follower) => whole_lines(text, *follower).start,
        None => whole_lines(text, neighbours[neighbours.len() - 1]).end,
    };
    let ending = if at == 0 || text[..at].ends_with('\n') {
        ""
    } else {
        newline
    };
    (at, format!("{ending}{line}{newline}"))
}

fn first_import(source: &Source, follower: Option<Node<'_>>, line: &str) -> (usize, String) {
    let newline = newline_of(&source.text);
    let Some(follower) = follower else {
        return (source.text.len(), format!("{line}{newline}"));
    };
    // A comment right above a definition belongs to it.
    let is_attached = |comment: &Node<'_>| {
        let below = comment.next_sibling().map(|it| it.start_position().row);
        comment.is_extra()
            && comment.start_byte() > 0
            && below <= Some(comment.end_position().row + 1)
    };
    let comments = std::iter::successors(follower.prev_sibling(), Node::prev_sibling);
    let start = comments.take_while(is_attached).last().unwrap_or(follower);
    let blank_lines = if follower.kind().ends_with("definition") {
        2
    } else {
        1
    };
    (
        start.start_byte(),
        format!("{line}{}", newline.repeat(1 + blank_lines)),
    )
}

/// Whole modules come before members that are taken `from` one, and then the module's name decides.
fn sort_key(statement: &str) -> (bool, String) {
    let module = statement.split(['"', '\'']).nth(1).unwrap_or(statement);
    (statement.starts_with("from "), module.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Language;

    fn without(path: &str, code: &str, names: &[&str]) -> String {
        let source = Source::parse(Language::of(path).unwrap(), code);
        let mut text = code.to_owned();
        for statement in ImportStatement::all(&source).iter().rev() {
            let is_named = |it: &&Import| names.contains(&it.local.as_str());
            let unwanted = Vec::from_iter(statement.imports.iter().filter(is_named));
            for range in statement.removal(&source, &unwanted).into_iter().rev() {
                text.replace_range(range, "");
            }
        }
        text
    }

    #[test]
    fn an_import_goes_with_its_comma_or_its_line() {
        let python = "from m import a, b as c, d\n";
        assert_eq!(without("a.py", python, &["a"]), "from m import b as c, d\n");
        assert_eq!(without("a.py", python, &["c", "d"]), "from m import a\n");
        assert_eq!(
            without("a.py", "import os\n\n\nx = 1\n", &["os"]),
            "x = 1\n"
        );
        let script = "const { a, b } = require('m');\nconst c = require('n');\n";
        assert_eq!(
            without("a.js", script, &["b", "c"]),
            "const { a } = require('m');\n"
        );
        assert_eq!(
            without("a.rs", "use m::{a, n::b};\n", &["b"]),
            "use m::{a};\n"
        );
        let go = "package p\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n";
        assert_eq!(
            without("a.go", go, &["fmt"]),
            "package p\n\nimport (\n\t\"os\"\n)\n"
        );
    }

    #[test]
    fn a_new_import_keeps_its_group_sorted() {
        let with = |code: &str, line: &str, group: Group| {
            let (at, text) = addition(&Source::parse(Language::Python, code), line, group);
            [&code[..at], &text, &code[at..]].concat()
        };
        let code = "import json\nfrom os import path\n\nfrom shop import a\n";
        assert_eq!(
            with(code, "import re", Group::First),
            code.replace("from os", "import re\nfrom os")
        );
        assert_eq!(
            with(code, "from shop.b import c", Group::Last),
            format!("{code}from shop.b import c\n")
        );
        assert_eq!(
            with("'Why.'\n\ndef f(): ...\n", "import re", Group::First),
            "'Why.'\n\nimport re\n\n\ndef f(): ...\n"
        );
    }
}
