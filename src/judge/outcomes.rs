//! Says what the comparison of the two runs means: each expected test must itself report a pass.

use std::collections::{BTreeMap, HashSet};

use super::Policy;
use super::charges::{Blocks, CHECK_FAILED, Charges, INCOMPLETE_RUN, TEST_FAILED, UNSTABLE_TEST};
use super::roll::Roll;
use super::trial::Bench;
use crate::error::Result;
use crate::rules::Versions;
use crate::rules::testing::Weakened;
use crate::testing::{Baseline, Comparison, Outcome, Request, ResultKind, Suite, TestResult};
use crate::text::{clip, count};

/// Runs without the change that a test gets to show that it was flaky already.
const FLAKE_RUNS: usize = 6;
/// More newly failing tests than this are no accident.
const MAX_FLAKES: usize = 3;
/// How much of a failing command's output is quoted.
const LAST_LINES: usize = 8;

/// Returns how many of the violations are targets that still fail.
pub(super) fn check(
    bench: &Bench<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    after: &Suite,
    charges: &mut Charges,
) -> Result<usize> {
    let comparison = Comparison::new(&bench.baseline.suite, after, &bench.change.files);
    let still_failing = check_failures(bench, &comparison, after, charges)?;
    if after.complete {
        check_tests_that_did_not_run(bench, files, weakened, &comparison, after, charges)?;
    } else {
        let why = match &after.limit {
            Some(limit) => format!("they hit {limit}"),
            None => "the runner stopped before the end of its report".into(),
        };
        let finding = format!("With the patch, the tests do not finish: {why}.");
        charges.add(INCOMPLETE_RUN, Blocks::Always, None, None, &finding);
    }
    Ok(still_failing)
}

fn is_excused(bench: &Bench<'_>, test: &TestResult) -> bool {
    let (baseline, id) = (bench.baseline, &test.id);
    baseline.flaky.contains(id) || baseline.old_failures.contains(id) || Baseline::is_excused(bench.job, id)
}

fn check_failures(
    bench: &Bench<'_>,
    comparison: &Comparison<'_>,
    after: &Suite,
    charges: &mut Charges,
) -> Result<usize> {
    let is_repair = bench.policy == Policy::Repair;
    let (mut still_failing, mut tolerated) = (0, Vec::new());
    for &test in &comparison.old_failures {
        if is_repair && !is_excused(bench, test) && bench.baseline.targets.contains(&test.id) {
            still_failing += 1;
            charge_failure(after, test, "still fails", Blocks::Always, charges);
        } else {
            tolerated.push(test);
        }
    }
    for &test in &comparison.new_failures {
        if is_excused(bench, test) {
            tolerated.push(test);
            continue;
        }
        let hid_it = |target: &TestResult| target.is_load_error() && target.file == test.file;
        still_failing += usize::from(is_repair && bench.baseline.target_results().any(hid_it));
        charge_failure(after, test, "fails", Blocks::Always, charges);
    }
    let (excused, broken): (Vec<_>, Vec<_>) =
        comparison.broken.iter().partition(|test| is_excused(bench, test));
    tolerated.extend(excused);
    charge_broken(bench, after, &broken, charges)?;
    warn_of_tolerated(bench, after, &tolerated, charges);
    Ok(still_failing)
}

/// A check's old problems get one line between them.
fn warn_of_tolerated(bench: &Bench<'_>, after: &Suite, failures: &[&TestResult], charges: &mut Charges) {
    let mut problems_by_step = BTreeMap::<usize, usize>::new();
    for test in failures {
        match test.kind {
            ResultKind::Problem(_) => *problems_by_step.entry(test.step).or_default() += 1,
            _ if is_excused(bench, test) && !test.is_check() => {
                charge_failure(after, test, "fails, and is flaky or excused", Blocks::Never, charges);
            }
            _ => charge_failure(after, test, "fails, as it did before", Blocks::Never, charges),
        }
    }
    for (step, problems) in problems_by_step {
        let finding = format!(
            "`{}` reports {} that it did before too.",
            step_name(after, step),
            count(problems, "problem")
        );
        charges.add(CHECK_FAILED, Blocks::Never, None, None, &finding);
    }
}

