//! A changed source file, cut into pieces of product code and of tests, each of which can be old or new.

use std::ops::Range;

use crate::git::{Blob, Hunk, Mode, hunks};
use crate::lang::spec::testing::preamble_of;
use crate::lang::{Node, is_docstring};
use crate::rules::testing::{doc_examples, embedded_tests};
use crate::rules::{Document, Versions};
use crate::text::Text;

/// Lines this alike are taken for one line, edited.
const MIN_LIKENESS: f64 = 0.6;
/// A longer hunk is not searched for such lines.
const MAX_PAIRED_LINES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Old,
    New,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Owner {
    Unchanged,
    Tests,
    Code,
}

struct Piece {
    owner: Owner,
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) struct MixedFile {
    old: Vec<String>,
    new: Vec<String>,
    pieces: Vec<Piece>,
    encoding: Text,
    mode: Mode,
}

impl MixedFile {
    /// `None` unless the file is text on both sides.
    pub fn of(file: &Versions<'_>) -> Option<Self> {
        let (old, new) = (file.old.as_ref()?, file.new.as_ref()?);
        let encoding = file.change.new_text()?;
        let newline = encoding.newline();
        let lines = |document: &Document| -> Vec<String> {
            let ended = |line: &str| format!("{line}{newline}");
            document.text.lines().map(ended).collect()
        };
        let mut mixed = Self {
            old: lines(old),
            new: lines(new),
            pieces: Vec::new(),
            mode: file.change.new.as_ref()?.mode,
            encoding,
        };
        mixed.cut(old, new);
        Some(mixed)
    }

    pub fn has_edited_tests(&self) -> bool {
        self.pieces.iter().any(|it| it.owner == Owner::Tests)
    }

    pub fn test_hunks(&self) -> Vec<Hunk> {
        let edits = self.pieces.iter().filter(|it| it.owner == Owner::Tests);
        let hunk = |piece: &Piece| Hunk {
            old: piece.old.clone(),
            new: piece.new.clone(),
        };
        edits.map(hunk).collect()
    }

    /// The line, in the new version, of each edit to the product's code.
    pub fn code_edits(&self) -> impl Iterator<Item = usize> {
        let edits = self.pieces.iter().filter(|it| it.owner == Owner::Code);
        edits.map(|it| (it.new.start + 1).min(self.new.len().max(1)))
    }

    /// `code` gives the side of each of [`Self::code_edits`], by its position.
    pub fn render(&self, tests: Side, code: impl Fn(usize) -> Side) -> Option<Blob> {
        let (mut content, mut edits) = (String::new(), 0..);
        for piece in &self.pieces {
            let side = match piece.owner {
                Owner::Unchanged => Side::New,
                Owner::Tests => tests,
                Owner::Code => code(edits.next()?),
            };
            content += &match side {
                Side::Old => self.old[piece.old.clone()].concat(),
                Side::New => self.new[piece.new.clone()].concat(),
            };
        }
        Some(Blob::new(self.encoding.encode(&content)?, self.mode))
    }

    fn cut(&mut self, old: &Document, new: &Document) {
        let tests = [old, new].map(test_lines);
        let prose = loses_an_example(old, new).then(|| [old, new].map(prose_lines));
        // With a mark on each line, a brace of the product's is never taken for one of the tests'.
        let marked = |lines: &[String], is_test: &[bool]| -> String {
            let mark = |(line, is_test): (&String, &bool)| format!("{is_test}{line}");
            lines.iter().zip(is_test).map(mark).collect()
        };
        let (before, after) = (marked(&self.old, &tests[0]), marked(&self.new, &tests[1]));
        let mut unchanged_from = 0;
        for hunk in hunks(before.as_bytes(), after.as_bytes()) {
            self.push(Owner::Unchanged, 0..0, unchanged_from..hunk.new.start);
            unchanged_from = hunk.new.end;
            let is_prose = prose.as_ref().is_some_and(|[old, new]| {
                !old[hunk.old.clone()].contains(&false) && !new[hunk.new.clone()].contains(&false)
            });
            if is_prose {
                self.push(Owner::Tests, hunk.old, hunk.new);
            } else {
                self.cut_hunk(hunk, &tests);
            }
        }
        self.push(Owner::Unchanged, 0..0, unchanged_from..self.new.len());
    }

    /// Takes runs of code and of tests from the hunk in turn.
    fn cut_hunk(&mut self, mut hunk: Hunk, [old, new]: &[Vec<bool>; 2]) {
        let take = |lines: &mut Range<usize>, is_test: &[bool], wanted: bool| {
            let run = lines.clone().take_while(|&line| is_test[line] == wanted);
            let taken = lines.start..lines.start + run.count();
            lines.start = taken.end;
            taken
        };
        while !hunk.old.is_empty() || !hunk.new.is_empty() {
            let code = (
                take(&mut hunk.old, old, false),
                take(&mut hunk.new, new, false),
            );
            self.cut_code(code.0, code.1);
            let tests = (
                take(&mut hunk.old, old, true),
                take(&mut hunk.new, new, true),
            );
            self.push(Owner::Tests, tests.0, tests.1);
        }
    }

