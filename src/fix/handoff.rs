//! Hands a diagnosed case to the agent, and makes a proposal of what comes back.

use super::agent::{self, Attempt, DigestInput, Outcome, Stop, Verifier};
use super::diagnosis::Diagnosis;
use super::draft::{Draft, Repairer};
use super::proposal::{Doubt, Proposal};
use super::{RepairCase, taking_back};
use crate::error::{Error, Result};
use crate::judge::Policy;
use crate::llm::{Halt, Llm};
use crate::report::{Engine, FixReport};
use crate::testing::Place;
use crate::text::{clip, count};

pub(super) struct Agent<'a> {
    llm: &'a Llm,
    max_iterations: usize,
    diagnosis: &'a Diagnosis,
    input: DigestInput,
    pub iterations: usize,
    /// The provider failed.
    pub failure: Option<Error>,
}

impl<'a> Agent<'a> {
    /// `diagnosed` is the report so far.
    pub fn new(
        llm: &'a Llm,
        max_iterations: usize,
        diagnosis: &'a Diagnosis,
        diagnosed: &FixReport,
        near_misses: Vec<String>,
    ) -> Self {
        let culprits = diagnosed
            .culprits
            .iter()
            .filter(|it| !llm.withholds(&it.file))
            .map(|it| format!("{}:{}\n{}", it.file, it.line_start, it.diff));
        let suspects = diagnosed.suspects.iter().map(|it| Place {
            file: it.file.clone(),
            line: it.line,
        });
        let intent = diagnosis
            .intent
            .reason()
            .map(|reason| format!("The change looks deliberate: {reason}."));
        let input = DigestInput {
            culprit: culprits.collect::<Vec<_>>().join("\n"),
            causes: diagnosed.causes.iter().cloned().chain(intent).collect(),
            suspects: suspects.collect(),
            near_misses,
        };
        Self {
            llm,
            max_iterations,
            diagnosis,
            input,
            iterations: 0,
            failure: None,
        }
    }
}

impl Repairer for Agent<'_> {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let RepairCase {
            repo,
            events,
            masker,
            bed,
            start,
            baseline,
            judge,
            ..
        } = *case;
        let verifier = Verifier {
            repo,
            start,
            judge: &|change| judge.examine(change),
            policy: Policy::Repair,
            tests: Some((bed, baseline, judge)),
        };
        let task = agent::digest(self.llm, case, &self.input);
        let outcome = agent::work(
            self.llm,
            &verifier,
            events,
            masker,
            self.max_iterations,
            task,
        )?;
        self.iterations = outcome.iterations;
        let proposal;
        (proposal, draft.shortfall, self.failure) = sum_up(outcome);
        if let Some(mut proposal) = proposal {
            let takes_back = taking_back::takes_back(case.history, &proposal.change);
            proposal
                .doubts
                .extend(takes_back.then_some(Doubt::TakesBack));
            proposal.doubts.extend(self.diagnosis.intent.doubt());
            draft.consider(proposal)?;
        }
        Ok(false)
    }
}

/// The accepted patch or else the one that mends the most, why there is no fix, and the provider's error.
fn sum_up(outcome: Outcome) -> (Option<Proposal>, Option<String>, Option<Error>) {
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
    let proposal = proposals.max_by_key(|proposal| (!proposal.partial, proposal.mended));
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
    (proposal, shortfall, failure)
}
