//! Asks the model for a test that shows its claim, and believes only a run of that test.

use std::cell::RefCell;

use serde::Deserialize;
use serde_json::json;

use super::{Prover, proven};
use crate::error::Result;
use crate::git::{Blob, path};
use crate::lang::{Language, Role, configures_runner, role_of};
use crate::llm::{self, Halt, Llm, Question, Tool};
use crate::report::{Evidence, Finding};
use crate::rules::{Document, guards};
use crate::testing::{Request, TestResult};
use crate::text::clip;

const REPRODUCER: &str = include_str!("../prompts/reproducer.md");
const TASK: &str = include_str!("../prompts/reproduce_task.md");
const REPRODUCTION_CHECK: &str = include_str!("../prompts/reproduction_check.md");
const REPRODUCTION_CHECK_TASK: &str = include_str!("../prompts/reproduction_check_task.md");
const SAMPLE_LINES: usize = 40;

#[derive(Clone, Deserialize, PartialEq)]
struct Draft {
    #[serde(default)]
    path: String,
    content: String,
}

/// What a draft printed when it failed, or why it shows nothing.
type DraftResult = std::result::Result<String, String>;

impl Prover<'_> {
    /// `claim` is the finding and its code, as the checker saw them. Only a limit or a provider's failure is an `Err`.
    pub fn reproduce(&self, llm: &Llm, finding: &Finding, claim: &str) -> Result<Evidence, Halt> {
        match self.attempt(llm, finding, claim) {
            Err(halt @ (Halt::Unusable(_) | Halt::Refused(_) | Halt::Overflow)) => {
                Ok(unproven(&format!("No test was written: {halt}.")))
            }
            outcome => outcome,
        }
    }

    fn attempt(&self, llm: &Llm, finding: &Finding, claim: &str) -> Result<Evidence, Halt> {
        let snapshot = &self.change.new;
        if self.bed.sandbox.safe_mode() && self.has_side_effects(&finding.file)? {
            return Ok(unproven(
                "Not tried: without a sandbox, no new test may run code that deletes, spawns or connects.",
            ));
        }
        let task = llm::render(
            TASK,
            &json!({ "claim": claim, "runner": self.bed.runner.describe(), "sample": self.sample(finding)? }),
        );
        let arguments = [("path", "string"), ("content", "string")];
        let submit = Tool::flat(
            "submit_test",
            "Give one new test file, which is then run. Empty content gives up.",
            &arguments,
        );
        let first = RefCell::new(None);
        let objection = |draft: &Draft| {
            let draft_result = self.run_draft(draft);
            let why = draft_result
                .clone()
                .ok()?
                .err()
                .filter(|_| !draft.content.trim().is_empty());
            first.replace(Some((draft.clone(), draft_result)));
            why.map(|why| {
                format!(
                    "{why}\nCorrect the test and submit it again, or give up if the claim is wrong."
                )
            })
        };
        let draft: Draft = llm
            .ask_checked(
                Question {
                    role: "reproducer",
                    system: REPRODUCER,
                    task: &task,
                    snapshot,
                    submit,
                },
                objection,
            )?
            .value;
        let draft_result = first
            .take()
            .filter(|(tried, _)| *tried == draft)
            .map_or_else(|| self.run_draft(&draft), |(_, draft_result)| draft_result)?;
        let output = match draft_result {
            Ok(output) => output,
            Err(why) => return Ok(unproven(why.lines().next().unwrap_or_default())),
        };
        let task = llm::render(
            REPRODUCTION_CHECK_TASK,
            &json!({ "claim": claim, "test": draft.content, "output": output }),
        );
        let verdict = llm.verdict("checker", REPRODUCTION_CHECK, &task, snapshot)?;
        Ok(match verdict.approved {
            true => Evidence {
                test_file: Some(draft.path),
                test: Some(draft.content),
                output: Some(output),
                ..proven("This test fails with the change, for the reason claimed.".into())
            },
            false => unproven(&format!(
                "A test failed, but for another reason: {}",
                verdict.reason
            )),
        })
    }

    fn run_draft(&self, draft: &Draft) -> Result<DraftResult> {
        let refuse = |why: &str| Ok(Err(why.to_owned()));
        if draft.content.trim().is_empty() {
            return refuse("The model saw no way to show it in a test.");
        }
        let name = crate::patch::resolve(self.repo, &self.change.new, &draft.path).ok();
        let Some(name) = name.filter(|it| {
            role_of(it) == Role::Test && !configures_runner(it) && Language::of(it).is_some()
        }) else {
            return refuse("The test's path is not that of a test file in the repository.");
        };
        if self.repo.read(&self.change.new, &name)?.is_some() {
            return refuse("The test's file already exists; it must be a new one.");
        }
        if self.bed.sandbox.safe_mode()
            && !guards::side_effects(&Document::new(&name, &*draft.content)).is_empty()
        {
            return refuse(
                "Without a sandbox, a test may not delete files, start processes or connect.",
            );
        }
        let mut overlay = self.overlay.clone();
        overlay.insert(name, Some(Blob::file(draft.content.as_bytes())));
        let patience = Some(self.baseline.patience());
        let suite = self.bed.run(
            &overlay,
            &Request {
                patience,
                ..Request::default()
            },
        )?;
        let known = self.baseline.suite.by_id();
        let new: Vec<&TestResult> = suite
            .tests
            .iter()
            .filter(|test| !known.contains_key(&*test.id))
            .collect();
        let failing: Vec<&TestResult> = suite
            .failing()
            .filter(|test| !known.contains_key(&*test.id))
            .collect();
        let output = failing
            .iter()
            .map(|test| format!("{}: {}", test.id, test.message))
            .collect::<Vec<_>>()
            .join("\n");
        let output = clip(&output, 3000).into_owned();
        if new.is_empty() {
            return refuse("The runner found no test in the file.");
        } else if failing.is_empty() {
            return refuse("A test written to show it passes.");
        } else if failing.iter().any(|test| !test.is_test()) {
            return refuse(&format!(
                "The test written for it does not build or load.\n{output}"
            ));
        }
        let again = self.bed.run(
            &overlay,
            &Request {
                patience,
                ..Request::only(failing.iter().map(|test| &test.id))
            },
        )?;
        if again.failing().count() < failing.len() {
            refuse("The test written for it fails only sometimes.")
        } else {
            Ok(Ok(output))
        }
    }

    fn has_side_effects(&self, file: &str) -> Result<bool> {
        let text = self
            .repo
            .read(&self.change.new, file)?
            .and_then(|blob| blob.text());
        Ok(text.is_some_and(|text| {
            !guards::side_effects(&Document::new(file, text.content)).is_empty()
        }))
    }

    /// The start of the test file most like the finding's, to show the project's imports and style.
    fn sample(&self, finding: &Finding) -> Result<serde_json::Value> {
        let stem = path::file_name(&finding.file)
            .split('.')
            .next()
            .unwrap_or_default();
        let files = self
            .baseline
            .passing()
            .filter_map(|test| test.file.as_deref());
        let Some(file) = files.min_by_key(|file| !file.contains(stem)) else {
            return Ok(json!(null));
        };
        let text = self
            .repo
            .read(&self.change.new, file)?
            .and_then(|blob| blob.text())
            .map(|it| it.content)
            .unwrap_or_default();
        Ok(
            json!({ "path": file, "text": self.masker.mask(&text).lines().take(SAMPLE_LINES).collect::<Vec<_>>().join("\n") }),
        )
    }
}

fn unproven(summary: &str) -> Evidence {
    Evidence {
        summary: summary.into(),
        ..Evidence::default()
    }
}
