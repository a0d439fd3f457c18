//! The last layer: a model, in a fresh conversation, reads a patch that has passed everything else.

use serde_json::json;

use super::rules::CRITIC;
use super::verdict::Blocks;
use super::{Judge, Policy};
use crate::error::Result;
use crate::git::ChangeSet;
use crate::llm::{Halt, Llm, render};
use crate::report::{Critique, Verdict};
use crate::text::clip;

const FAILURES_SHOWN: usize = 6;

/// Adds the critic's opinion to `verdict`. False if it gave no readable one, which approves nothing.
pub(super) fn consult(
    judge: &Judge<'_>,
    llm: &Llm,
    change: &ChangeSet,
    verdict: &mut Verdict,
) -> Result<bool> {
    let (job, policy) = (judge.job, judge.inspector.policy);
    job.events.stage("Asking the critic");
    let failures = judge
        .baseline
        .target_results()
        .take(FAILURES_SHOWN)
        .map(|test| {
            format!(
                "{}\n{}",
                clip(&test.id, 300),
                clip(&job.masker.mask(test.message.trim()), 700)
            )
        });
    let fields = json!({
        "is_repair": policy == Policy::Repair,
        "failures": failures.collect::<Vec<_>>(),
        "patch": clip(&job.masker.patch_of(&change.files), llm.context_bytes().min(120_000)),
        "warnings": verdict.warnings.iter().take(20).map(|warning| &warning.message).collect::<Vec<_>>(),
    });
    let [system, task] = [
        include_str!("prompts/critic.md"),
        include_str!("prompts/critic_task.md"),
    ]
    .map(|it| render(it, &fields));
    let (critique, answered) = match llm.verdict("critic", &system, &task, &change.new) {
        Ok(critique) => (critique, true),
        Err(Halt::Failed(error)) => return Err(error),
        Err(halt) => (
            Critique {
                approved: false,
                reason: format!("The critic gave no verdict: {halt}."),
            },
            false,
        ),
    };
    if answered && !critique.approved {
        let mut own = judge.inspector.blank_verdict();
        own.add(CRITIC, Blocks::Always, None, None, &critique.reason);
        verdict.violations.extend(own.violations);
        verdict.warnings.extend(own.warnings);
    }
    verdict
        .errors
        .extend((!answered).then(|| critique.reason.clone()));
    (verdict.critic, verdict.usage) = (Some(critique), llm.usage());
    Ok(answered)
}
