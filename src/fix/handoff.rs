//! Hands a diagnosed case to the agent, and makes a proposal of what comes back.

use super::RepairCase;
use super::agent::{self, Attempt, DigestInput, Stop, Verifier};
use super::diagnosis::Diagnosis;
use super::proposal::{Doubt, Proposal};
use super::search::takes_back_a_hunk;
use crate::error::{Error, Result};
use crate::judge::Policy;
use crate::lang::{Role, role_of};
use crate::llm::{Halt, Llm};
use crate::report::{Engine, FixReport};
use crate::testing::Place;
use crate::text::{clip, count};

#[derive(Default)]
pub(super) struct AgentResult {
    /// The accepted patch, or else the one that mends the most.
    pub proposal: Option<Proposal>,
    pub iterations: usize,
    /// A sentence on why the agent stopped without a fix.
    pub shortfall: Option<String>,
    /// The provider failed.
    pub failure: Option<Error>,
}

/// `diagnosed` is the report so far.
pub(super) fn run(
    case: &RepairCase,
    llm: &Llm,
    max_iterations: usize,
    diagnosis: &Diagnosis,
    diagnosed: &FixReport,
    near_misses: Vec<String>,
) -> Result<AgentResult> {
    let RepairCase {
        repo,
        events,
        masker,
        bed,
        baseline,
        judge,
        ..
    } = *case;
    let culprits = diagnosed
        .culprits
        .iter()
        .filter(|it| role_of(&it.file) != Role::Secret)
        .map(|it| format!("{}:{}\n{}", it.file, it.line_start, it.diff));
    let input = DigestInput {
        culprit: masker
            .mask(&culprits.collect::<Vec<_>>().join("\n"))
            .into_owned(),
        suspects: diagnosed
            .suspects
            .iter()
            .map(|it| Place {
                file: it.file.clone(),
                line: it.line,
            })
            .collect(),
        near_misses,
    };
    let verifier = Verifier {
        repo,
        judge: &|change| judge.examine(change),
        policy: Policy::Repair,
        tests: Some((bed, baseline, judge)),
    };
    let task = agent::digest(llm, masker, bed, baseline, &input);
    let outcome = agent::work(llm, &verifier, events, masker, max_iterations, task)?;
    let last_objection = outcome
        .attempts
        .last()
        .map(|attempt| agent::reasons(&attempt.judgement.verdict));
    let proposals = outcome
        .attempts
        .into_iter()
        .filter_map(|Attempt { change, judgement }| {
            Proposal::new(Engine::Agent, change, judgement).ok()
        });
    let mut proposal = proposals.max_by_key(|proposal| (!proposal.partial, proposal.mended));
    let (shortfall, failure) = match outcome.stop {
        Stop::Accepted => (None, None),
        Stop::Halted(Halt::Failed(error)) => (None, Some(error)),
        Stop::Halted(halt) => (Some(format!("The agent stopped: {halt}.")), None),
        Stop::GaveUp(reason) => (
            Some(format!("The agent gave up: {}", clip(reason.trim(), 1_000))),
            None,
        ),
        Stop::OutOfIterations if proposal.as_ref().is_some_and(|proposal| !proposal.partial) => {
            (None, None)
        }
        Stop::OutOfIterations => {
            let last = last_objection
                .as_deref()
                .and_then(|reasons| reasons.lines().next());
            let last = last
                .map(|reason| format!(" Its last patch: {}", clip(reason, 300)))
                .unwrap_or_default();
            (
                Some(format!(
                    "The agent found no whole fix in {}.{last}",
                    count(outcome.iterations, "iteration")
                )),
                None,
            )
        }
    };
    if let Some(proposal) = proposal
        .as_mut()
        .filter(|it| takes_back_a_hunk(diagnosis, &it.change))
    {
        proposal.doubts.push(Doubt::TakesBack);
    }
    Ok(AgentResult {
        proposal,
        iterations: outcome.iterations,
        shortfall,
        failure,
    })
}
