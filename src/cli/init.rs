//! `regreen init`.

use serde_json::{Value, json};

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::error::Error;
use crate::init::{self, Setup, Workflow};
use crate::job::Job;
use crate::render::terminal::{DIM, GREEN, heading, inert, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also write these CI workflows [default with no name: review]
    #[arg(long, value_name = "NAME", num_args = 0.., value_delimiter = ',', default_missing_value = "review")]
    workflow: Vec<Workflow>,
    /// Where GitHub workflows get regreen's Action from
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "workflow")]
    action: Option<String>,
    /// Also add the stop hook to .claude/settings.json
    #[arg(long)]
    hook: bool,
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        init::set_up(
            Job::open(&invoked.options())?,
            &args.workflow,
            args.action.as_deref(),
            args.hook,
        )
    })
}

impl Report for Setup {
    fn render(&self, _: Format) -> String {
        let written = self
            .written
            .iter()
            .map(|name| format!("{} {}\n", paint(GREEN, "wrote"), inert(name)));
        let kept = self
            .kept
            .iter()
            .map(|name| format!("{} {}\n", paint(DIM, "kept "), inert(name)));
        let steps = self.next_steps.iter().map(|step| format!("  {step}\n"));
        written
            .chain(kept)
            .chain([crate::render::plan::planned(&self.plan), heading("Next")])
            .chain(steps)
            .collect()
    }

    fn failure(error: &Error) -> Value {
        json!(Self {
            errors: vec![error.to_string()],
            ..Self::default()
        })
    }
}
