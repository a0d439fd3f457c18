//! The judge's stages, cheapest first. A change that one group blocks never reaches the next.

use super::inspector::{Inspection, Inspector};
use super::runner::ChangeRunner;
use super::test_edits::{self, TestEdits};
use super::{Accepted, Judge, Judgement, Policy};
use super::{
    added_code, answers, crossed, dropped, embedded_tests, execution, gaps, hidden_failures,
    outcomes, roles, silenced, size, stability,
};
use crate::error::Result;
use crate::git::ChangeSet;
use crate::rules::Versions;
use crate::rules::testing::weakened;
use crate::testing::Comparison;

/// Reads the change, runs it, and asks the critic.
pub(super) fn all(judge: &Judge<'_>, change: ChangeSet) -> Result<Judgement> {
    let files = roles::versions(&judge.job.repo, &change)?;
    let inspection = read(&judge.inspector, &change, &files)?;
    let mut judgement = if inspection.verdict.blocks() {
        Judgement {
            verdict: inspection.verdict.finish(),
            ..Judgement::default()
        }
    } else {
        run(&ChangeRunner::new(judge, &change)?, &files, inspection)?
    };
    drop(files);

    let verdict = &mut judgement.verdict;
    verdict.before = Some(judge.baseline.suite.to_report());
    let is_complete = match &judge.critic {
        Some(critic) if verdict.violations.is_empty() => critic.consult(judge, &change, verdict)?,
        _ => true,
    };
    verdict.approved = is_complete && verdict.violations.is_empty();
    judgement.accepted = verdict.approved.then_some(Accepted(change));
    Ok(judgement)
}

/// The stages that need no run.
pub(super) fn read(
    inspector: &Inspector<'_>,
    change: &ChangeSet,
    files: &[Versions<'_>],
) -> Result<Inspection> {
    let Inspector {
        job,
        policy,
        baseline,
        ref paths,
        ..
    } = *inspector;
    let started = std::time::Instant::now();
    let mut verdict = inspector.blank_verdict();
    let custom = job.custom_rules(&change.old)?;

    // Paths and size. A patch that is far too large is refused before anything parses it.
    for file in &change.files {
        paths.check(file, &custom.paths, &mut verdict);
    }
    let fits = size::check(change, &job.config.judge, &mut verdict);
    if !fits && verdict.blocks() {
        return Ok(Inspection {
            verdict,
            weakened: Vec::new(),
            dropped: Vec::new(),
        });
    }
    inspector.parse(files);

    // Added code
    let (workers, has_checks) = (job.config.judge.jobs, inspector.has_checks());
    added_code::check(files, &custom, workers, has_checks, &mut verdict);
    if inspector.safe_mode {
        added_code::check_safe_mode(files, &mut verdict);
    }
    job.cancel.check()?;

    // Loosened config and commands
    silenced::check(files, &mut verdict);

    // Test edits
    let test_data = answers::TestData::gather(&job.repo, change, files, baseline)?
        .with_lately_failed(files, inspector.failed_lately);
    let weakened = weakened(files, &test_data.documents());
    embedded_tests::check(files, paths, &mut verdict);
    test_edits::check_skips(&weakened, &mut verdict);

    // Stored answers
    answers::check(files, &test_data, &mut verdict);

    // Dropped code
    let dropped = dropped::check(files, policy, &mut verdict);

    inspector.log(change, started.elapsed());
    Ok(Inspection {
        verdict,
        weakened,
        dropped,
    })
}

/// The stages that run the change, and then test the run itself.
fn run(
    runner: &ChangeRunner<'_>,
    files: &[Versions<'_>],
    inspection: Inspection,
) -> Result<Judgement> {
    let Inspection {
        mut verdict,
        weakened,
        dropped,
    } = inspection;

    // The run
    if !runner.is_mechanical
        && let Some(suite) = execution::failed_early(runner, &mut verdict)?
    {
        return Ok(Judgement::of_run(verdict, &suite, &[]));
    }
    let (after, early_reruns) = execution::whole_suite(runner)?;
    gaps::require_something_ran(runner, &after)?;

    // The comparison. A patch that mends only some targets goes on, since it may be built on.
    let mended = after.mended(runner.targets.iter().copied());
    let before = &runner.baseline.suite;
    let comparison = Comparison::new(before, &after, &runner.change.files);
    let still_failing = outcomes::check(runner, &comparison, &after, &mut verdict)?;
    hidden_failures::check(before, &after, &comparison, &mut verdict);

    // The old tests on the new code, and the new tests on the old
    if after.complete {
        let edits = TestEdits::new(files, &weakened, &[before, &after]);
        crossed::check(runner, files, &edits, (&after, &comparison), &mut verdict)?;
    }
    let breaks_something = verdict.violations.len() != still_failing;
    if breaks_something || still_failing > 0 && mended.is_empty() {
        return Ok(Judgement::of_run(verdict, &after, &mended));
    }

    // Gaps
    gaps::require_evidence(&after)?;
    gaps::check_steps_not_run(&after, runner.change, &mut verdict)?;
    gaps::check_tolerated_failures(&after, &mut verdict);
    let has_only_exit_codes = gaps::check_exit_codes(&after, &mended, &mut verdict);
    if has_only_exit_codes && runner.policy == Policy::Repair {
        return Ok(Judgement {
            unproven: still_failing == 0,
            ..Judgement::of_run(verdict, &after, &mended)
        });
    }

    // The control
    let repaired = execution::repaired(runner, &after, &mended);
    let reruns = match early_reruns {
        Some(reruns) if mended.len() == runner.targets.len() => reruns?,
        _ => execution::rerun(
            runner,
            &repaired,
            &execution::control_tests(runner, &after, &repaired),
        )?,
    };
    reruns.control.check(runner, &mut verdict)?;

    // Stability
    stability::check(runner, &repaired, reruns.reordered, &mut verdict)?;

    // Dropped code that only a run can excuse
    if !runner.is_mechanical {
        dropped::check_reached(runner, &dropped, &mut verdict)?;
    }

    Ok(Judgement {
        partial: verdict.is_blocked_only_by_failures(),
        ..Judgement::of_run(verdict, &after, &mended)
    })
}
