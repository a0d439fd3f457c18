//! The agent under the feature policy: the gate's built-in implementer.

use super::agent::{self, Stop, Verifier};
use super::landing;
use crate::error::Result;
use crate::git::{ChangeSet, Overlay};
use crate::job::Job;
use crate::judge::{Judge, Policy};
use crate::llm::Llm;
use crate::report::{Engine, FixReport, FixStatus};
use crate::sandbox::Trust;
use crate::store::{Runs, StoredRun};
use crate::testing::{Baseline, TestBed};
use crate::text::{clip, count};

/// Works on `task`, and lands what the judge accepts. The inner error completes "the implementer ...".
pub(crate) fn implement(job: &Job, llm: &Llm, task: String) -> Result<Result<(), String>> {
    let work = |tests| {
        agent::work(
            job,
            llm,
            &Verifier {
                job,
                policy: Policy::Feature,
                tests,
            },
            task,
        )
    };
    let proving = TestBed::has_tests(job)?.then(|| -> Result<_> {
        let bed = TestBed::open(job, Trust::OwnCheckout)?;
        Ok((Baseline::establish(job, &bed, &Overlay::new())?, bed))
    });
    let proving = proving.transpose()?;
    let judge = proving
        .as_ref()
        .map(|(baseline, bed)| Judge::new(job, bed, baseline, Policy::Feature))
        .transpose()?;
    let outcome = work(
        proving
            .as_ref()
            .zip(judge.as_ref())
            .map(|((baseline, bed), judge)| (bed, baseline, judge)),
    )?;
    let accepted = outcome
        .attempts
        .last()
        .and_then(|attempt| attempt.judgement.accepted.as_ref());
    Ok(match (outcome.stop, accepted) {
        (Stop::Accepted, Some(accepted)) => {
            let _lock = landing::lock(job)?;
            Ok(landing::land(
                job,
                &mut stored_run(job, accepted.change())?,
                accepted.change(),
            )?)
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
