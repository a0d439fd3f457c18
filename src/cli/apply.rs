//! `regreen apply` and `regreen undo`.

use schemars::JsonSchema;
use serde::Serialize;

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::fix::Landing;
use crate::git::ChangeSet;
use crate::job::Job;
use crate::render::terminal::{GREEN, diff, paint};
use crate::secrets::Masker;
use crate::store::StoredRun;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run, or the start of its id [default: the last one that found a patch]
    run_id: Option<String>,
    /// Apply this alternative instead, counted from 1
    #[arg(long, value_name = "N")]
    alternative: Option<usize>,
}

/// What was written to the working tree.
#[derive(Serialize, JsonSchema)]
pub(super) struct Written {
    /// The run that the patch came from.
    run_id: String,
    /// What happened.
    summary: String,
    /// What changed; empty if the tree was that way already.
    patch: String,
}

pub(super) fn apply(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let job = Job::open(&invoked.options())?;
        let done = Landing::lock(&job.repo, &job.state_dir, &job.masker, &job.events)?
            .apply(args.run_id.as_deref(), args.alternative.unwrap_or(0))?;
        Ok(written(
            &job.masker,
            done,
            [
                "Applied. `regreen undo` takes it back.",
                "That patch is applied already.",
            ],
        ))
    })
}

pub(super) fn undo(invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let job = Job::open(&invoked.options())?;
        let done = Landing::lock(&job.repo, &job.state_dir, &job.masker, &job.events)?.undo()?;
        let summary = if done.0.report.commit.is_some() {
            "Undone in the working tree; its commit stays."
        } else {
            "Undone."
        };
        Ok(written(
            &job.masker,
            done,
            [summary, "That fix had been taken back already."],
        ))
    })
}

fn written(
    masker: &Masker,
    (run, change): (StoredRun, ChangeSet),
    [done, nothing_to_do]: [&str; 2],
) -> Written {
    let summary = if change.files.is_empty() {
        nothing_to_do
    } else {
        done
    };
    Written {
        run_id: run.report.run_id,
        summary: summary.into(),
        patch: masker.mask(&change.to_patch()).into_owned(),
    }
}

impl Report for Written {
    fn render(&self, _: Format) -> String {
        format!("{}{}\n", diff(&self.patch), paint(GREEN, &self.summary))
    }
}
