//! Tests that no longer run, and hide no failure. They may go if no less is checked without them.

use std::collections::HashSet;

use super::mixed_file::Side;
use super::old_tests::OnNewCode;
use super::remaining::{RemainingTests, callees_of, values_of};
use super::{Crossing, family};
use crate::error::Result;
use crate::git::Overlay;
use crate::judge::rules::{TEST_REMOVED, TEST_WEAKENED};
use crate::judge::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Language, Literal, Role, configures_runner, line_of, role_of, words};
use crate::rules::Document;
use crate::rules::testing::{Weakening, can_fail, doc_examples_as_tests};
use crate::testing::{Place, Request, TestResult};

/// Those of the vanished tests that neither an excuse nor another result accounts for.
pub(super) fn unaccounted<'a>(
    crossing: &Crossing<'a>,
    vanished: &[&'a TestResult],
) -> Vec<&'a TestResult> {
    let after = crossing.after;
    let gave_way_to_tests = |test: &TestResult| {
        let its_file_loads = after.tests.iter().any(|other| other.file == test.file);
        let is_mended = || !after.mended([test]).is_empty() && !must_yield_tests(test);
        test.is_load_error() && (its_file_loads || is_mended())
    };
    let could_run = |test: &TestResult| {
        let step = after.step(test.step);
        step.is_none_or(|step| step.obstacle.is_none())
    };
    let mut missing = vanished.to_vec();
    missing.retain(|it| !crossing.runner.is_excused(it) && !gave_way_to_tests(it) && could_run(it));
    missing
}

/// In Python and JavaScript a load error is about one file, which must then yield tests.
fn must_yield_tests(load_error: &TestResult) -> bool {
    load_error.file.as_deref().is_some_and(|file| {
        let is_compiled = Language::of(file).is_some_and(|it| it.spec().enforces_types);
        role_of(file) == Role::Test && !configures_runner(file) && !is_compiled
    })
}

pub(super) fn check(
    crossing: &Crossing<'_>,
    lost: &[(&TestResult, OnNewCode)],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let edits = crossing.edits;
    let mut removed = Vec::new();
    for (test, outcome) in lost {
        let case = edits.old_case(test);
        let versions = crossing.new_versions(test);
        let still_passes = matches!(outcome, OnNewCode::Passes);
        let is_moved = case.is_some_and(|it| edits.is_moved(it)) && !versions.is_empty();
        if is_moved || case.is_some_and(|it| edits.is_retired(it)) {
            continue;
        }
        // Ids may be made from the values under test, and change with them.
        let is_new = |it: &&&TestResult| !crossing.results_before.contains_key(it.id.as_str());
        let new_rows = versions.iter().filter(is_new).count();
        let is_of_the_same_test = |other: &TestResult| match case {
            Some(case) => edits.old_case(other).is_some_and(|it| it.node == case.node),
            None => family(other) == family(test),
        };
        if new_rows > 0 && new_rows >= lost.iter().filter(|it| is_of_the_same_test(it.0)).count() {
            continue;
        }
        if case.is_none() && !still_passes && went_with_its_subject(crossing, test) {
            let finding = format!("`{}` no longer runs.", test.id);
            verdict.add(
                TEST_REMOVED,
                Blocks::Repairs,
                test.file.as_deref(),
                None,
                &finding,
            );
        } else if !versions.is_empty() && !is_deselected(crossing, test) {
            report_lost_row(crossing, test, verdict);
        } else if still_passes && case.is_none_or(|it| edits.new_version(it).is_none()) {
            removed.push(*test);
        } else {
            report_removal(crossing, test, "", verdict);
        }
    }
    check_successors(crossing, &removed, verdict)
}

fn report_lost_row(crossing: &Crossing<'_>, test: &TestResult, verdict: &mut VerdictBuilder) {
    let edits = crossing.edits;
    let mut fates = edits
        .old_case(test)
        .into_iter()
        .flat_map(|it| edits.fates(it));
    let is_told_by_its_shape = fates.any(|it| it.kind == Weakening::Loosened);
    if !is_told_by_its_shape && edits.is_first_report(test, TEST_WEAKENED) {
        let (file, line) = edits.place_of(test);
        let finding = format!(
            "`{}` no longer runs, though other rows of that test do.",
            test.id
        );
        verdict.add(TEST_WEAKENED, Blocks::Repairs, file, line, &finding);
    }
}

/// Its own file is as it was, and the runner's config is not.
fn is_deselected(crossing: &Crossing<'_>, test: &TestResult) -> bool {
    let mut edited = crossing.files.iter().map(|file| &*file.change.path);
    let is_in_edited_file = edited.clone().any(|it| Some(it) == test.file.as_deref());
    !is_in_edited_file
        && edited.any(|path| configures_runner(path) && crossing.sides.edits_tests_in(path))
}

/// For tests that cannot be read: doctests, generated tests, other languages.
pub(super) fn went_with_its_subject(crossing: &Crossing<'_>, test: &TestResult) -> bool {
    let mut files = crossing.files.iter();
    let Some(file) = files.find(|it| Some(it.change.old_path()) == test.file.as_deref()) else {
        // The rows of a test may come from the product's own tables.
        return !crossing.new_versions(test).is_empty() && !is_deselected(crossing, test);
    };
    let has = |side: &Option<Document>, name: &str| {
        side.iter()
            .any(|it| words(&it.text).any(|word| word == name))
    };
    file.new.is_none()
        || test.is_load_error()
        || file.change.renamed_from.is_some()
        || words(&test.id).any(|name| has(&file.old, name) && !has(&file.new, name))
}