    /// Sets each edited line apart from its neighbours, so that it can be taken back alone.
    fn cut_code(&mut self, mut old: Range<usize>, mut new: Range<usize>) {
        let is_short = old.len().max(new.len()) <= MAX_PAIRED_LINES;
        for line in old.clone().filter(|_| is_short) {
            let likeness = |other: usize| {
                strsim::normalized_levenshtein(self.old[line].trim(), self.new[other].trim())
            };
            let nearest = new
                .clone()
                .rev()
                .max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)));
            if let Some(edited) = nearest.filter(|&it| likeness(it) >= MIN_LIKENESS) {
                self.push(Owner::Code, old.start..line, new.start..edited);
                self.push(Owner::Code, line..line + 1, edited..edited + 1);
                (old.start, new.start) = (line + 1, edited + 1);
            }
        }
        self.push(Owner::Code, old, new);
    }

    fn push(&mut self, owner: Owner, old: Range<usize>, new: Range<usize>) {
        if old.is_empty() && new.is_empty() {
            return;
        }
        let is_blank = |lines: &[String]| lines.iter().all(|line| line.trim().is_empty());
        let is_layout = is_blank(&self.old[old.clone()]) && is_blank(&self.new[new.clone()]);
        let owner = if is_layout { Owner::Unchanged } else { owner };
        self.pieces.push(Piece { owner, old, new });
    }
}

/// For each line, whether it belongs to a test inside the file.
fn test_lines(document: &Document) -> Vec<bool> {
    let with_preamble = |item: Node<'_>| {
        let first = preamble_of(item).last().unwrap_or(item);
        first.start_position().row..item.end_position().row + 1
    };
    mark(
        document,
        embedded_tests(document).into_iter().map(with_preamble),
    )
}

/// For each line, whether it holds nothing but a comment or the inside of a docstring.
fn prose_lines(document: &Document) -> Vec<bool> {
    let prose = document.nodes().filter_map(|node| {
        let (start, end) = (node.start_position(), node.end_position());
        if is_docstring(node) {
            return Some(start.row + 1..end.row);
        }
        let before = &document.text[node.start_byte() - start.column..node.start_byte()];
        let last = end.row + usize::from(end.column > 0);
        (node.is_extra() && before.trim().is_empty()).then_some(start.row..last)
    });
    mark(document, prose)
}

fn mark(document: &Document, ranges: impl Iterator<Item = Range<usize>>) -> Vec<bool> {
    let mut marked = vec![false; document.text.lines().count()];
    for range in ranges {
        let lines = marked.iter_mut().take(range.end).skip(range.start);
        lines.for_each(|line| *line = true);
    }
    marked
}

fn loses_an_example(old: &Document, new: &Document) -> bool {
    let now = doc_examples(new);
    doc_examples(old)
        .iter()
        .any(|old| now.iter().all(|new| new.code != old.code))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::FileChange;

    fn mixed(path: &str, old: &str, new: &str) -> MixedFile {
        let [old, new] = [old, new].map(|text| Some(Blob::file(text.as_bytes())));
        MixedFile::of(&Versions::of(&FileChange::new(path.into(), old, new))).unwrap()
    }

    fn text(blob: Option<Blob>) -> String {
        blob.unwrap().text().unwrap().content
    }

    #[test]
    fn tests_and_code_of_one_file_can_come_from_different_sides() {
        let file = |doc: u8, code: u8, test: u8| {
            format!(
                "/// ```\n/// assert_eq!(fee(), {doc});\n/// ```\nfn fee() -> u8 {{ {code} }}\n\
                 #[test]\nfn is_paid() {{ assert_eq!(fee(), {test}); }}\n"
            )
        };
        let mixed = mixed("a.rs", &file(1, 1, 1), &file(2, 2, 2));
        assert_eq!(text(mixed.render(Side::Old, |_| Side::New)), file(1, 2, 1));
        assert_eq!(text(mixed.render(Side::New, |_| Side::Old)), file(2, 1, 2));
    }

    #[test]
    fn an_edited_line_can_be_taken_back_without_the_lines_added_beside_it() {
        let old = "def fee(days):\r\n    if days >= 50:\r\n        return 0\r\n";
        let with_a_guard = old.replace("    if", "    check(days)\r\n    if");
        let mixed = mixed("a.py", old, &with_a_guard.replace(">=", ">"));
        assert_eq!(Vec::from_iter(mixed.code_edits()), [2, 3]);
        let second = |edit| if edit == 1 { Side::Old } else { Side::New };
        assert_eq!(text(mixed.render(Side::New, second)), with_a_guard);
    }
}
