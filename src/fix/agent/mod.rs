//! The agent: it edits in memory until the judge accepts its patch, it gives up, or its iterations run out.

mod digest;
mod edit;
mod test_run;
mod tools;
mod verifier;
mod working_copy;

use serde_json::json;

use self::tools::{AgentTools, IterationEnd};
use crate::error::{ErrorKind, Result};
use crate::events::Events;
use crate::git::{ChangeSet, Overlay};
use crate::judge::{Judgement, Policy};
use crate::llm::{Conversation, Halt, Llm, render};
use crate::render::terminal::place;
use crate::report::{Engine, Verdict};
use crate::rules::RuleId;
use crate::secrets::Masker;
use crate::text::clip;
pub(super) use digest::{DigestInput, digest};
pub(crate) use verifier::Verifier;

const NOTHING_CHANGED: &str =
    "No file was changed, so nothing is mended. Edit the code, or give up and say why.";

/// A patch that the agent sent to the judge.
pub(crate) struct Attempt {
    pub change: ChangeSet,
    pub judgement: Judgement,
}

pub(crate) enum Stop {
    /// The judge accepted the last attempt.
    Accepted,
    GaveUp(String),
    OutOfIterations,
    Halted(Halt),
}

pub(crate) struct Outcome {
    pub attempts: Vec<Attempt>,
    pub iterations: usize,
    pub stop: Stop,
}

/// Who proposes edits: a model through our tools, or a coding agent that starts afresh each time.
enum Author<'a> {
    Model(Box<Conversation<'a>>),
    Program { messages: Vec<String> },
}

/// Works on `task`, for `limit` iterations at most. An `Err` is an interruption or a fault of our own; a model's failure is a [`Stop`].
pub(crate) fn work(
    llm: &Llm,
    verifier: &Verifier<'_>,
    events: &Events,
    masker: &Masker,
    limit: usize,
    task: String,
) -> Result<Outcome> {
    let (role, system) = match verifier.policy {
        Policy::Repair => ("fixer", include_str!("prompts/fixer.md")),
        Policy::Feature => ("implementer", include_str!("prompts/implementer.md")),
    };
    let mut author = match llm.is_program() {
        true => Author::Program {
            messages: Vec::new(),
        },
        false => Author::Model(Box::new(Conversation::new(
            llm,
            role,
            system,
            AgentTools::tools(),
        ))),
    };

    let mut tools = AgentTools::new(llm, verifier, events, masker);
    let mut outcome = Outcome {
        attempts: Vec::new(),
        iterations: 0,
        stop: Stop::OutOfIterations,
    };
    // The edits that a rejection rolls back to, and how many tests they mend.
    let (mut kept, mut kept_mends) = (Overlay::new(), 0);
    let mut message = task;
    while outcome.iterations < limit && matches!(outcome.stop, Stop::OutOfIterations) {
        outcome.iterations += 1;
        events.stage(format!(
            "The agent is at work (iteration {} of {limit})",
            outcome.iterations
        ));
        let iteration_end = match &mut author {
            Author::Model(conversation) => conversation.run(&message, &mut tools),
            Author::Program { messages } => {
                messages.push(message);
                let prompt = render(
                    include_str!("prompts/program.md"),
                    &json!({ "system": system, "messages": messages }),
                );
                llm.delegate(role, &prompt, &tools.draft.snapshot(), true)
                    .map(|work| tools.take_in(&work))
            }
        };
        let mut setback = json!({ "iteration": outcome.iterations, "iterations": limit, "reasons": NOTHING_CHANGED, "failures": [], "patch": null, "kept": false, "earlier_kept": kept_mends > 0 });
        match iteration_end {
            Err(Halt::Failed(error)) if error.kind() != ErrorKind::Model => return Err(error),
            Err(halt @ Halt::Failed(_)) => {
                return Ok(Outcome {
                    stop: Stop::Halted(halt),
                    ..outcome
                });
            }
            // Edits that their author disowns are not even judged, so nothing can land them.
            Ok(IterationEnd::GaveUp(reason)) => {
                outcome.stop = Stop::GaveUp(masker.mask(&reason).into_owned());
                break;
            }
            // What it wrote before it stalled may still be right.
            Err(halt) => outcome.stop = Stop::Halted(halt),
            Ok(IterationEnd::Refused(why)) => setback["reasons"] = why.into(),
            Ok(IterationEnd::ToJudge) => {}
        }
        if tools.draft.overlay != kept {
            tools.draft.require_unmoved()?;
            events.stage("Judging the agent's patch");
            let attempt = match tools.examine() {
                Err(error) if error.kind() == ErrorKind::Model => {
                    return Ok(Outcome {
                        stop: Stop::Halted(error.into()),
                        ..outcome
                    });
                }
                attempt => attempt?,
            };
            let Attempt { change, judgement } = &attempt;
            if judgement.accepted.is_none() && !judgement.partial && !judgement.unproven {
                super::case::log_rejection(
                    events,
                    masker,
                    Engine::Agent,
                    change,
                    &judgement.verdict,
                );
            }
            if judgement.accepted.is_some() {
                outcome.stop = Stop::Accepted;
            }
            if judgement.partial && judgement.mended.len() > kept_mends {
                (kept, kept_mends) = (tools.draft.overlay.clone(), judgement.mended.len());
                setback["kept"] = true.into();
            }
            setback["reasons"] = reasons(&judgement.verdict).into();
            setback["failures"] = tools.failures_of(&attempt).into();
            setback["patch"] = clip(&masker.patch_of(&change.files), 6_000).into();
            let is_as_good_as_it_gets = judgement.unproven;
            outcome.attempts.push(attempt);
            if is_as_good_as_it_gets {
                break;
            }
        }
        tools.draft.overlay.clone_from(&kept);
        message = render(include_str!("prompts/setback.md"), &setback);
    }
    Ok(outcome)
}

/// Why the judge ruled as it did, for a model to act on.
pub(super) fn reasons(verdict: &Verdict) -> String {
    let lines = verdict.violations.iter().take(12).map(|violation| {
        let at = place(violation.file.as_deref(), violation.line);
        // Failing tests are told in full beside these.
        let room = if violation.is_any_of(&[RuleId::TestFailed]) {
            300
        } else {
            900
        };
        format!(
            "{} {at}: {}",
            violation.rule,
            clip(&violation.message, room)
        )
    });
    let approval = verdict
        .critic
        .iter()
        .filter(|critic| critic.approved)
        .map(|critic| critic.reason.clone());
    lines.chain(approval).collect::<Vec<_>>().join("\n")
}
