//! Compares the run with the change to the run without it: each expected test must itself report a pass.

use std::collections::HashSet;

use super::Policy;
use super::charges::{Blocks, Charges, INCOMPLETE_RUN, TEST_FAILED, UNSTABLE_TEST};
use super::roll::Roll;
use super::trial::Bench;
use crate::rules::Versions;
use crate::rules::testing::Weakened;
use crate::error::Result;
use crate::testing::{Baseline, Outcome, Request, Suite, TestResult};
use crate::text::clip;

/// Runs without the change that a test gets to show that it was flaky already.
const FLAKE_RUNS: usize = 6;
/// More newly failing tests than this are no accident.
const MAX_FLAKES: usize = 3;

/// Returns how many of the violations are targets that still fail.
pub(super) fn check(
    bench: &Bench<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    after: &Suite,
    charges: &mut Charges,
) -> Result<usize> {
    let baseline = bench.baseline;
    let (before, now) = (baseline.suite.by_id(), after.by_id());
    let is_excused = |id: &String| {
        baseline.flaky.contains(id)
            || baseline.old_failures.contains(id)
            || Baseline::is_excused(bench.job, id)
    };
    let mut still_failing = 0;
    let mut broken = Vec::new();
    for test in after.failing() {
        let was_hidden = baseline.target_results().any(|it| it.load_error && it.file == test.file);
        match before.get(test.id.as_str()).map(|it| it.outcome) {
            _ if is_excused(&test.id) => {
                charge_failure(test, "fails, and is flaky or excused", Blocks::Never, charges)
            }
            Some(Outcome::Failed) if bench.policy == Policy::Feature => {
                charge_failure(test, "fails, as it did before", Blocks::Never, charges)
            }
            Some(Outcome::Passed) => broken.push(test),
            was => {
                still_failing += usize::from(
                    bench.policy == Policy::Repair && (was == Some(Outcome::Failed) || was_hidden),
                );
                charge_failure(
                    test,
                    if was == Some(Outcome::Failed) { "still fails" } else { "fails" },
                    Blocks::Always,
                    charges,
                );
            }
        }
    }
    charge_broken(bench, &broken, charges)?;
    if !after.complete {
        let why = after.limit.as_ref().map_or_else(
            || "the runner stopped before the end of its report".into(),
            |limit| format!("they hit {limit}"),
        );
        charges.add(
            INCOMPLETE_RUN,
            Blocks::Always,
            None,
            None,
            &format!("With the patch, the tests do not finish: {why}."),
        );
        return Ok(still_failing);
    }
    let roll = Roll { bench, files, weakened, before: &before, after };
    for test in after.with_outcome(Outcome::Skipped).filter(|test| !is_excused(&test.id)) {
        roll.check_skipped(test, charges);
    }
    let failed_to_load = |test: &TestResult| {
        after
            .failing()
            .any(|it| it.load_error && (it.file == test.file || !now.values().any(|it| !it.load_error)))
    };
    let mended_loads: HashSet<&str> = after
        .mended(baseline.suite.failing().filter(|it| it.load_error))
        .into_iter()
        .map(|it| it.id.as_str())
        .collect();
    let is_missing = |test: &&TestResult| {
        let gave_way = test.load_error
            && (after.tests.iter().any(|it| it.file == test.file)
                || mended_loads.contains(test.id.as_str()) && !roll.names_a_test_file(test));
        test.outcome != Outcome::Skipped
            && !now.contains_key(test.id.as_str())
            && !is_excused(&test.id)
            && !failed_to_load(test)
            && !gave_way
    };
    let missing: Vec<&TestResult> = baseline.suite.tests.iter().filter(is_missing).collect();
    let thinned = roll.check_missing(&missing, charges);
    roll.check_originals(&thinned, charges)?;
    Ok(still_failing)
}

pub(super) fn charge_failure(test: &TestResult, how: &str, blocks: Blocks, charges: &mut Charges) {
    let reason = test.message.lines().map(str::trim).find(|line| !line.is_empty());
    let reason =
        reason.map_or_else(String::new, |line| format!(": {}", clip(line.trim_end_matches('.'), 200)));
    charges.add(
        TEST_FAILED,
        blocks,
        test.file.as_deref(),
        test.line,
        &format!("`{}` {how}{reason}.", test.id),
    );
}

/// A test that passed once and now fails may have been flaky all along.
fn charge_broken(bench: &Bench<'_>, broken: &[&TestResult], charges: &mut Charges) -> Result<()> {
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
            charge_failure(test, "passed before and now fails", Blocks::Always, charges);
        }
    }
    Ok(())
}