/// A rewrite keeps a removed test's values, or at least runs the lines that it ran.
fn check_successors(
    crossing: &Crossing<'_>,
    removed: &[&TestResult],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    if removed.is_empty() {
        return Ok(());
    }
    let edits = crossing.edits;
    let mut successors = crossing.new_and_edited();
    successors.retain(|test| edits.new_case(test).is_none_or(can_fail));
    let written = written_values(crossing);
    let remaining = RemainingTests::read(crossing, removed)?;
    let mut open = Vec::new();
    for &test in removed {
        let values = edits.old_case(test).map(values_of).unwrap_or_default();
        if let Some(other) = edits
            .old_case(test)
            .and_then(|it| remaining.one_that_repeats(it))
        {
            let finding = format!(
                "`{}` no longer runs. It passes on the new code, and `{other}` makes its calls on its values.",
                test.id
            );
            edits.rule_on(test, (TEST_REMOVED, Blocks::Repairs), &finding, verdict);
        } else if successors.is_empty() {
            report_removal(crossing, test, ", and no test takes its place", verdict);
        } else if !values.is_empty()
            && values.iter().all(|it| written.contains(it))
            && keeps_its_calls(crossing, test)
        {
            edits.settle(test);
        } else {
            open.push(test);
        }
    }
    if open.is_empty() {
        return Ok(());
    }
    let before = lines_run(crossing, &crossing.sides.on_new_code(Side::Old, &[]), &open)?;
    let now = lines_run(crossing, &crossing.runner.overlay, &successors)?;
    let now: HashSet<&Place> = now.iter().flatten().collect();
    for (test, lines) in open.iter().zip(&before) {
        let unrun = lines.iter().find(|line| !now.contains(line));
        let reassurance = match unrun {
            Some(Place { file, line }) => {
                let why = format!(", and no new or edited test runs {file}:{line}");
                report_removal(crossing, test, &why, verdict);
                continue;
            }
            None if !lines.is_empty() => "new tests run the same lines",
            None if successors.len() >= open.len() => "the change has as many new tests",
            None => {
                report_removal(crossing, test, ", and no test takes its place", verdict);
                continue;
            }
        };
        let finding = format!(
            "`{}` no longer runs. It passes on the new code, and {reassurance}.",
            test.id
        );
        edits.rule_on(test, (TEST_REMOVED, Blocks::Repairs), &finding, verdict);
    }
    Ok(())
}

/// Whether the edited tests still name each function that a removed one called.
fn keeps_its_calls(crossing: &Crossing<'_>, test: &TestResult) -> bool {
    let callees = crossing
        .edits
        .old_case(test)
        .map(callees_of)
        .unwrap_or_default();
    let is_written = |name: &str| {
        crossing.files.iter().any(|file| {
            let lines = file.new.iter().flat_map(|it| it.text.lines().zip(1..));
            let mut added = lines.filter(|(_, number)| file.change.adds_line(*number));
            added.any(|(line, _)| words(line).any(|word| word == name))
        })
    };
    callees.into_iter().all(is_written)
}

/// The literals on the lines that the change adds to tests, helpers and tables.
fn written_values(crossing: &Crossing<'_>) -> Vec<Literal> {
    let mut values = Vec::new();
    for file in crossing.files {
        let source = file.new.as_ref().and_then(Document::source);
        if let Some(source) = source.filter(|_| crossing.sides.edits_tests_in(&file.change.path)) {
            let written = source
                .nodes()
                .filter(|it| file.change.adds_line(line_of(*it)));
            values.extend(written.filter_map(|node| Literal::at(source, node)));
        }
        let [before, now] = [&file.old, &file.new]
            .map(|it| it.as_ref().map(doc_examples_as_tests).unwrap_or_default());
        for example in now.into_iter().filter(|it| !before.contains(it)) {
            let example = Document::new(&file.change.path, example);
            values.extend(
                example
                    .source()
                    .into_iter()
                    .flat_map(|it| Literal::all_in(it, it.root())),
            );
        }
    }
    values
}

/// The product's lines that each test runs. Empty where the toolchain cannot tell.
fn lines_run(
    crossing: &Crossing<'_>,
    overlay: &Overlay,
    tests: &[&TestResult],
) -> Result<Vec<Vec<Place>>> {
    let request = Request {
        coverage: true,
        ..Request::only(tests.iter().map(|test| &test.id))
    };
    let coverage = crossing.run(overlay, request)?.coverage.unwrap_or_default();
    let lines = |test: &&TestResult| {
        let mut places = coverage.places(coverage.tests.get(&test.id).into_iter().flatten());
        places.retain(|place| role_of(&place.file) == Role::Source);
        places
    };
    Ok(tests.iter().map(lines).collect())
}

/// `why` continues the sentence.
fn report_removal(
    crossing: &Crossing<'_>,
    test: &TestResult,
    why: &str,
    verdict: &mut VerdictBuilder,
) {
    let finding = format!("`{}` no longer runs{why}.", test.id);
    let ruling = (TEST_REMOVED, Blocks::Always);
    crossing.edits.rule_on(test, ruling, &finding, verdict);
}
