//! `regreen review`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags, one_of};
use super::output::{Exit, Invoked, Lead, Report};
use super::post::PostFlags;
use crate::config::FailOn;
use crate::error::Error;
use crate::render::{self, review::Grouping};
use crate::report::{ReviewReport, Severity, Shard};
use crate::review::ReviewRequest;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The branch or commit to review [default: the working tree, untracked files included]
    branch: Option<String>,
    /// Where the change started [default: main, the remote's default branch, or master]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review only these files and folders
    #[arg(long, value_name = "PATH", num_args = 1..)]
    files: Vec<PathBuf>,
    /// Review what is staged for the next commit
    #[arg(long, conflicts_with = "branch")]
    staged: bool,
    /// Exit 1 on a finding of this severity or graver [default: critical]
    #[arg(long, value_name = "SEVERITY", value_parser = one_of::<FailOn>(&["critical", "major", "minor", "suggestion", "never"]))]
    fail_on: Option<FailOn>,
    /// Leave out findings below this severity
    #[arg(long, value_name = "SEVERITY", value_parser = one_of::<Severity>(&["critical", "major", "minor", "suggestion"]))]
    min_severity: Option<Severity>,
    /// Run the tests: report broken tests and untested lines, and reproduce the model's claims
    #[arg(long)]
    prove: bool,
    /// How long --prove mutates new lines [default: 60s]
    #[arg(long, value_parser = crate::config::units::parse_duration, value_name = "TIME", requires = "prove")]
    budget: Option<std::time::Duration>,
    /// Add a linter's results on the changed lines; may be repeated
    #[arg(long, value_name = "SARIF")]
    import: Vec<PathBuf>,
    /// Ask the model again, even about files that it has seen
    #[arg(long)]
    no_cache: bool,
    /// Do only part K of N; `regreen merge` joins the JSON reports
    #[arg(long, value_name = "K/N", conflicts_with = "post")]
    shard: Option<Shard>,
    /// How the terminal report is ordered
    #[arg(long, value_name = "KEY", default_value = "severity", value_parser = one_of::<Grouping>(&["severity", "file"]))]
    group_by: Grouping,
    #[command(flatten)]
    post: PostFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    tests: TestFlags,
}

#[derive(serde::Serialize)]
#[serde(transparent)]
pub(super) struct Shown {
    pub report: ReviewReport,
    #[serde(skip)]
    pub grouping: Grouping,
}

pub(super) fn run(args: Args, invoked: &Invoked) -> Exit {
    let mut options = invoked.options();
    args.tests.apply(&mut options.settings);
    args.model.apply(&mut options.settings);
    let settings = &mut options.settings;
    (settings.base, settings.fail_on, settings.min_severity) =
        (args.base, args.fail_on, args.min_severity);
    settings.budget = args.budget;
    let mut request = ReviewRequest {
        branch: args.branch,
        staged: args.staged,
        files: args.files,
        prove: args.prove,
        import: args.import.iter().map(|log| invoked.path(log)).collect(),
        no_cache: args.no_cache,
        shard: args.shard,
        with_diff: invoked.format() == Format::Html
            || args.shard.is_some_and(|shard| shard.owns(0)),
    };
    invoked.report(|| {
        let outbox = args.post.outbox(invoked, &options)?;
        request.branch = request
            .branch
            .take()
            .or_else(|| outbox.head_under_merge().filter(|_| !request.staged));
        Ok(Shown {
            report: outbox.review(crate::review(&options, &request)?)?,
            grouping: args.group_by,
        })
    })
}

impl Report for Shown {
    const FORMATS: &[Format] = &[
        Format::Text,
        Format::Markdown,
        Format::Html,
        Format::Sarif,
        Format::Github,
        Format::Gitlab,
    ];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => render::markdown::review(&self.report),
            Format::Html => render::html::review(&self.report),
            Format::Sarif => render::sarif::log(&(&self.report).into()),
            Format::Github => render::github::annotations(&(&self.report).into()),
            Format::Gitlab => render::gitlab::code_quality(&(&self.report).into()),
            _ => render::review::text(&self.report, self.grouping),
        }
    }

    fn exit(&self) -> Exit {
        match &self.report {
            report if !report.errors.is_empty() => Exit::Failed,
            report if report.truncated => Exit::NoVerdict,
            report if report.has_blocking() => Exit::Negative,
            _ => Exit::Good,
        }
    }

    fn lead(&self) -> Option<Lead> {
        let next = match self.exit() {
            Exit::Good if self.report.findings.is_empty() => "Nothing blocks this change.",
            Exit::Good => "Nothing blocks this change. Weigh each of the `findings`.",
            Exit::Negative => "Mend the `findings`, the gravest first, and review again.",
            _ => "This is no pass. Mend what `errors` names, and review again.",
        };
        Some(Lead {
            outcome: self.report.summary.clone(),
            next: next.into(),
        })
    }

    fn errors(&self) -> &[String] {
        &self.report.errors
    }

    fn failure(error: &Error) -> Value {
        let summary = format!("The review could not be done: {}", error.cause());
        json!(ReviewReport {
            summary,
            errors: vec![error.to_string()],
            ..ReviewReport::default()
        })
    }
}
