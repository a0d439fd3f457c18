//! The agent under the feature policy: the gate's built-in implementer.

use super::agent::{self, Examiner, Stop};
use super::landing;
use crate::error::Result;
use crate::git::Overlay;
use crate::job::Job;
use crate::judge::{Judge, Policy};
use crate::llm::Llm;
use crate::runners::{Baseline, TestBed};
use crate::sandbox::Trust;
use crate::text::{clip, count};

/// Works on `task`, and lands what the judge accepts. The inner error completes "the implementer ...".
pub(crate) fn implement(job: &Job, llm: &Llm, task: String) -> Result<Result<(), String>> {
    let work = |tests| agent::work(job, llm, &Examiner { job, policy: Policy::Feature, tests }, task);
    let proving = TestBed::has_tests(job)?.then(|| -> Result<_> {
        let bed = TestBed::open(job, Trust::OwnCheckout)?;
        Ok((Baseline::establish(job, &bed, &Overlay::new())?, bed))
    });
    let proving = proving.transpose()?;
    let judge = proving
        .as_ref()
        .map(|(baseline, bed)| Judge::new(job, bed, baseline, Policy::Feature))
        .transpose()?;
    let outcome =
        work(proving.as_ref().zip(judge.as_ref()).map(|((baseline, bed), judge)| (bed, baseline, judge)))?;
    let accepted = outcome.attempts.last().and_then(|attempt| attempt.ruling.accepted.as_ref());
    Ok(match (outcome.stop, accepted) {
        (Stop::Accepted, Some(accepted)) => {
            let _lock = landing::lock(job)?;
            Ok(landing::write(job, &landing::still_to_write(job, accepted.change())?)?)
        }
        (Stop::GaveUp(reason), _) => Err(format!("gave up: {}", clip(reason.trim(), 1_000))),
        (Stop::Halted(halt), _) => Err(format!("stopped: {halt}")),
        _ => Err(format!(
            "made no change that the judge accepts in {}",
            count(outcome.iterations, "iteration")
        )),
    })
}
