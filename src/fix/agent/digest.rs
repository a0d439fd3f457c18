//! The fixer's first message: all that a simple fault takes to mend, and little else.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};

use crate::fix::RepairCase;
use crate::git::Snapshot;
use crate::lang::{Language, Source, descendants, enclosing_function};
use crate::llm::{Llm, numbered, render};
use crate::render::terminal::place;
use crate::secrets::Masker;
use crate::testing::{Place, TestResult};
use crate::text::clip;

const FAILURES_SHOWN: usize = 4;
const MESSAGE_BYTES: usize = 700;
const CODE_BYTES: usize = 9_000;
/// A file of at most this many lines is shown whole, imports and all.
const SHORT_FILE: usize = 60;
const LONG_FUNCTION: usize = 70;
const AROUND: usize = 12;

/// What diagnosis and search found.
#[derive(Default)]
pub(crate) struct DigestInput {
    /// The hunks without which the tests pass.
    pub culprit: String,
    pub causes: Vec<String>,
    /// The likeliest first.
    pub suspects: Vec<Place>,
    /// Masked patches that pass the failing tests.
    pub near_misses: Vec<String>,
}

pub(in crate::fix) fn digest(llm: &Llm, case: &RepairCase, input: &DigestInput) -> String {
    let RepairCase {
        masker,
        bed,
        baseline,
        ..
    } = *case;
    // Many tests that fail alike tell no more than one of them.
    let mut messages = BTreeSet::new();
    let (mut shown, mut rest): (Vec<&TestResult>, Vec<_>) = baseline
        .target_results()
        .partition(|test| messages.insert(&test.message));
    rest.splice(..0, shown.drain(FAILURES_SHOWN.min(shown.len())..));
    let tests = shown
        .iter()
        .chain(&rest)
        .take(FAILURES_SHOWN)
        .filter_map(|test| {
            Some(Place {
                file: test.file.clone()?,
                line: test.line?,
            })
        });
    let frames = shown
        .iter()
        .flat_map(|test| test.frames.iter().rev().take(2))
        .cloned();
    let (likeliest, others) = input.suspects.split_at(input.suspects.len().min(3));
    let places = likeliest
        .iter()
        .cloned()
        .chain(tests)
        .chain(frames)
        .chain(others.iter().take(7).cloned());
    let excused = baseline
        .flaky
        .iter()
        .chain(&baseline.known)
        .chain(&baseline.old_failures);
    let masked = |text: &str, limit| clip(&masker.mask(text), limit).into_owned();
    let describe = |test: &&TestResult| {
        let stack: Vec<_> = test
            .frames
            .iter()
            .rev()
            .take(4)
            .map(|at| place(Some(&at.file), Some(at.line)))
            .collect();
        let stack = if stack.len() > 1 {
            format!("\nat {}", stack.join(", from "))
        } else {
            String::new()
        };
        let order = if baseline.order_dependent.contains(&test.id) {
            "\nIt passes alone, and fails after other tests."
        } else {
            ""
        };
        format!(
            "{}\n{}{stack}{order}",
            clip(&test.id, 300),
            masked(test.message.trim(), MESSAGE_BYTES)
        )
    };
    let fields = json!({
        "headline": baseline.headline(),
        "runner": bed.runner.describe(),
        "failures": shown.iter().map(describe).collect::<Vec<_>>(),
        "more": names(rest.iter().map(|test| &test.id)),
        "excused": names(excused),
        "culprit": masked(&input.culprit, 3_000),
        "causes": masked(&input.causes.join("\n"), 1_500),
        "code": excerpts(llm, masker, &case.snapshot(), places),
        "near_misses": input.near_misses.iter().take(3).map(|patch| clip(patch, 900)).collect::<Vec<_>>(),
    });
    render(include_str!("prompts/digest.md"), &fields)
}

fn names<'a>(mut ids: impl Iterator<Item = &'a String>) -> String {
    let listed = ids
        .by_ref()
        .take(8)
        .map(|id| clip(id, 200))
        .collect::<Vec<_>>()
        .join(", ");
    match ids.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

/// The code around each place for as long as there is room, by file.
fn excerpts(
    llm: &Llm,
    masker: &Masker,
    snapshot: &Snapshot,
    places: impl Iterator<Item = Place>,
) -> Vec<Value> {
    let reader = llm.reader(snapshot);
    let mut files: Vec<(String, String, BTreeSet<usize>)> = Vec::new();
    let mut room = CODE_BYTES;
    for Place { file, line } in places {
        let Ok(text) = reader.text(&file) else {
            continue;
        };
        let index = files
            .iter()
            .position(|(known, ..)| *known == file)
            .unwrap_or_else(|| {
                files.push((
                    file.clone(),
                    masker.mask(&text.content).into_owned(),
                    BTreeSet::new(),
                ));
                files.len() - 1
            });
        let (_, content, chosen) = &mut files[index];
        let lines: Vec<&str> = content.lines().collect();
        let fresh: Vec<usize> = surroundings(&file, content, line)
            .filter(|row| *row < lines.len() && !chosen.contains(row))
            .collect();
        if let Some(left) =
            room.checked_sub(fresh.iter().map(|row| lines[*row].len().min(300) + 6).sum())
        {
            chosen.extend(fresh);
            room = left;
        }
    }
    let excerpt = |(file, content, chosen): &(String, String, BTreeSet<usize>)| {
        let (lines, rows): (Vec<_>, Vec<_>) = (
            content.lines().map(|line| clip(line, 300)).collect(),
            chosen.iter().copied().collect(),
        );
        let runs = rows
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| numbered(run.iter().map(|row| &*lines[*row]), run[0] + 1));
        json!({ "file": file, "lines": runs.collect::<Vec<_>>().join("...\n") })
    };
    files
        .iter()
        .filter(|(.., chosen)| !chosen.is_empty())
        .map(excerpt)
        .collect()
}

/// Rows, counted from 0: the whole of a short file, else the function that holds `line`, else its neighbours.
fn surroundings(file: &str, content: &str, line: usize) -> Range<usize> {
    let row = line.saturating_sub(1);
    if content.lines().count() <= SHORT_FILE {
        return 0..SHORT_FILE;
    }
    let source = Language::of(file).map(|language| Source::parse(language, content));
    let function = source.as_ref().and_then(|source| {
        let last_on_row = descendants(source.root())
            .filter(|node| node.start_position().row == row)
            .last()?;
        enclosing_function(last_on_row)
            .map(|node| node.start_position().row..node.end_position().row + 1)
    });
    function
        .filter(|rows| rows.len() <= LONG_FUNCTION)
        .unwrap_or(row.saturating_sub(AROUND)..row + AROUND)
}
