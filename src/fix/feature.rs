//! The agent under the feature policy: the gate's built-in implementer.

use super::Landing;
use super::agent::{self, Stop, Verifier};
use crate::error::Result;
use crate::git::{ChangeSet, Overlay, Snapshot};
use crate::job::Job;
use crate::judge::{Judge, Policy, examine_untested};
use crate::llm::Llm;
use crate::report::{Engine, FixReport, FixStatus};
use crate::sandbox::Trust;
use crate::store::{Runs, StoredRun};
use crate::testing::Baseline;
use crate::text::{clip, count};

/// Works on `task`, and lands what the judge accepts. The inner error completes "the implementer ...".
pub(crate) fn implement(job: &Job, llm: &Llm, task: String) -> Result<Result<(), String>> {
    let proving = job.planner().has_tests()?.then(|| -> Result<_> {
        let bed = job.test_bed(Trust::OwnCheckout, &Snapshot::WorkTree)?;
        Ok((Baseline::establish(&bed, &Overlay::new())?, bed))
    });
    let proving = proving.transpose()?;
    let judge = proving
        .as_ref()
        .map(|(baseline, bed)| Judge::new(job, bed, baseline, Policy::Feature))
        .transpose()?;
    let examine = |change| match &judge {
        Some(judge) => judge.examine(change),
        None => examine_untested(job, change),
    };
    let tests = proving.as_ref().zip(judge.as_ref());
    let verifier = Verifier {
        repo: &job.repo,
        start: &Overlay::new(),
        policy: Policy::Feature,
        tests: tests.map(|((baseline, bed), judge)| (bed, baseline, judge)),
        judge: &examine,
    };
    let max_iterations = job.config.repair.max_iterations;
    let outcome = agent::work(
        llm,
        &verifier,
        &job.events,
        &job.masker,
        max_iterations,
        task,
    )?;
    let accepted = outcome
        .attempts
        .last()
        .and_then(|attempt| attempt.judgement.accepted.as_ref());
    Ok(match (outcome.stop, accepted) {
        (Stop::Accepted, Some(accepted)) => {
            let landing = Landing::lock(&job.repo, &job.state_dir, &job.masker, &job.events)?;
            Ok(landing.land(&mut stored_run(job, accepted.change())?, accepted.change())?)
        }
        (Stop::GaveUp(reason), _) => Err(format!("gave up: {}", clip(reason.trim(), 1_000))),
        (Stop::Halted(halt), _) => Err(format!("stopped: {halt}")),
        _ => Err(format!(
            "made no change that the judge accepts in {}",
            count(outcome.iterations, "iteration")
        )),
    })
}

/// So that `regreen undo` can bring back what the implementer overwrote.
fn stored_run(job: &Job, change: &ChangeSet) -> Result<StoredRun> {
    let report = FixReport {
        run_id: uuid::Uuid::new_v4().to_string(),
        status: FixStatus::Fixed,
        engine: Some(Engine::Agent),
        summary: format!("The implementer's work for gate run {}.", job.run_id),
        patch: Some(job.masker.patch_of(&change.files)),
        ..FixReport::default()
    };
    Runs::new(&job.state_dir).create(&report.run_id)?;
    let root = job.repo.root.to_string_lossy().into_owned();
    Ok(StoredRun {
        time: crate::events::now(),
        root,
        report,
        ..StoredRun::default()
    })
}
