//! The fixer's first message: all that a simple fault takes to mend, and little else.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};

use crate::fix::RepairCase;
use crate::git::Snapshot;
use crate::lang::{Language, Source, descendants, enclosing_function};
use crate::llm::{Llm, numbered, render};
use crate::render::terminal::place;
use crate::report::{StepKind, StepStatus};
use crate::secrets::Masker;
use crate::testing::{Baseline, Place, TestResult};
use crate::text::clip;

const FAILURES_SHOWN: usize = 4;
const PROBLEMS_SHOWN: usize = 30;
const SUSPECTS_NAMED: usize = 5;
const DIFF_BYTES: usize = 6_000;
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
    let snapshot = case.snapshot();
    let reader = llm.reader(&snapshot);
    let (problems, failures): (Vec<&TestResult>, Vec<_>) =
        baseline.target_results().partition(|it| it.is_problem());
    let (shown, rest) = most_telling(failures, FAILURES_SHOWN);
    let places = places(input, &shown, &rest, &problems);
    let matters = |file: &str| places.iter().any(|place| place.file == file);
    let branch = case.history.branch.as_ref();
    let describe = |test: &&TestResult| match baseline.order_dependent.contains(&test.id) {
        true => reader.test_result(test) + "\nIt passes alone, and fails after other tests.",
        false => reader.test_result(test),
    };
    let excused = baseline
        .flaky
        .iter()
        .chain(&baseline.known)
        .chain(&baseline.old_failures);
    let suspects = input
        .suspects
        .iter()
        .take(SUSPECTS_NAMED)
        .map(|at| place(Some(&at.file), Some(at.line)));
    let masked = |text: &str, limit| clip(&masker.mask(text), limit).into_owned();
    let fields = json!({
        "headline": baseline.headline(),
        "runner": bed.runner.describe(),
        "checks": names(checks(baseline).iter()),
        "failures": shown.iter().map(describe).collect::<Vec<_>>(),
        "more": names(rest.iter().map(|test| &test.id)),
        "problems": problem_list(&problems),
        "excused": names(excused),
        "messages": branch.map(|branch| llm.commit_messages(branch)),
        "diff": branch.map(|branch| llm.diff(branch, matters, DIFF_BYTES)),
        "culprit": masked(&input.culprit, 3_000),
        "causes": masked(&input.causes.join("\n"), 1_500),
        "suspects": suspects.collect::<Vec<_>>().join(", "),
        "code": excerpts(llm, masker, &snapshot, places.iter().cloned()),
        "near_misses": input.near_misses.iter().take(3).map(|patch| clip(patch, 900)).collect::<Vec<_>>(),
    });
    render(include_str!("prompts/digest.md"), &fields)
}

/// Those to show in full, and the rest. Many tests that fail alike tell no more than one of them.
pub(super) fn most_telling(
    failures: Vec<&TestResult>,
    most: usize,
) -> (Vec<&TestResult>, Vec<&TestResult>) {
    let mut seen = BTreeSet::new();
    failures
        .into_iter()
        .partition(|test| seen.len() < most && seen.insert((&test.message, &test.details)))
}

/// Where code is worth showing, the most useful first.
fn places(
    input: &DigestInput,
    shown: &[&TestResult],
    rest: &[&TestResult],
    problems: &[&TestResult],
) -> Vec<Place> {
    let own_place = |test: &&TestResult| test.places().next();
    let (likeliest, others) = input.suspects.split_at(input.suspects.len().min(3));
    let mut places = likeliest.to_vec();
    places.extend(
        shown
            .iter()
            .chain(rest)
            .take(FAILURES_SHOWN)
            .filter_map(own_place),
    );
    places.extend(
        shown
            .iter()
            .flat_map(|test| test.frames.iter().rev().take(2))
            .cloned(),
    );
    places.extend(problems.iter().take(PROBLEMS_SHOWN).filter_map(own_place));
    places.extend(others.iter().take(7).cloned());
    places
}

/// The commands of the linters, formatters and type checkers that ran.
fn checks(baseline: &Baseline) -> Vec<String> {
    let ran = baseline
        .suite
        .steps
        .iter()
        .filter(|it| it.status != StepStatus::NotRun);
    let checks = ran.filter(|it| {
        matches!(
            it.step.kind,
            StepKind::Lint | StepKind::Format | StepKind::Types
        )
    });
    checks.map(|it| format!("`{}`", it.step.name())).collect()
}

/// A line each.
pub(super) fn problem_list(problems: &[&TestResult]) -> String {
    let line = |it: &&TestResult| {
        format!(
            "{}: {}",
            place(it.file.as_deref(), it.line),
            clip(&it.message, 400)
        )
    };
    let mut lines: Vec<String> = problems.iter().take(PROBLEMS_SHOWN).map(line).collect();
    if problems.len() > PROBLEMS_SHOWN {
        lines.push(format!("and {} more", problems.len() - PROBLEMS_SHOWN));
    }
    lines.join("\n")
}

pub(super) fn names<'a>(mut ids: impl Iterator<Item = &'a String>) -> String {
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