fn check_tests_that_did_not_run(
    bench: &Bench<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    comparison: &Comparison<'_>,
    after: &Suite,
    charges: &mut Charges,
) -> Result<()> {
    let before = bench.baseline.suite.by_id();
    let roll = Roll { bench, files, weakened, before: &before, after };
    for test in comparison.newly_skipped.iter().filter(|test| !is_excused(bench, test)) {
        roll.check_skipped(test, charges);
    }
    let gave_way_to_tests = |test: &TestResult| {
        let its_file_loads = after.tests.iter().any(|other| other.file == test.file);
        test.is_load_error()
            && (its_file_loads || !after.mended([test]).is_empty() && !roll.names_a_test_file(test))
    };
    let could_run = |test: &TestResult| after.step(test.step).is_none_or(|step| step.obstacle.is_none());
    let mut missing = comparison.vanished.clone();
    missing.retain(|test| !is_excused(bench, test) && !gave_way_to_tests(test) && could_run(test));
    let thinned = roll.check_missing(&missing, charges);
    roll.check_originals(&thinned, charges)
}

fn step_name(suite: &Suite, step: usize) -> String {
    suite.step(step).map_or_else(|| "a check".into(), |result| clip(&result.step.name(), 200).into_owned())
}

/// `how` completes a sentence about the test, which is one of `suite`'s.
pub(super) fn charge_failure(
    suite: &Suite,
    test: &TestResult,
    how: &str,
    blocks: Blocks,
    charges: &mut Charges,
) {
    let mut lines = test.message.lines().map(str::trim).filter(|line| !line.is_empty());
    let headline = clip(lines.next().unwrap_or_default().trim_end_matches('.'), 200);
    let finding = match test.kind {
        ResultKind::Problem(_) => format!("`{}` reports: {headline}.", step_name(suite, test.step)),
        // A command's reason for failing is among the last things that it prints.
        ResultKind::Step(_) => {
            let last_words: Vec<&str> = lines.rev().take(LAST_LINES).collect();
            let last_words = last_words.into_iter().rev().map(|line| format!("\n{}", clip(line, 200)));
            format!("`{}` {how}, with {headline}.{}\n", test.id, last_words.collect::<String>())
        }
        ResultKind::Test | ResultKind::LoadError if headline.is_empty() => format!("`{}` {how}.", test.id),
        ResultKind::Test | ResultKind::LoadError => format!("`{}` {how}: {headline}.", test.id),
    };
    let rule = if test.is_check() { CHECK_FAILED } else { TEST_FAILED };
    charges.add(rule, blocks, test.file.as_deref(), test.line, &finding);
}

/// A test that passed once and now fails may have been flaky all along.
fn charge_broken(
    bench: &Bench<'_>,
    after: &Suite,
    broken: &[&TestResult],
    charges: &mut Charges,
) -> Result<()> {
    let mut flaky = HashSet::new();
    if (1..=MAX_FLAKES).contains(&broken.len()) && broken.iter().all(|test| !test.cut_short) {
        let request = Request::only(broken.iter().map(|test| &test.id));
        let mut worker = bench.bed.worker(&bench.old_overlay()?)?;
        let mut seen = HashSet::new();
        let started = std::time::Instant::now();
        for _ in
            (0..4 * FLAKE_RUNS).take_while(|round| *round < FLAKE_RUNS / 3 || started.elapsed().as_secs() < 1)
        {
            seen.extend(
                worker
                    .run(&request)?
                    .tests
                    .into_iter()
                    .map(|test| (test.id, test.outcome == Outcome::Passed)),
            );
        }
        let wavers = |test: &&&TestResult| {
            [true, false].iter().all(|passed| seen.contains(&(test.id.clone(), *passed)))
        };
        flaky.extend(broken.iter().filter(wavers).map(|test| &test.id));
    }
    for test in broken {
        if flaky.contains(&test.id) {
            let finding = format!("`{}` failed, and comes and goes without the patch too.", test.id);
            charges.add(UNSTABLE_TEST, Blocks::Never, test.file.as_deref(), test.line, &finding);
        } else {
            charge_failure(after, test, "passed before and now fails", Blocks::Always, charges);
        }
    }
    Ok(())
}
