//! The last layer: a model, in a fresh conversation, reads a patch that has passed everything else.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::json;

use super::rules::CRITIC;
use super::verdict::Blocks;
use super::{Judge, Policy};
use crate::error::Result;
use crate::git::{ChangeSet, Hunk, Snapshot, USUAL_CONTEXT};
use crate::job::Job;
use crate::llm::{Halt, Llm, render};
use crate::report::{Critique, Verdict};
use crate::rules::RuleId;
use crate::text::clip;

const FAILURES_SHOWN: usize = 4;
const AUTHORS_DIFF_BYTES: usize = 10_000;
/// A repair is short, and can only be judged within its function.
const REPAIR_CONTEXT: usize = 25;

pub(super) struct Critic<'a> {
    llm: &'a Llm,
    /// By patch. Asking again would cost a request, and give a rejected patch a second chance.
    critiques: Mutex<HashMap<String, Critique>>,
}

impl<'a> Critic<'a> {
    pub fn new(llm: &'a Llm) -> Self {
        Self {
            llm,
            critiques: Mutex::default(),
        }
    }

    /// Adds its opinion to `verdict`. False if it gave no readable one, which approves nothing.
    pub fn consult(
        &self,
        judge: &Judge<'_>,
        change: &ChangeSet,
        verdict: &mut Verdict,
    ) -> Result<bool> {
        let (critique, answered) = match self.critique(judge, change, verdict) {
            Ok(critique) => (critique, true),
            Err(Halt::Failed(error)) => return Err(error),
            Err(halt) => {
                let reason = format!("The critic gave no verdict: {halt}.");
                verdict.errors.push(reason.clone());
                (
                    Critique {
                        approved: false,
                        reason,
                    },
                    false,
                )
            }
        };
        if answered && !critique.approved {
            let mut own = judge.inspector.blank_verdict();
            own.add(CRITIC, Blocks::Always, None, None, &critique.reason);
            verdict.violations.extend(own.violations);
            verdict.warnings.extend(own.warnings);
        }
        (verdict.critic, verdict.usage) = (Some(critique), self.llm.usage());
        Ok(answered)
    }

    fn critique(
        &self,
        judge: &Judge<'_>,
        change: &ChangeSet,
        verdict: &Verdict,
    ) -> Result<Critique, Halt> {
        let (job, llm, key) = (judge.job, self.llm, change.to_patch());
        let mut critiques = self.critiques.lock().expect("no holder panics");
        if let Some(known) = critiques.get(&key) {
            return Ok(known.clone());
        }
        job.events.stage("Asking the critic");
        let before = llm.reader(&change.old);
        let failures = judge
            .baseline
            .target_results()
            .take(FAILURES_SHOWN)
            .map(|test| before.test_result(test));
        let underlying = underlying_change(job, change)?;
        let is_patched = |file: &str| change.file(file).is_some();
        // That a linter is not installed says nothing of the patch.
        let warnings = verdict
            .warnings
            .iter()
            .filter(|it| !it.is_any_of(&[RuleId::IncompleteRun]));
        let is_repair = judge.inspector.policy == Policy::Repair;
        let context = if is_repair {
            REPAIR_CONTEXT
        } else {
            USUAL_CONTEXT
        };
        let patch = job.masker.patch_with_context(&change.files, context);
        let fields = json!({
            "is_repair": is_repair,
            "failures": failures.collect::<Vec<_>>(),
            "messages": llm.commit_messages(underlying.as_ref().unwrap_or(change)),
            "authors_diff": underlying.as_ref().map(|it| llm.diff(it, is_patched, AUTHORS_DIFF_BYTES)),
            "rewritten": underlying.as_ref().map(|it| clip(&rewritten_places(it, change).join(", "), 600).into_owned()),
            "patch": clip(&patch, llm.context_bytes().min(120_000)),
            "warnings": warnings.take(20).map(|warning| &warning.message).collect::<Vec<_>>(),
        });
        let [system, task] = [
            include_str!("prompts/critic.md"),
            include_str!("prompts/critic_task.md"),
        ]
        .map(|it| render(it, &fields));
        let critique = llm.verdict("critic", &system, &task, &change.new)?;
        critiques.insert(key, critique.clone());
        Ok(critique)
    }
}

/// The author's change, where `patch` lies on top of it and is not that change itself.
fn underlying_change(job: &Job, patch: &ChangeSet) -> Result<Option<ChangeSet>> {
    if !matches!(patch.old, Snapshot::WorkTree | Snapshot::Patched(_)) {
        return Ok(None);
    }
    // A patch can be judged without its base, which a shallow clone may lack.
    let base = job.fork_point().ok().flatten();
    base.map(|base| job.repo.changes(Snapshot::Commit(base), patch.old.clone()))
        .transpose()
}

/// Where the patch replaces lines that the author wrote, or writes where the author removed some.
fn rewritten_places(authored: &ChangeSet, patch: &ChangeSet) -> Vec<String> {
    let mut places = Vec::new();
    for file in &patch.files {
        let authors = authored
            .file(file.old_path())
            .map_or(&[][..], |it| &it.hunks);
        for edit in &file.hunks {
            let meets = |hunk: &Hunk| match hunk.new.is_empty() {
                true => (edit.old.start..=edit.old.end).contains(&hunk.new.start),
                false => edit.old.start < hunk.new.end && hunk.new.start < edit.old.end,
            };
            if authors.iter().any(meets) {
                places.push(format!("{}:{}", file.path, edit.new.start + 1));
            }
        }
    }
    places
}
