//! `regreen gate`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags};
use super::output::{Exit, Invoked, Lead, Report};
use crate::config::units::parse_duration;
use crate::error::Error;
use crate::gate::{GateRequest, MAX_INPUT_BYTES, Task};
use crate::render;
use crate::report::{GateReport, GateStatus, StageStatus};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("task").args(["input", "spec", "resume"]).required(true).multiple(true))]
pub(super) struct Args {
    /// The task as JSON, {task_spec, changed_files, git_shas, task_id}; - reads standard input
    #[arg(long, value_name = "FILE", conflicts_with = "spec")]
    input: Option<PathBuf>,
    /// The spec alone, as text; - reads standard input
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// Your own name for the task
    #[arg(long, value_name = "ID")]
    task_id: Option<String>,
    /// Where the change starts if the task names no commit [default: main]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Who mends what the reviews find: a shell command, builtin or none [default: none]
    #[arg(long, value_name = "CMD")]
    implementer: Option<String>,
    /// Time for one run of the implementer's command [default: 30m]
    #[arg(long, value_parser = parse_duration, value_name = "TIME", visible_alias = "implementer-timeout")]
    agent_timeout: Option<std::time::Duration>,
    /// Go on with an earlier run, keeping its count of reviews and its history
    #[arg(long, value_name = "RUN_ID")]
    resume: Option<String>,
    #[command(flatten)]
    post: super::post::PostFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    tests: TestFlags,
}

pub(super) fn run(args: Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut task = match (&args.input, &args.spec) {
            (Some(file), _) => Some(Task::from_json(&invoked.read(file, MAX_INPUT_BYTES)?)?),
            (_, Some(file)) => Some(Task::from_spec(&invoked.read(file, MAX_INPUT_BYTES)?)?),
            _ => None,
        };
        if let (Some(task), Some(id)) = (&mut task, args.task_id) {
            task.task_id = Some(id);
        }
        let mut options = invoked.options();
        args.model.apply(&mut options.settings);
        args.tests.apply(&mut options.settings);
        options.settings.base = args.base;
        options.settings.implementer = args.implementer;
        options.settings.agent_timeout = args.agent_timeout;
        let outbox = args.post.outbox(invoked, &options)?;
        let mut report = crate::gate(
            &options,
            &GateRequest {
                task,
                resume: args.resume,
            },
        )?;
        if invoked.format() == Format::Html {
            report.diff = super::shown_diff::since(&options, report.base.as_deref());
        }
        outbox.gate(report)
    })
}

impl Report for GateReport {
    const FORMATS: &[Format] = &[Format::Text, Format::Markdown, Format::Html];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => render::gate_markdown::markdown(self),
            Format::Html => render::html::gate(self),
            _ => render::gate::text(self),
        }
    }

    fn exit(&self) -> Exit {
        match self.overall_status {
            _ if !self.errors.is_empty() => Exit::Failed,
            GateStatus::Pass => Exit::Good,
            _ if self.is_blocked() => Exit::NoVerdict,
            _ => Exit::Negative,
        }
    }

    fn lead(&self) -> Option<Lead> {
        let (outcome, next) = match self.exit() {
            Exit::Good => ("Passed", "The task meets its spec and has passed review."),
            Exit::Negative => (
                "Failed",
                "Mend the `open_points` of the last entry in `history`, and call `gate` again.",
            ),
            _ => (
                "No verdict",
                "This is no pass. Tell the user what `escalation` or `errors` says.",
            ),
        };
        Some(Lead {
            outcome: outcome.into(),
            next: next.into(),
        })
    }

    fn errors(&self) -> &[String] {
        &self.errors
    }

    fn failure(error: &Error) -> Value {
        let mut report = Self {
            team: Self::TEAM.into(),
            errors: vec![error.to_string()],
            ..Self::default()
        };
        report.sub_agents.spec_reviewer.status = StageStatus::Blocked;
        json!(report)
    }
}
