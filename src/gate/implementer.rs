//! Hands a review's open points to whoever mends them.

use serde_json::json;

use super::run::Run;
use super::step;
use crate::config::Implementer;
use crate::error::Result;
use crate::git::ChangeSet;
use crate::job::Job;
use crate::llm::{Llm, render};
use crate::process::Delegate;

/// `None` when the caller is the implementer. The inner error completes "the implementer ...".
pub(super) fn mend(
    job: &Job,
    llm: &Llm,
    run: &Run,
    change: &ChangeSet,
) -> Result<Option<Result<(), String>>> {
    let config = &job.config.gate;
    let (Some(implementer), Some(review)) = (
        &config.implementer,
        step::verdicts(&run.history).next_back(),
    ) else {
        return Ok(None);
    };
    job.events.stage(format!(
        "Handing {} to the implementer",
        crate::text::count(review.open_points.len(), "open point")
    ));
    let fields = json!({
        "task_id": run.task_id(),
        "stage": review.stage,
        "loops": step::loops(&run.history, review.stage),
        "spec": run.task.task_spec,
        "open_points": review.open_points,
    });
    let brief = render(include_str!("prompts/implementer.md"), &fields) + "\n";
    let Implementer::Command(command) = implementer else {
        let listing = super::spec::split(change, &job.masker, usize::MAX).concat();
        let fields = json!({ "brief": brief, "messages": llm.commit_messages(change), "listing": crate::text::clip(&listing, 20_000) });
        return crate::fix::implement(
            job,
            llm,
            render(include_str!("prompts/builtin.md"), &fields),
        )
        .map(Some);
    };
    let delegate = Delegate {
        command,
        arguments: &[],
        dir: &job.repo.root,
        env: &job.env,
        input: &brief,
        timeout: config.implementer_timeout,
        cancel: &job.cancel,
    };
    Ok(Some(delegate.run()?.map(drop)))
}
