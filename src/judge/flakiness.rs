//! Tells the tests that a change broke from those that fail now and then anyway.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::runner::ChangeRunner;
use crate::error::Result;
use crate::testing::{Outcome, Request, TestResult, Worker};

/// Tests that are rerun together. Once one of them is to blame, the rest cannot change the verdict.
const BATCH: usize = 50;
/// Reruns on one side before the other has its turn.
const RUNS_IN_A_ROW: usize = 3;
/// Turns for each side, while they are quick or a test's results are mixed.
const MAX_TURNS: usize = 5;
const QUICK: Duration = Duration::from_secs(1);

/// How a test's reruns on one side went.
#[derive(Clone, Copy, Default)]
struct Tally {
    passes: usize,
    failures: usize,
}

#[derive(Clone, Copy, Default)]
struct Reruns {
    with_change: Tally,
    without: Tally,
}

impl Reruns {
    /// It has passed once without the change already.
    fn is_flaky_anyway(self) -> bool {
        self.without.failures > 0 && self.with_change.passes > 0
    }

    fn is_surely_broken(self) -> bool {
        let (with, without) = (self.with_change, self.without);
        with.failures > 0 && with.passes == 0 && without.passes > 0 && without.failures == 0
    }

    /// Only one side has been seen to go both ways.
    fn is_open(self) -> bool {
        let is_mixed = |it: Tally| it.passes > 0 && it.failures > 0;
        !self.is_flaky_anyway() && (is_mixed(self.with_change) || is_mixed(self.without))
    }
}

/// Those of the tests, which passed before and failed with the change, that the change did not break.
/// Each comes with a clause that says how that showed.
pub(super) fn not_to_blame(
    runner: &ChangeRunner<'_>,
    broken: &[&TestResult],
) -> Result<HashMap<String, &'static str>> {
    let mut cleared = HashMap::new();
    // Waiting out each hang again would cost the whole time limit.
    if broken.is_empty() || broken.iter().any(|test| test.cut_short) {
        return Ok(cleared);
    }
    let mut with_change = runner.bed.worker(&runner.overlay)?;
    let mut without = runner.bed.worker(&runner.old_overlay()?)?;
    let mut passes_alone = Vec::new();
    for batch in broken.chunks(BATCH) {
        let reruns = rerun(batch, with_change.as_mut(), without.as_mut())?;
        let mut is_any_to_blame = false;
        for (test, reruns) in batch.iter().zip(reruns) {
            if reruns.is_flaky_anyway() {
                cleared.insert(test.id.clone(), "it comes and goes without the change too");
            } else if reruns.with_change.failures == 0 {
                passes_alone.push(*test);
            } else {
                is_any_to_blame = true;
            }
        }
        if is_any_to_blame {
            return Ok(cleared);
        }
    }
    // A test may fail only after others have run.
    if !passes_alone.is_empty() {
        for test in runner.whole_suite()?.mended(passes_alone) {
            cleared.insert(
                test.id.clone(),
                "it then passed each time, alone and in the whole suite",
            );
        }
    }
    Ok(cleared)
}

/// Those of the tests that, run alone, always fail with the change and always pass without it.
pub(super) fn surely_broken<'t>(
    runner: &ChangeRunner<'_>,
    failing: &[&'t TestResult],
) -> Result<Vec<&'t TestResult>> {
    let Some(batch) = failing.chunks(BATCH).next() else {
        return Ok(Vec::new());
    };
    let mut with_change = runner.bed.worker(&runner.overlay)?;
    let mut without = runner.bed.worker(&runner.old_overlay()?)?;
    let reruns = rerun(batch, with_change.as_mut(), without.as_mut())?;
    let broken = batch
        .iter()
        .zip(reruns)
        .filter(|(_, it)| it.is_surely_broken());
    Ok(broken.map(|(test, _)| *test).collect())
}

fn rerun(
    tests: &[&TestResult],
    with_change: &mut dyn Worker,
    without: &mut dyn Worker,
) -> Result<Vec<Reruns>> {
    let mut reruns = vec![Reruns::default(); tests.len()];
    let started = Instant::now();
    for _ in 0..MAX_TURNS {
        count(
            tests,
            with_change,
            reruns.iter_mut().map(|it| &mut it.with_change),
        )?;
        count(tests, without, reruns.iter_mut().map(|it| &mut it.without))?;
        let is_open = reruns.iter().any(|it| it.is_open());
        if reruns.iter().all(|it| it.is_flaky_anyway()) || !is_open && started.elapsed() > QUICK {
            break;
        }
    }
    Ok(reruns)
}

fn count<'a>(
    tests: &[&TestResult],
    worker: &mut dyn Worker,
    tallies: impl Iterator<Item = &'a mut Tally>,
) -> Result<()> {
    let request = Request::only(tests.iter().map(|test| &test.id));
    let mut tallies: Vec<&mut Tally> = tallies.collect();
    for _ in 0..RUNS_IN_A_ROW {
        let suite = worker.run(&request)?;
        let results = suite.by_id();
        for (test, tally) in tests.iter().zip(&mut tallies) {
            match results.get(test.id.as_str()).map(|it| it.outcome) {
                Some(Outcome::Passed) => tally.passes += 1,
                Some(Outcome::Failed) => tally.failures += 1,
                Some(Outcome::Skipped) | None => {}
            }
        }
    }
    Ok(())
}
