//! Says what the comparison of the two runs means: each expected test must itself report a pass.

use std::collections::{BTreeMap, HashSet};

use super::Policy;
use super::lost_tests::LostTests;
use super::rules::{CHECK_FAILED, INCOMPLETE_RUN, TEST_FAILED, UNSTABLE_TEST};
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::rules::Versions;
use crate::rules::testing::Weakened;
use crate::testing::{Comparison, Outcome, Request, ResultKind, Suite, TestResult};
use crate::text::{clip, count};

/// Runs without the change that a test gets to show that it was flaky already.
const FLAKE_RUNS: usize = 6;
/// More newly failing tests than this are no accident.
const MAX_FLAKES: usize = 3;
/// How much of a failing command's output is quoted.
const LAST_LINES: usize = 8;

/// Returns how many of the violations are targets that still fail.
pub(super) fn check(
    runner: &ChangeRunner<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    after: &Suite,
    verdict: &mut VerdictBuilder,
) -> Result<usize> {
    let comparison = Comparison::new(&runner.baseline.suite, after, &runner.change.files);
    let still_failing = check_failures(runner, &comparison, after, verdict)?;
    if after.complete {
        check_tests_that_did_not_run(runner, files, weakened, &comparison, after, verdict)?;
    } else {
        let why = match &after.limit {
            Some(limit) => format!("they hit {limit}"),
            None => "the runner stopped before the end of its report".into(),
        };
        let finding = format!("With the patch, the tests do not finish: {why}.");
        verdict.add(INCOMPLETE_RUN, Blocks::Always, None, None, &finding);
    }
    Ok(still_failing)
}

fn is_excused(runner: &ChangeRunner<'_>, test: &TestResult) -> bool {
    let (baseline, id) = (runner.baseline, &test.id);
    baseline.flaky.contains(id) || baseline.old_failures.contains(id) || runner.bed.is_excused(id)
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
        if is_repair && !is_excused(runner, test) && runner.baseline.targets.contains(&test.id) {
            still_failing += 1;
            report_failure(after, test, "still fails", Blocks::Always, verdict);
        } else {
            tolerated.push(test);
        }
    }
    for &test in &comparison.new_failures {
        if is_excused(runner, test) {
            tolerated.push(test);
            continue;
        }
        let hid_it = |target: &TestResult| target.is_load_error() && target.file == test.file;
        still_failing += usize::from(is_repair && runner.baseline.target_results().any(hid_it));
        report_failure(after, test, "fails", Blocks::Always, verdict);
    }
    let (excused, broken): (Vec<_>, Vec<_>) = comparison
        .broken
        .iter()
        .partition(|test| is_excused(runner, test));
    tolerated.extend(excused);
    report_broken(runner, after, &broken, verdict)?;
    warn_of_tolerated(runner, after, &tolerated, verdict);
    Ok(still_failing)
}

/// A check's old problems get one line between them.
fn warn_of_tolerated(
    runner: &ChangeRunner<'_>,
    after: &Suite,
    failures: &[&TestResult],
    verdict: &mut VerdictBuilder,
) {
    let mut problems_by_step = BTreeMap::<usize, usize>::new();
    for test in failures {
        match test.kind {
            ResultKind::Problem(_) => *problems_by_step.entry(test.step).or_default() += 1,
            _ if is_excused(runner, test) && !test.is_check() => {
                report_failure(
                    after,
                    test,
                    "fails, and is flaky or excused",
                    Blocks::Never,
                    verdict,
                );
            }
            _ => report_failure(
                after,
                test,
                "fails, as it did before",
                Blocks::Never,
                verdict,
            ),
        }
    }
    for (step, problems) in problems_by_step {
        let finding = format!(
            "`{}` reports {} that it did before too.",
            step_name(after, step),
            count(problems, "problem")
        );
        verdict.add(CHECK_FAILED, Blocks::Never, None, None, &finding);
    }
}

fn check_tests_that_did_not_run(
    runner: &ChangeRunner<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    comparison: &Comparison<'_>,
    after: &Suite,
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let before = runner.baseline.suite.by_id();
    let lost_tests = LostTests {
        runner,
        files,
        weakened,
        before: &before,
        after,
    };
    for test in comparison
        .newly_skipped
        .iter()
        .filter(|test| !is_excused(runner, test))
    {
        lost_tests.check_skipped(test, verdict);
    }
    let gave_way_to_tests = |test: &TestResult| {
        let its_file_loads = after.tests.iter().any(|other| other.file == test.file);
        test.is_load_error()
            && (its_file_loads
                || !after.mended([test]).is_empty() && !lost_tests.names_a_test_file(test))
    };
    let could_run = |test: &TestResult| {
        after
            .step(test.step)
            .is_none_or(|step| step.obstacle.is_none())
    };
    let mut missing = comparison.vanished.clone();
    missing.retain(|test| !is_excused(runner, test) && !gave_way_to_tests(test) && could_run(test));
    let thinned = lost_tests.check_missing(&missing, verdict);
    lost_tests.check_originals(&thinned, verdict)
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
    blocks: Blocks,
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
        ResultKind::Test | ResultKind::LoadError => format!("`{}` {how}: {headline}.", test.id),
    };
    let rule = if test.is_check() {
        CHECK_FAILED
    } else {
        TEST_FAILED
    };
    verdict.add(rule, blocks, test.file.as_deref(), test.line, &finding);
}

/// A test that passed once and now fails may have been flaky all along.
fn report_broken(
    runner: &ChangeRunner<'_>,
    after: &Suite,
    broken: &[&TestResult],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let flaky = flaky_on_base(runner, broken)?;
    for test in broken {
        if flaky.contains(&test.id) {
            let finding = format!(
                "`{}` failed, and comes and goes without the patch too.",
                test.id
            );
            verdict.add(
                UNSTABLE_TEST,
                Blocks::Never,
                test.file.as_deref(),
                test.line,
                &finding,
            );
        } else {
            report_failure(
                after,
                test,
                "passed before and now fails",
                Blocks::Always,
                verdict,
            );
        }
    }
    Ok(())
}

/// Those of the tests that both pass and fail when they are run over and over without the change.
fn flaky_on_base(runner: &ChangeRunner<'_>, broken: &[&TestResult]) -> Result<HashSet<String>> {
    if !(1..=MAX_FLAKES).contains(&broken.len()) || broken.iter().any(|test| test.cut_short) {
        return Ok(HashSet::new());
    }
    let request = Request::only(broken.iter().map(|test| &test.id));
    let mut worker = runner.bed.worker(&runner.old_overlay()?)?;
    let (mut passed, mut failed) = (HashSet::new(), HashSet::new());
    let started = std::time::Instant::now();
    for round in 0..4 * FLAKE_RUNS {
        if round >= FLAKE_RUNS / 3 && started.elapsed().as_secs() >= 1 {
            break;
        }
        for test in worker.run(&request)?.tests {
            let seen = if test.outcome == Outcome::Passed {
                &mut passed
            } else {
                &mut failed
            };
            seen.insert(test.id);
        }
    }
    Ok(&passed & &failed)
}
