//! Runs no more of the base than can change the verdict.
//!
//! A test that passes with the change is rarely of interest without it. So a slow suite is only sampled
//! there, and its other tests are listed. Those that turn out to matter are run afterwards.

use std::collections::HashSet;

use super::runner::ChangeRunner;
use super::test_edits::TestEdits;
use super::trial::Trial;
use super::{Judge, Policy, answers, crossed, roles, stability, stages};
use crate::error::Result;
use crate::git::{ChangeSet, Overlay};
use crate::lang::{Role, words};
use crate::rules::Versions;
use crate::testing::{
    Baseline, Comparison, Outcome, Request, ResultKind, Sample, Sparing, Suite, TestBed, TestResult,
};

/// The base's stored run, or else a sample of it.
pub(super) fn sample(bed: &TestBed, base: &Overlay, change: &ChangeSet) -> Result<Suite> {
    if let Some(suite) = bed.recall(base) {
        return Ok(suite);
    }
    let request = Request {
        sparing: Sparing {
            sample: Some(Sample::near(change)),
            ..Sparing::default()
        },
        ..Request::default()
    };
    let suite = bed.run(base, &request)?;
    // The failure may be for want of a test that was left out, or there may be more like it.
    match suite.has_gaps() && suite.failing().any(may_depend_on_other_tests) {
        true => bed.run(base, &Request::default()),
        false => Ok(suite),
    }
}

fn may_depend_on_other_tests(failure: &TestResult) -> bool {
    matches!(failure.kind, ResultKind::Test | ResultKind::Step(_))
}

/// The sample, with each result filled in that a verdict on `after` can rest on.
pub(super) fn complete(trial: &Trial<'_>, sample: &Baseline, after: &Suite) -> Result<Suite> {
    let (judge, bed, base) = (&trial.judge(sample)?, &trial.base_bed, &trial.base);
    let run_whole = || {
        judge
            .job
            .events
            .stage("Running all the tests without the change");
        bed.run(base, &Request::default())
    };
    let runner = ChangeRunner::new(judge, trial.change)?;
    let Some(needed) = needed(judge, &runner, after)? else {
        return run_whole();
    };
    let (mut suite, now) = (sample.suite.clone(), after.by_id());
    for test in suite.tests.iter_mut().filter(|test| test.is_listed) {
        test.seconds = now.get(&*test.id).map_or(0.0, |it| it.seconds);
    }
    if needed.is_empty() {
        return Ok(suite);
    }
    let part = bed.run(base, &Request::only(needed.iter().copied()))?;
    let results = part.by_id();
    let is_settled = |id: &&str| {
        results
            .get(id)
            .is_some_and(|it| it.outcome != Outcome::Failed)
    };
    if !needed.iter().all(is_settled) {
        return run_whole();
    }
    // One that fails only after other tests may have done so on the base too.
    let failing: Vec<&TestResult> = after
        .failing()
        .filter(|it| needed.contains(&*it.id))
        .collect();
    let ended = failing
        .iter()
        .filter(|test| !test.cut_short)
        .map(|test| &test.id);
    if ended.clone().next().is_some() {
        let alone = runner.run(&runner.overlay, Request::only(ended))?;
        if !alone.mended(failing).is_empty() {
            return run_whole();
        }
    }
    for test in suite.tests.iter_mut().filter(|it| needed.contains(&*it.id)) {
        *test = results[&*test.id].clone();
    }
    Ok(suite)
}

/// The listed tests whose results on the base matter. `None` if any test's may.
fn needed<'a>(
    judge: &Judge<'a>,
    runner: &ChangeRunner<'a>,
    after: &Suite,
) -> Result<Option<HashSet<&'a str>>> {
    let (change, before) = (runner.change, &judge.baseline.suite);
    let files = roles::versions(&judge.job.repo, change)?;
    let inspection = stages::read(&judge.inspector, change, &files)?;
    let (keeps_state, uses_chance) = stability::habits(change);
    // These are held against a change only where it turns a failing test green.
    let may_fake_a_pass = uses_chance
        || keeps_state && runner.policy == Policy::Repair
        || files.iter().any(may_alter_other_tests)
        || answers::would_object_if_failing(&judge.job.repo, change, &files, before)?;
    let has_failing_step = after
        .failing()
        .any(|it| matches!(it.kind, ResultKind::Step(_)));
    if may_fake_a_pass || has_failing_step || !inspection.dropped.is_empty() {
        return Ok(None);
    }
    let edits = TestEdits::new(&files, &inspection.weakened, &[before, after]);
    let comparison = Comparison::new(before, after, &change.files);
    let concerned = crossed::concerned_ids(runner, &files, &edits, (after, &comparison))?;
    let now = after.by_id();
    let matters = |id: &&str| {
        concerned.contains(*id) || now.get(id).is_none_or(|it| it.outcome != Outcome::Passed)
    };
    let needed: HashSet<&str> = before.listed().map(|it| &*it.id).filter(matters).collect();
    // Only a whole run is stored, and it costs little more.
    Ok((2 * needed.len() <= before.tests.len()).then_some(needed))
}

/// New data for the tests, or test code that assigns to a part of something that it imports.
fn may_alter_other_tests(file: &Versions<'_>) -> bool {
    if file.role() != Role::Test {
        return false;
    }
    let Some(new) = file.new.as_ref().filter(|it| it.language.is_some()) else {
        return file.change.old.is_none();
    };
    let is_imported = |name: &str| new.names().imports.iter().any(|it| it.local == name);
    let assigns = |line: &str| {
        let target = line.split_once("= ").map(|(target, _)| target);
        let target = target.filter(|it| it.contains(['.', '[']) && !it.contains('('));
        line.starts_with("setattr(")
            || target
                .and_then(|it| words(it).next())
                .is_some_and(is_imported)
    };
    let mut lines = new.text.lines().zip(1..);
    lines.any(|(line, number)| file.change.adds_line(number) && assigns(line.trim_start()))
}
