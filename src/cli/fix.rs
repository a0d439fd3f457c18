//! `regreen fix`.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags, one_of};
use super::output::{Exit, Invoked, Report};
use crate::config::units::parse_duration;
use crate::error::Error;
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
    #[arg(long)]
    dry_run: bool,
    /// Commit the fix alone, on the current branch
    #[arg(long, conflicts_with = "shard")]
    commit: bool,
    /// Try only this part of search's candidates and apply nothing; `regreen merge` joins the reports
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Push the fix to a new branch and open a pull request with the evidence
    #[arg(long, conflicts_with_all = ["shard", "dry_run"])]
    open_pr: bool,
    #[command(flatten)]
    post: super::post::PostFlags,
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
                format!("{} is a file, and PATH is the project's folder", file.display()),
                "Leave it out: regreen finds the faulty file. To run one test file alone, pass it to --select.",
            ));
        }
        args.tests.apply(&mut options.settings);
        args.model.apply(&mut options.settings);
        options.settings.base = args.base;
        options.settings.budget = args.budget;
        options.settings.max_iterations = args.max_iterations;
        let request =
            FixRequest { engine: args.engine, dry_run: args.dry_run, commit: args.commit, shard: args.shard };
        args.post.outbox(invoked, &options, args.open_pr)?.fix(crate::fix(&options, &request)?)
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
