//! `regreen fix`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags, one_of};
use super::output::{Exit, Invoked, Lead, Report};
use super::post::{PostFlags, PushFlags};
use crate::config::units::parse_duration;
use crate::error::Error;
use crate::forge::Publisher;
use crate::report::{FixReport, FixStatus, Shard};
use crate::{EngineChoice, FixRequest, render};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The project's folder [default: here]
    path: Option<PathBuf>,
    /// search: all that needs no model; auto: that, then the agent if there is a model; none: the diagnosis alone
    #[arg(long, default_value = "auto", env = "REGREEN_ENGINE", value_parser = one_of::<EngineChoice>(&["auto", "search", "agent", "none"]))]
    engine: EngineChoice,
    /// The revision that the change started from [default: the main branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Time for search, after the diagnosis [default: 30s, or 10s when an agent can take over]
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    budget: Option<Duration>,
    /// Patches that the agent may send to the judge [default: 6]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
    /// Give the same status and exit code, and change nothing
    #[arg(long, conflicts_with_all = ["push", "open_pr"])]
    dry_run: bool,
    /// Commit the fix alone, on the current branch
    #[arg(long, conflicts_with_all = ["shard", "push"])]
    commit: bool,
    /// Try only this part of search's candidates and apply nothing; `regreen merge` joins the reports
    #[arg(long, value_name = "K/N", conflicts_with_all = ["push", "open_pr"])]
    shard: Option<Shard>,
    #[command(flatten)]
    push: PushFlags,
    #[command(flatten)]
    post: PostFlags,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn run(args: Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut options = invoked.options();
        if let Some(path) = &args.path {
            options.dir = invoked.path(path);
        }
        if let Some(file) = args.path.filter(|_| options.dir.is_file()) {
            return Err(Error::input(
                format!(
                    "{} is a file, and PATH is the project's folder",
                    file.display()
                ),
                "Leave it out: regreen finds the faulty file. \
                 To run one test file alone, pass it to --select.",
            ));
        }
        args.tests.apply(&mut options.settings);
        args.model.apply(&mut options.settings);
        options.settings.base = args.base;
        options.settings.budget = args.budget;
        options.settings.max_iterations = args.max_iterations;
        let request = FixRequest {
            engine: args.engine,
            // The pushed commit reaches this tree with the next pull.
            dry_run: args.dry_run || args.push.push,
            commit: args.commit,
            shard: args.shard,
        };
        let outbox =
            args.post
                .outbox_for_a_fix(invoked, &options, &args.push, Publisher::target)?;
        outbox.fix(crate::fix(&options, &request)?)
    })
}

impl Report for FixReport {
    const FORMATS: &[Format] = &[Format::Text, Format::Markdown, Format::Html];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => render::fix_markdown::fix(self),
            Format::Html => render::html::fix(self),
            _ => render::fix::text(self),
        }
    }

    fn exit(&self) -> Exit {
        match self.status {
            _ if !self.errors.is_empty() => Exit::Failed,
            FixStatus::AlreadyGreen | FixStatus::Fixed => Exit::Good,
            FixStatus::Suggested
            | FixStatus::Outdated
            | FixStatus::Incomplete
            | FixStatus::NotFixed => Exit::Negative,
            FixStatus::Flaky => Exit::NoVerdict,
            FixStatus::Error => Exit::Failed,
        }
    }

    fn lead(&self) -> Option<Lead> {
        let usual = match self.status {
            FixStatus::AlreadyGreen => "Nothing needs mending.",
            FixStatus::Fixed if self.applied => "Read `patch`, which is now in the working tree.",
            FixStatus::Fixed => "Call `fix` without `dry_run` to apply `patch`.",
            FixStatus::Suggested => {
                "Nothing was applied. Weigh `patch` against `doubts` and `alternatives`."
            }
            FixStatus::Outdated => {
                "Nothing was applied. If the change was meant, update the tests."
            }
            FixStatus::Incomplete | FixStatus::NotFixed => {
                "Start from `suspects`, and then call `verify`."
            }
            FixStatus::Flaky => "This is no pass. Tell the user of the `flaky_tests`.",
            FixStatus::Error => "This is no pass. Mend what `errors` names, and call `fix` again.",
        };
        Some(Lead {
            outcome: format!("{}: {}", render::fix::title(self.status), self.summary),
            next: self.next_step.clone().unwrap_or_else(|| usual.into()),
        })
    }

    fn errors(&self) -> &[String] {
        &self.errors
    }

    fn failure(error: &Error) -> Value {
        json!(Self {
            summary: format!("Could not finish: {}.", error.cause()),
            errors: vec![error.to_string()],
            ..Self::default()
        })
    }
}
