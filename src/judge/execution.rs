//! The run of the changed code, and the reruns that show whether its passes can be believed.

use std::collections::HashSet;
use std::thread;

use super::control::Control;
use super::runner::ChangeRunner;
use super::verdict::VerdictBuilder;
use super::{Policy, outcomes, stability};
use crate::error::Result;
use crate::testing::{Outcome, Suite, TestResult};

/// How many tests the control takes if none is repaired or new.
const FALLBACK_CONTROL_TESTS: usize = 3;
const QUICK_TEST_SECONDS: f64 = 0.1;

pub(super) struct Reruns {
    pub reordered: Option<Suite>,
    pub control: Control,
}

fn is_repair(runner: &ChangeRunner<'_>) -> bool {
    runner.policy == Policy::Repair && !runner.targets.is_empty()
}

/// Before a slow suite, runs the targets alone. Returns that run if the patch mends none of them.
pub(super) fn failed_early(
    runner: &ChangeRunner<'_>,
    verdict: &mut VerdictBuilder,
) -> Result<Option<Suite>> {
    let is_slow = runner.baseline.suite.is_slow();
    if !is_repair(runner) || !is_slow || runner.finished_run.is_some() {
        return Ok(None);
    }
    let targets = || runner.targets.iter().copied();
    let suite = runner.run(&runner.overlay, runner.baseline.request_for(targets()))?;
    if !suite.mended(targets()).is_empty() || suite.failing().all(|test| test.cut_short) {
        return Ok(None);
    }
    for test in suite.failing() {
        outcomes::report_failure(&suite, test, "still fails", verdict);
    }
    Ok(Some(suite))
}

/// The targets are usually what a repair mends, so their reruns start beside the suite. An error of theirs
/// counts only if they turn out to be needed.
pub(super) fn whole_suite(runner: &ChangeRunner<'_>) -> Result<(Suite, Option<Result<Reruns>>)> {
    if let Some(suite) = runner.finished_run {
        return Ok((suite.clone(), None));
    }
    let targets = &runner.targets;
    let can_start_early = is_repair(runner)
        && runner.bed.jobs() > 1
        && targets.iter().all(|test| test.is_test() && !test.cut_short);
    thread::scope(|scope| {
        let early = can_start_early.then(|| scope.spawn(|| rerun(runner, targets, targets)));
        let suite = runner.whole_suite();
        let reruns = early.map(|thread| thread.join().expect("a rerun does not panic"));
        Ok((suite?, reruns))
    })
}

pub(super) fn rerun(
    runner: &ChangeRunner<'_>,
    repaired: &[&TestResult],
    control_tests: &[&TestResult],
) -> Result<Reruns> {
    let reordered = stability::reordered(runner, repaired)?;
    Ok(Reruns {
        reordered,
        control: Control::run(runner, control_tests)?,
    })
}

/// The mended tests, and those that a mended failure had kept from running.
pub(super) fn repaired<'s>(
    runner: &ChangeRunner<'_>,
    after: &'s Suite,
    mended: &[&'s TestResult],
) -> Vec<&'s TestResult> {
    let hid = |failure: &TestResult, test: &TestResult| {
        failure.may_hide_tests() && (failure.file == test.file || runner.policy == Policy::Repair)
    };
    let mut uncovered = new_passes(runner, after);
    uncovered.retain(|test| mended.iter().any(|failure| hid(failure, test)));
    mended
        .iter()
        .copied()
        .filter(|test| test.is_test())
        .chain(uncovered)
        .collect()
}

/// The repaired tests and the new ones, or else some quick ones that pass.
pub(super) fn control_tests<'s>(
    runner: &ChangeRunner<'_>,
    after: &'s Suite,
    repaired: &[&'s TestResult],
) -> Vec<&'s TestResult> {
    let taken: HashSet<&str> = repaired.iter().map(|test| &*test.id).collect();
    let added = new_passes(runner, after)
        .into_iter()
        .filter(|test| !taken.contains(&*test.id));
    let mut tests: Vec<&TestResult> = repaired.iter().copied().chain(added).collect();
    if tests.is_empty() {
        let passing = || after.with_outcome(Outcome::Passed);
        let quick = passing().filter(|test| test.seconds < QUICK_TEST_SECONDS);
        tests.extend(quick.take(FALLBACK_CONTROL_TESTS));
        if tests.is_empty() {
            tests.extend(passing().min_by(|a, b| a.seconds.total_cmp(&b.seconds)));
        }
    }
    tests
}

fn new_passes<'s>(runner: &ChangeRunner<'_>, after: &'s Suite) -> Vec<&'s TestResult> {
    let before = runner.baseline.suite.by_id();
    after
        .with_outcome(Outcome::Passed)
        .filter(|test| !before.contains_key(test.id.as_str()))
        .collect()
}
