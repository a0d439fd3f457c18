//! Says what the comparison of the two runs means: each expected test must itself report a pass.

use std::collections::BTreeMap;

use super::rules::{CHECK_FAILED, INCOMPLETE_RUN, TEST_FAILED, UNSTABLE_TEST};
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use super::{Policy, flakiness};
use crate::error::Result;
use crate::testing::{Comparison, ResultKind, Suite, TestResult};
use crate::text::{clip, count};

/// How much of a failing command's output is quoted.
const LAST_LINES: usize = 8;
/// Many frameworks give the values that differ on the lines below a failure's first.
const FIRST_LINES: usize = 4;
const NOT_ITS_FAULT: &str = "That is not held against this change.";

/// Returns how many of the violations are targets that still fail.
pub(super) fn check(
    runner: &ChangeRunner<'_>,
    comparison: &Comparison<'_>,
    after: &Suite,
    verdict: &mut VerdictBuilder,
) -> Result<usize> {
    let still_failing = check_failures(runner, comparison, after, verdict)?;
    if !after.complete {
        let why = match &after.limit {
            Some(limit) => format!("they hit {limit}"),
            None => "the runner stopped before the end of its report".into(),
        };
        let finding = format!("With the patch, the tests do not finish: {why}.");
        verdict.add(INCOMPLETE_RUN, Blocks::Always, None, None, &finding);
    }
    Ok(still_failing)
}

fn check_failures(
    runner: &ChangeRunner<'_>,
    comparison: &Comparison<'_>,
    after: &Suite,
    verdict: &mut VerdictBuilder,
) -> Result<usize> {
    let is_repair = runner.policy == Policy::Repair;
    let (mut still_failing, mut tolerated) = (0, Vec::new());
    for &test in &comparison.old_failures {
        if is_repair && !runner.is_excused(test) && runner.baseline.targets.contains(&test.id) {
            still_failing += 1;
            report_failure(after, test, "still fails", verdict);
        } else {
            tolerated.push(test);
        }
    }
    for &test in &comparison.new_failures {
        if runner.is_excused(test) {
            tolerated.push(test);
            continue;
        }
        let hid_it = |target: &TestResult| match test.kind {
            ResultKind::Test => target.may_hide_tests(),
            _ => target.is_load_error() && target.file == test.file,
        };
        still_failing += usize::from(is_repair && runner.baseline.target_results().any(hid_it));
        report_failure(after, test, "fails", verdict);
    }
    let (excused, broken): (Vec<_>, Vec<_>) = comparison
        .broken
        .iter()
        .partition(|test| runner.is_excused(test));
    tolerated.extend(excused);
    report_broken(runner, after, &broken, verdict)?;
    warn_of_tolerated(after, &tolerated, verdict);
    Ok(still_failing)
}

/// A check's old problems get one line between them, and so do the tests that failed before.
fn warn_of_tolerated(after: &Suite, failures: &[&TestResult], verdict: &mut VerdictBuilder) {
    let mut problems_by_step = BTreeMap::<usize, usize>::new();
    let mut tests = Vec::new();
    for &failure in failures {
        match failure.kind {
            ResultKind::Problem(_) => *problems_by_step.entry(failure.step).or_default() += 1,
            ResultKind::Step(_) if failure.is_check() => {
                let message = format!("`{}` fails, as it did before. {NOT_ITS_FAULT}", failure.id);
                verdict.warn(CHECK_FAILED, None, None, message);
            }
            ResultKind::Test | ResultKind::LoadError | ResultKind::Step(_) => tests.push(failure),
        }
    }
    if let [first, others @ ..] = &tests[..] {
        let subject = match others.len() {
            0 => format!("`{}` fails, and is", first.id),
            more => format!(
                "`{}` and {} fail, and are",
                first.id,
                count(more, "other test")
            ),
        };
        let message = format!("{subject} flaky, excused or as before. {NOT_ITS_FAULT}");
        verdict.warn(TEST_FAILED, first.file.as_deref(), first.line, message);
    }
    for (step, problems) in problems_by_step {
        let (name, problems) = (step_name(after, step), count(problems, "problem"));
        let message =
            format!("`{name}` reports {problems} that it did before too. {NOT_ITS_FAULT}");
        verdict.warn(CHECK_FAILED, None, None, message);
    }
}

fn step_name(suite: &Suite, step: usize) -> String {
    suite.step(step).map_or_else(
        || "a check".into(),
        |result| clip(&result.step.name(), 200).into_owned(),
    )
}

/// `how` completes a sentence about the test, which is one of `suite`'s.
pub(super) fn report_failure(
    suite: &Suite,
    test: &TestResult,
    how: &str,
    verdict: &mut VerdictBuilder,
) {
    let mut lines = test
        .message
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let headline = clip(lines.next().unwrap_or_default().trim_end_matches('.'), 200);
    let finding = match test.kind {
        ResultKind::Problem(_) => format!("`{}` reports: {headline}.", step_name(suite, test.step)),
        // A command's reason for failing is among the last things that it prints.
        ResultKind::Step(_) => {
            let last_words: Vec<&str> = lines.rev().take(LAST_LINES).collect();
            let last_words = last_words
                .into_iter()
                .rev()
                .map(|line| format!("\n{}", clip(line, 200)));
            format!(
                "`{}` {how}, with {headline}.{}\n",
                test.id,
                last_words.collect::<String>()
            )
        }
        ResultKind::Test | ResultKind::LoadError if headline.is_empty() => {
            format!("`{}` {how}.", test.id)
        }
        ResultKind::LoadError => format!("`{}` {how}: {headline}.", test.id),
        ResultKind::Test => {
            let opening =
                Vec::from_iter(test.message.lines().take(FIRST_LINES).map(str::trim)).join(" ");
            format!(
                "`{}` {how}: {}.",
                test.id,
                clip(opening.trim_end_matches(['.', ' ']), 300)
            )
        }
    };
    let rule = if test.is_check() {
        CHECK_FAILED
    } else {
        TEST_FAILED
    };
    verdict.add(
        rule,
        Blocks::Always,
        test.file.as_deref(),
        test.line,
        &finding,
    );
}

/// A test that passed once and now fails may have been flaky all along.
fn report_broken(
    runner: &ChangeRunner<'_>,
    after: &Suite,
    broken: &[&TestResult],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let flaky = flakiness::not_to_blame(runner, broken)?;
    for test in broken {
        match flaky.get(&test.id) {
            Some(why) => {
                let message = format!(
                    "`{}` failed, but {why}. Make it steady in a change of its own.",
                    test.id
                );
                verdict.warn(UNSTABLE_TEST, test.file.as_deref(), test.line, message);
            }
            None => report_failure(after, test, "passed before and now fails", verdict),
        }
    }
    Ok(())
}
