//! The fixer's tools.

use serde::Deserialize;
use serde_json::{Value, json};

use super::digest::most_telling;
use super::test_run::is_excused;
use super::working_copy::WorkingCopy;
use super::{Attempt, Verifier};
use crate::events::Events;
use crate::git::Overlay;
use crate::llm::{Halt, Llm, Reaction, Reader, Role, Tool, Work, parse_arguments};
use crate::secrets::Masker;
use crate::tools::Libraries;

const FAILURES_IN_A_REJECTION: usize = 3;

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
    libraries: Libraries,
    /// The edits that `critic_review` last approved, so that handing them in costs no second run.
    approved: Option<(Overlay, Attempt)>,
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
            libraries: verifier
                .tests
                .map(|(bed, ..)| bed.libraries())
                .unwrap_or_default(),
            approved: None,
        }
    }

    pub fn tools() -> Vec<Tool> {
        let text = |name| (name, "string");
        let done = ("done?", "boolean");
        let own = [
            Tool::flat(
                "plan_todo",
                "Note a plan, for a hard task.",
                &[text("plan")],
            ),
            Tool::flat(
                "edit_file",
                "Replace old_text, which must occur exactly once. Best for small changes.",
                &[text("path"), text("old_text"), text("new_text"), done],
            ),
            Tool::flat(
                "write_file",
                "Write a whole file.",
                &[text("path"), text("content"), done],
            ),
            Tool::flat(
                "apply_patch",
                "Apply a unified diff. Line numbers may be off.",
                &[text("patch"), done],
            ),
            Tool::flat(
                "run_tests",
                "Run all tests and checks on your edits, or only `tests` (ids or files).",
                &[("tests?", "array")],
            ),
            Tool::flat(
                "critic_review",
                "Get the verdict on your edits without handing in.",
                &[],
            ),
            Tool::flat(
                "give_up",
                "Discard your edits, and tell the user why.",
                &[text("reason")],
            ),
        ];
        own.into_iter().chain(Reader::tools()).collect()
    }

    /// Takes a coding agent's edits under the rules that the tools enforce.
    pub fn take_in(&mut self, work: &Work) -> IterationEnd {
        if let Some((_, reason)) =
            format!("\n{}", work.said)
                .rsplit_once("GIVE UP:")
                .filter(|(before, _)| {
                    // Beside edits, the words count only where they start a line.
                    work.files.is_empty()
                        || before.trim_end_matches([' ', '*', '`']).ends_with('\n')
                })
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

    fn edit(&mut self, name: &str, arguments: &Value) -> Result<String, String> {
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
        let answer = format!("Edited {}.", changed.join(", "));
        if let Some(error) = changed
            .iter()
            .find_map(|path| self.draft.syntax_error(path))
        {
            return Ok(format!("{answer} But {error}."));
        }
        self.finished |= arguments["done"] == true;
        Ok(answer)
    }

    fn run_tests(&self, tests: &Value) -> Result<Reaction<IterationEnd>, Halt> {
        // One name is often sent without its list.
        let names = tests
            .as_array()
            .map_or(std::slice::from_ref(tests), Vec::as_slice);
        let names = names
            .iter()
            .filter_map(Value::as_str)
            .map(|name| name.trim().trim_start_matches("./"));
        let names: Vec<String> = names
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .collect();
        let snapshot = self.draft.snapshot();
        Ok(
            match self.verifier.run_tests(&self.draft.overlay, &names)? {
                Ok(run) => Reaction::Answer(run.describe(&self.llm.reader(&snapshot), self.masker)),
                Err(why) => Reaction::Refuse(why),
            },
        )
    }

    fn critic_review(&mut self) -> Result<Reaction<IterationEnd>, Halt> {
        if self.draft.overlay.is_empty() {
            return Ok(Reaction::Refuse("You have changed no file yet.".into()));
        }
        let attempt = self.examine()?;
        let verdict = &attempt.judgement.verdict;
        let word = if verdict.approved {
            "Approved."
        } else {
            "Rejected."
        };
        let lines = [word.into(), super::reasons(verdict)]
            .into_iter()
            .chain(self.failures_of(&attempt));
        let answer = lines.collect::<Vec<_>>().join("\n");
        self.approved = verdict
            .approved
            .then(|| self.draft.overlay.clone())
            .zip(Some(attempt));
        Ok(Reaction::Answer(answer))
    }

    /// The judge's word on the present edits.
    pub fn examine(&mut self) -> crate::error::Result<Attempt> {
        match self.approved.take() {
            Some((edits, attempt)) if edits == self.draft.overlay => Ok(attempt),
            _ => self.verifier.examine(&self.draft.overlay),
        }
    }

    /// The tests that speak against an attempt, in full.
    pub fn failures_of(&self, attempt: &Attempt) -> Vec<String> {
        let (Some(after), Some((_, baseline, _))) = (&attempt.judgement.after, self.verifier.tests)
        else {
            return Vec::new();
        };
        let failing = after
            .failing()
            .filter(|test| !test.is_problem() && !is_excused(baseline, test));
        let (shown, _) = most_telling(failing.collect(), FAILURES_IN_A_REJECTION);
        let reader = self.llm.reader(&attempt.change.new);
        shown.iter().map(|test| reader.test_result(test)).collect()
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
                Reaction::Answer("Noted.".into())
            }
            "edit_file" | "write_file" | "apply_patch" => self
                .edit(name, arguments)
                .map_or_else(Reaction::Refuse, Reaction::Answer),
            "run_tests" => self.run_tests(&arguments["tests"])?,
            "critic_review" => self.critic_review()?,
            "give_up" if arguments["reason"].is_null() => {
                Reaction::Refuse("Give your `reason`.".into())
            }
            "give_up" => Reaction::Done(IterationEnd::GaveUp(words("reason"))),
            _ => self
                .llm
                .reader(&self.draft.snapshot())
                .with_libraries(&self.libraries)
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
