//! Judges a change for the stop hook: only what stored results do not speak for is run.

use std::time::Instant;

use super::runner::ChangeRunner;
use super::trial::Trial;
use super::{flakiness, outcomes};
use crate::error::Result;
use crate::report::Verdict;
use crate::testing::{
    Baseline, Comparison, Incremental, Outcome, Sample, Shortcuts, Suite, TestResult,
};

/// Where the tests that have to run take longer, the likeliest failures get a run of their own first.
const SLOW_SECONDS: f64 = 4.0;

pub(super) fn judge(trial: &Trial<'_>, deadline: Instant) -> Result<Verdict> {
    let near = Sample::near(trial.change);
    let mut base = Incremental::open(&trial.base_bed, &trial.base, deadline)?;
    let of_base = |sample| Shortcuts {
        sample,
        is_base: true,
        ..Shortcuts::default()
    };
    // The base goes first, since it settles which steps are in force.
    let (suite, is_conclusive) = match base.stored() {
        Some(suite) => (suite, true),
        None => {
            let sampled = base.run(of_base(Some(&near)))?;
            (sampled.suite, sampled.is_conclusive)
        }
    };
    let known = Baseline::of(&trial.base_bed, suite);
    known.require_working_environment()?;
    trial
        .job
        .events
        .stage("Running the tests that the change can reach");
    let after = match run_change(trial, &known, &near, deadline)? {
        Ok(after) => after,
        Err(rejection) => return Ok(*rejection),
    };
    let mut before = known.suite;
    if !is_conclusive {
        base.select();
        let partial = base.run(of_base(None))?;
        before = match partial.is_conclusive {
            true => partial.suite,
            false => base.run_all()?,
        };
    }
    trial.verdict(before, Some(&after))
}

/// Ends with a rejection as soon as a test has surely been broken.
fn run_change(
    trial: &Trial<'_>,
    base: &Baseline,
    near: &Sample,
    deadline: Instant,
) -> Result<Result<Suite, Box<Verdict>>> {
    let overlay = trial.job.repo.overlay_for(&trial.change.new)?;
    let side = Incremental::open(&trial.bed, &overlay, deadline)?;
    if let Some(suite) = side.stored().filter(|it| it.failing().next().is_none()) {
        return Ok(Ok(suite));
    }
    let is_slow = match side.seconds_left() {
        Some(seconds) => seconds > SLOW_SECONDS,
        None => base.suite.has_gaps() || base.suite.is_slow(),
    };
    let mut likeliest = near.clone();
    likeliest.tests = side.last_failures();
    let mut tolerated = Vec::from_iter(base.suite.failing().map(|test| test.id.clone()));
    let mut samples = Vec::from_iter(is_slow.then_some(Some(&likeliest)));
    samples.push(None);
    for sample in samples {
        let run = side.run(Shortcuts {
            sample,
            stop_at_failure_but: Some(tolerated.clone()),
            ..Shortcuts::default()
        })?;
        if run.is_conclusive {
            return Ok(Ok(run.suite));
        }
        if let Some(rejection) = reject_if_sure(trial, base, &run.suite)? {
            return Ok(Err(Box::new(rejection)));
        }
        tolerated.extend(run.suite.failing().map(|test| test.id.clone()));
    }
    // The last run may have stopped at a failure that is not the change's. What it stored still stands.
    let side = Incremental::open(&trial.bed, &overlay, deadline)?;
    let rest = side.is_resumable().then(|| side.run(Shortcuts::default()));
    match rest.transpose()?.filter(|run| run.is_conclusive) {
        Some(run) => Ok(Ok(run.suite)),
        None => side.run_all().map(Ok),
    }
}

/// A failure in a part of the suite is sure if the test is new, or if alone it fails only with the change.
fn reject_if_sure(trial: &Trial<'_>, base: &Baseline, part: &Suite) -> Result<Option<Verdict>> {
    let judge = trial.judge(base)?;
    let runner = ChangeRunner::new(&judge, trial.change)?;
    let comparison = Comparison::new(&base.suite, part, &trial.change.files);
    let can_be_rerun =
        |test: &&TestResult| test.is_test() && !test.cut_short && !runner.is_excused(test);
    let before = base.suite.by_id();
    let (broken, new): (Vec<_>, Vec<_>) =
        comparison
            .regressions()
            .filter(can_be_rerun)
            .partition(|test| {
                before
                    .get(&*test.id)
                    .is_some_and(|it| it.outcome == Outcome::Passed)
            });
    let mut verdict = judge.inspector.blank_verdict();
    for test in flakiness::surely_broken(&runner, &broken)? {
        outcomes::report_failure(part, test, "passed before and now fails", &mut verdict);
    }
    // With tests before it left out, a new one may only lack what they set up.
    let has_its_file_run = |test: &&TestResult| {
        let mut in_file = part.tests.iter().filter(|it| it.file == test.file);
        in_file
            .find(|it| it.is_listed || it.id == test.id)
            .is_some_and(|it| !it.is_listed)
    };
    for test in new.into_iter().filter(has_its_file_run) {
        outcomes::report_failure(part, test, "fails", &mut verdict);
    }
    let rejection = verdict.blocks().then(|| verdict.finish());
    Ok(rejection.map(|it| Verdict {
        after: Some(part.to_report()),
        ..it
    }))
}
