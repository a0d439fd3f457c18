//! One file's change as the model reads it: numbered lines, inside the code that encloses them.

use std::ops::Range;

use super::inspect::Function;
use super::scope::is_rewritten;
use crate::git::{FileChange, Hunk};
use crate::secrets::Masker;

const CONTEXT: usize = 3;
/// A function up to this long is shown whole; of a longer one, its first line.
const WHOLE_FUNCTION: usize = 40;
/// Of a deleted file or a long deletion, the start says enough.
const MAX_REMOVED: usize = 120;
/// Longer lines go on over several rows, so that any chunk can hold them.
const MAX_ROW_BYTES: usize = 1000;

pub(super) struct Excerpt<'a> {
    pub file: &'a FileChange,
    /// `12|+added`, `13| unchanged`, `|-removed` and `...`.
    pub rows: Vec<String>,
    /// The lines of the new version that the rows show, counted from 0.
    pub shown: Vec<Range<usize>>,
}

impl<'a> Excerpt<'a> {
    pub fn of(file: &'a FileChange, functions: &[Function], masker: &Masker) -> Self {
        let rewritten = is_rewritten(file);
        let [old, new] = [file.old_text().filter(|_| !rewritten), file.new_text()]
            .map(|it| it.map(|it| it.content).unwrap_or_default());
        let (old, new) = (masker.mask(&old), masker.mask(&new));
        let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
        let all_new = [Hunk {
            old: 0..0,
            new: 0..new.len(),
        }];
        let hunks = if rewritten { &all_new[..] } else { &file.hunks };
        let shown = windows(hunks, functions, new.len());
        let (mut rows, mut hunks) = (Vec::new(), hunks.iter().peekable());
        for window in &shown {
            if !rows.is_empty() {
                rows.push("...".into());
            }
            let mut added = 0..0;
            // One past the end, for lines that were removed there.
            for at in window.start..=window.end {
                if let Some(hunk) = hunks.next_if(|hunk| hunk.new.start == at) {
                    let removed = old.get(hunk.old.clone()).unwrap_or_default();
                    removed
                        .iter()
                        .take(MAX_REMOVED)
                        .for_each(|line| push_rows(&mut rows, "|-", line));
                    if removed.len() > MAX_REMOVED {
                        rows.push(format!(
                            "... and {} more lines removed",
                            removed.len() - MAX_REMOVED
                        ));
                    }
                    added = hunk.new.clone();
                }
                if let Some(line) = new[..window.end].get(at) {
                    push_rows(
                        &mut rows,
                        &format!("{}|{}", at + 1, if added.contains(&at) { '+' } else { ' ' }),
                        line,
                    );
                }
            }
        }
        Self { file, rows, shown }
    }

    /// What happened to the file, for its heading.
    pub fn status(&self) -> String {
        match (&self.file.old, &self.file.new, &self.file.renamed_from) {
            (None, ..) => "new".into(),
            (_, None, _) => "deleted".into(),
            (.., Some(old)) => format!("renamed from {}", old.escape_debug()),
            _ => "changed".into(),
        }
    }

    pub fn shows(&self, line: usize) -> bool {
        self.shown.iter().any(|window| window.contains(&(line - 1)))
    }
}

fn push_rows(rows: &mut Vec<String>, margin: &str, mut line: &str) {
    loop {
        let (part, rest) = line.split_at(line.floor_char_boundary(MAX_ROW_BYTES));
        rows.push(format!("{margin}{part}"));
        if rest.is_empty() {
            return;
        }
        line = rest;
    }
}

fn windows(hunks: &[Hunk], functions: &[Function], length: usize) -> Vec<Range<usize>> {
    let around = hunks
        .iter()
        .map(|hunk| hunk.new.start.saturating_sub(CONTEXT)..hunk.new.end + CONTEXT);
    let enclosing = functions.iter().map(|function| {
        let (first, last) = (*function.lines.start(), *function.lines.end());
        first - 1..if last - first < WHOLE_FUNCTION {
            last
        } else {
            first
        }
    });
    let mut windows: Vec<Range<usize>> = around
        .chain(enclosing)
        .map(|it| it.start.min(length)..it.end.min(length))
        .collect();
    windows.sort_by_key(|window| window.start);
    windows.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + 1;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    windows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::git::Blob;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_changed_line_is_shown_once_under_its_own_number(old in "([a-d]\r?\n){0,40}", new in "([a-e]\n){0,40}e?") {
            let file = FileChange::new("a".into(), Some(Blob::file(old.as_bytes())), Some(Blob::file(new.as_bytes())));
            let rows = Excerpt::of(&file, &[], &Masker::default()).rows;
            let added = (1..).zip(new.lines()).filter(|(number, _)| file.adds_line(*number));
            let expected: Vec<String> = added.map(|(number, line)| format!("{number}|+{line}")).collect();
            prop_assert_eq!(rows.iter().filter(|row| row.starts_with("|-")).count(), file.removed());
            prop_assert_eq!(rows.into_iter().filter(|row| row.contains("|+")).collect::<Vec<_>>(), expected);
        }
    }
}
