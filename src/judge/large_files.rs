//! Bounds the memory of syntax trees, each of which takes some fifty times that of its text.

use std::collections::HashSet;
use std::ops::Range;

use crate::lang::{Language, Role, Source, function_name, is_function, named_children, words};
use crate::rules::{Document, Versions};

const LARGE_BYTES: usize = 1 << 20;
/// How much text of added files keeps its trees.
const KEPT_BYTES: usize = 2 << 20;
/// How much text is parsed at a time, to find its functions.
const WINDOW_BYTES: usize = 64 << 10;

/// A top-level function.
struct Function {
    name: String,
    bytes: Range<usize>,
}

/// Added files past the limit are parsed again by each stage that reads them.
pub(super) fn limit_kept_trees(files: &mut [Versions<'_>]) {
    let added = files.iter_mut().filter(|file| file.old.is_none());
    let mut bytes = 0;
    for document in added.flat_map(|file| &mut file.new) {
        bytes += document.text.len();
        document.is_parsed_anew = bytes > KEPT_BYTES && document.role != Role::Test;
    }
}

/// Leaves functions out of a huge file's trees. One stays if it is edited, or if an edited line names it.
pub(super) fn abridge(file: &mut Versions<'_>) {
    let (Some(old), Some(new)) = (&mut file.old, &mut file.new) else {
        return;
    };
    if new.role != Role::Source || old.text.len().min(new.text.len()) < LARGE_BYTES {
        return;
    }
    let [old_lines, new_lines] = [&*old, &*new].map(|it| Vec::from_iter(it.text.lines()));
    let edited = file.change.hunks.iter().flat_map(|hunk| {
        old_lines[hunk.old.clone()]
            .iter()
            .chain(&new_lines[hunk.new.clone()])
    });
    let named: HashSet<&str> = edited.flat_map(|line| words(line)).collect();
    let (before, after) = (functions(old), functions(new));
    let untouched = |(side, own): (&Document, &[Function]),
                     (other, others): (&Document, &[Function])| {
        let others: HashSet<&str> = others
            .iter()
            .map(|it| &other.text[it.bytes.clone()])
            .collect();
        let is_untouched = |it: &&Function| {
            !named.contains(&*it.name) && others.contains(&side.text[it.bytes.clone()])
        };
        Vec::from_iter(own.iter().filter(is_untouched).map(|it| it.bytes.clone()))
    };
    let in_old = untouched((old, &before), (new, &after));
    let in_new = untouched((new, &after), (old, &before));
    (old.unparsed, new.unparsed) = (in_old, in_new);
}

/// Each window starts where a top-level item does, so that no string or comment is taken for code.
fn functions(document: &Document) -> Vec<Function> {
    let (mut found, mut start, mut window) = (Vec::new(), 0, WINDOW_BYTES);
    let text = &document.text;
    while let Some(language) = document.language.filter(|_| start + window < text.len()) {
        let part = &text[start..text.floor_char_boundary(start + window)];
        match whole_items(language, part, start, &mut found) {
            0 if window >= LARGE_BYTES => break,
            0 => window *= 2,
            length => (start, window) = (start + length, WINDOW_BYTES),
        }
    }
    found
}

/// Adds the functions of `part`, up to the first item that may be cut off. Returns where that one starts.
fn whole_items(language: Language, part: &str, offset: usize, found: &mut Vec<Function>) -> usize {
    let source = Source::parse(language, part);
    let items = named_children(source.root());
    let (mut length, mut is_marked) = (0, false);
    for pair in items
        .windows(2)
        .take_while(|pair| !pair[0].has_error() && !pair[1].has_error())
    {
        let (item, next) = (pair[0], pair[1]);
        if is_function(item)
            && !is_marked
            && let Some(name) = function_name(&source, item)
        {
            found.push(Function {
                name: name.into(),
                bytes: offset + item.start_byte()..offset + item.end_byte(),
            });
        }
        // An attribute belongs to the item after it.
        is_marked =
            item.kind().contains("attribute") || is_marked && item.kind().contains("comment");
        if !is_marked && next.start_position().column == 0 {
            length = next.start_byte();
        }
    }
    found.truncate(found.partition_point(|it| it.bytes.end <= offset + length));
    length
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};

    #[test]
    fn an_added_file_past_the_limit_reads_as_any_other() {
        let added = |name: &str, text: String| {
            FileChange::new(name.into(), None, Some(Blob::file(text.into_bytes())))
        };
        let changes = [
            added("a.py", "#".repeat(KEPT_BYTES)),
            added("b.py", "import os\n".into()),
        ];
        let mut files = changes.each_ref().map(Versions::of);
        limit_kept_trees(&mut files);
        let [first, second] = files.map(|it| it.new.unwrap());
        assert!(!first.is_parsed_anew && second.is_parsed_anew);
        assert_eq!(
            second.briefly(|it| it.names().imports[0].local.clone()),
            "os"
        );
    }

    #[test]
    fn only_edited_and_named_functions_are_parsed_and_lines_keep_their_numbers() {
        let padding = " ".repeat(2000);
        let function = |n| format!("def rate_{n}(a):\n    return a +{padding}{n}\n");
        let old: String = (0..600).map(function).collect();
        let new = old.replace(
            "def rate_300(a):\n    return a",
            "def rate_300(a):\n    return rate_7(a)",
        );
        let [old, new] = [old, new].map(|it| Some(Blob::file(it.into_bytes())));
        let change = FileChange::new("rates.py".into(), old, new);
        let mut file = Versions::of(&change);
        abridge(&mut file);
        let new = file.new.unwrap();
        let functions = new.nodes().filter(|it| is_function(*it));
        let lines = Vec::from_iter(functions.map(crate::lang::line_of).take(3));
        assert!(lines[..2] == [15, 601] && lines[2] > 1100, "{lines:?}");
        assert!(!new.source().unwrap().root().has_error());
    }
}
