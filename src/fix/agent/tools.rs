//! The fixer's tools.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Verifier;
use super::working_copy::WorkingCopy;
use crate::events::Events;
use crate::llm::{Halt, Llm, Reaction, Reader, Role, Tool, Work, parse_arguments};
use crate::report::{StepKind, StepStatus};
use crate::secrets::Masker;
use crate::text::clip;

const MAX_FAILURES_SHOWN: usize = 10;

/// How an iteration ends.
pub(super) enum IterationEnd {
    ToJudge,
    GaveUp(String),
    /// A coding agent wrote where it may not, so none of its edits was taken.
    Refused(String),
}

pub(super) struct AgentTools<'a> {
    llm: &'a Llm,
    events: &'a Events,
    masker: &'a Masker,
    verifier: &'a Verifier<'a>,
    pub draft: WorkingCopy<'a>,
    /// An edit of the present reply said that it is the last.
    finished: bool,
}

#[derive(Deserialize)]
struct Write {
    path: String,
    content: String,
}

#[derive(Deserialize)]
struct Replace {
    path: String,
    #[serde(alias = "old_string", alias = "old_str", alias = "old")]
    old_text: String,
    #[serde(alias = "new_string", alias = "new_str", alias = "new")]
    new_text: String,
}

impl<'a> AgentTools<'a> {
    pub fn new(
        llm: &'a Llm,
        verifier: &'a Verifier<'a>,
        events: &'a Events,
        masker: &'a Masker,
    ) -> Self {
        Self {
            llm,
            events,
            masker,
            verifier,
            draft: WorkingCopy::new(llm, verifier, masker),
            finished: false,
        }
    }

    pub fn tools() -> Vec<Tool> {
        let text = |name| (name, "string");
        let done = ("done?", "boolean");
        let own = [
            Tool::flat("plan_todo", "Note your plan.", &[text("plan")]),
            Tool::flat(
                "edit_file",
                "Replace old_text, which must be in the file exactly once, with new_text. Best for small changes.",
                &[text("path"), text("old_text"), text("new_text"), done],
            ),
            Tool::flat(
                "write_file",
                "Create a file, or replace all of its content.",
                &[text("path"), text("content"), done],
            ),
            Tool::flat(
                "apply_patch",
                "Apply a unified diff. Its context must match; its numbers need not.",
                &[text("patch"), done],
            ),
            Tool::flat(
                "run_tests",
                "Run the tests on your edits, in a sandbox.",
                &[],
            ),
            Tool::flat(
                "critic_review",
                "Ask what the judge and the critic would say of your edits now.",
                &[],
            ),
            Tool::flat(
                "give_up",
                "Stop without a fix, and tell the user why.",
                &[text("reason")],
            ),
        ];
        own.into_iter().chain(Reader::tools()).collect()
    }

    /// Takes a coding agent's edits under the rules that the tools enforce.
    pub fn take_in(&mut self, work: &Work) -> IterationEnd {
        if let Some((_, reason)) = work
            .said
            .rsplit_once("GIVE UP:")
            .filter(|_| work.files.is_empty())
        {
            return IterationEnd::GaveUp(reason.trim().into());
        }
        let mut draft = self.draft.clone();
        let refusals: Vec<_> = work
            .files
            .iter()
            .filter_map(|(path, content)| draft.write(path, content.as_deref()).err())
            .collect();
        if !refusals.is_empty() {
            return IterationEnd::Refused(format!(
                "None of your edits was taken.\n{}",
                refusals.join("\n")
            ));
        }
        self.draft = draft;
        IterationEnd::ToJudge
    }

    fn edit(&mut self, name: &str, arguments: &Value) -> Result<Value, String> {
        let changed = match name {
            "write_file" => parse_arguments(arguments)
                .and_then(|it: Write| self.draft.write(&it.path, Some(&it.content))),
            "edit_file" => parse_arguments(arguments)
                .and_then(|it: Replace| self.draft.replace(&it.path, &it.old_text, &it.new_text)),
            _ => self.draft.patch(
                arguments["patch"]
                    .as_str()
                    .ok_or("Give the diff as the string `patch`.")?,
            ),
        }?;
        let mut answer = json!({ "changed": changed });
        match changed
            .iter()
            .find_map(|path| self.draft.syntax_error(path))
        {
            Some(error) => answer["warning"] = error.into(),
            None => self.finished |= arguments["done"] == true,
        }
        Ok(answer)
    }

    fn run_tests(&self) -> Result<Reaction<IterationEnd>, Halt> {
        let mut run = match self.verifier.run_tests(&self.draft.overlay)? {
            Ok(run) => run,
            Err(why) => return Ok(Reaction::Refuse(why)),
        };
        run.failing_tests.truncate(MAX_FAILURES_SHOWN);
        for test in &mut run.failing_tests {
            test.message = clip(&self.masker.mask(&test.message), 1000).into_owned();
        }
        run.steps
            .retain(|step| step.kind != StepKind::Tests && step.status == StepStatus::Failed);
        for step in &mut run.steps {
            step.problems.truncate(MAX_FAILURES_SHOWN);
            step.reason = step
                .reason
                .take()
                .map(|reason| clip(&reason, 1000).into_owned());
        }
        Ok(Reaction::Answer(json!(self.masker.mask_report(run))))
    }

    fn critic_review(&self) -> Result<Reaction<IterationEnd>, Halt> {
        if self.draft.overlay.is_empty() {
            return Ok(Reaction::Refuse("You have changed no file yet.".into()));
        }
        let verdict = self
            .verifier
            .examine(&self.draft.overlay)?
            .judgement
            .verdict;
        Ok(Reaction::Answer(
            json!({ "approved": verdict.approved, "reason": super::reasons(&verdict) }),
        ))
    }
}

impl Role for AgentTools<'_> {
    type Outcome = IterationEnd;

    fn call(&mut self, name: &str, arguments: &Value) -> Result<Reaction<IterationEnd>, Halt> {
        // Models write a plan as a list about as often as a string.
        let words = |key: &str| {
            arguments[key]
                .as_str()
                .map_or_else(|| arguments[key].to_string(), str::to_owned)
        };
        Ok(match name {
            "plan_todo" => {
                self.events
                    .emit("agent_plan", json!({ "plan": words("plan") }));
                Reaction::Answer(json!({ "noted": true }))
            }
            "edit_file" | "write_file" | "apply_patch" => self
                .edit(name, arguments)
                .map_or_else(Reaction::Refuse, Reaction::Answer),
            "run_tests" => self.run_tests()?,
            "critic_review" => self.critic_review()?,
            "give_up" if arguments["reason"].is_null() => {
                Reaction::Refuse("Give your `reason`.".into())
            }
            "give_up" => Reaction::Done(IterationEnd::GaveUp(words("reason"))),
            _ => self
                .llm
                .reader(&self.draft.snapshot())
                .call(name, arguments),
        })
    }

    fn hear(&mut self, _: &str) -> Result<Reaction<IterationEnd>, Halt> {
        Ok(Reaction::Done(IterationEnd::ToJudge))
    }

    fn after_calls(&mut self, all_succeeded: bool) -> Option<IterationEnd> {
        (std::mem::take(&mut self.finished) && all_succeeded).then_some(IterationEnd::ToJudge)
    }
}
