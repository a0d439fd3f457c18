//! The flags that send a report to a pull request, and what they do for each kind of report.

use super::output::Invoked;
use crate::config::Options;
use crate::error::{ErrorKind, Result};
use crate::forge::{Delivery, Publisher, Target, WAIVER_LABEL};
use crate::job::Job;
use crate::judge::Waiver;
use crate::render;
use crate::report::{FixReport, FixStatus, GateReport, ReviewReport, Verdict};

#[derive(clap::Args)]
#[command(next_help_heading = "Pull requests")]
pub(super) struct PostFlags {
    /// Post the report on the pull request, on GitHub or GitLab
    #[arg(long)]
    post: bool,
    /// The pull request's number [default: from CI's environment, else this branch's]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Pull requests")]
pub(super) struct PushFlags {
    /// Add the fix to this branch's pull request, as a commit or else as suggestions, and post the report
    #[arg(long, conflicts_with = "open_pr")]
    pub push: bool,
    /// Push the fix to a new branch and open a pull request with the evidence
    #[arg(long)]
    open_pr: bool,
}

/// A failure to post is added to the report's errors, so that the report itself is not lost.
pub(super) struct Outbox<'a> {
    invoked: &'a Invoked,
    publisher: Option<Publisher>,
    posts: bool,
    route: Option<Route>,
}

/// How a fix reaches the forge.
enum Route {
    Push(Target),
    NewRequest(Target),
}

impl PushFlags {
    pub fn is_any_set(&self) -> bool {
        self.push || self.open_pr
    }
}

impl PostFlags {
    /// Fails at once if there is no forge or no token.
    pub fn outbox<'a>(&self, invoked: &'a Invoked, options: &Options) -> Result<Outbox<'a>> {
        Ok(Outbox {
            invoked,
            publisher: self.post.then(|| self.publisher(options)).transpose()?,
            posts: self.post,
            route: None,
        })
    }

    /// Also fails at once if `target` finds nothing that a fix could be pushed to.
    pub fn outbox_for_a_fix<'a>(
        &self,
        invoked: &'a Invoked,
        options: &Options,
        flags: &PushFlags,
        target: fn(&Publisher) -> Result<Target>,
    ) -> Result<Outbox<'a>> {
        if !flags.is_any_set() {
            return self.outbox(invoked, options);
        }
        let publisher = self.publisher(options)?;
        let route = match flags.push {
            true => Route::Push(target(&publisher)?),
            false => Route::NewRequest(target(&publisher)?),
        };
        Ok(Outbox {
            invoked,
            publisher: Some(publisher),
            posts: self.post || flags.push,
            route: Some(route),
        })
    }

    pub fn publisher(&self, options: &Options) -> Result<Publisher> {
        let job = Job::open(options)?;
        Publisher::open(
            job.repo,
            &job.env,
            &job.events,
            &job.cancel,
            &job.masker,
            self.pr,
        )
    }
}

impl Outbox<'_> {
    pub fn head_under_merge(&self) -> Option<String> {
        self.publisher.as_ref()?.head_under_merge()
    }

    pub fn review(&self, mut report: ReviewReport) -> Result<ReviewReport> {
        let delivery = self
            .poster()
            .map(|publisher| publisher.post_review(&report))
            .transpose();
        if keep(delivery, &mut report.errors)? == Some(Delivery::Annotate) {
            self.invoked
                .annotate(render::github::annotations(&(&report).into()));
        }
        Ok(report)
    }

    pub fn verdict(&self, mut verdict: Verdict) -> Result<Verdict> {
        let Some(publisher) = self.poster() else {
            return Ok(verdict);
        };
        let markdown = render::markdown::verdict(&verdict) + &how_to_waive(&verdict);
        let delivery = publisher.post_summary("verify", &markdown).map(Some);
        if keep(delivery, &mut verdict.errors)? == Some(Delivery::Annotate) {
            self.invoked
                .annotate(render::github::annotations(&(&verdict).into()));
        }
        Ok(verdict)
    }

    pub fn gate(&self, mut report: GateReport) -> Result<GateReport> {
        let delivery = self
            .poster()
            .map(|it| it.post_summary("gate", &render::gate_markdown::markdown(&report)));
        keep(delivery.transpose(), &mut report.errors)?;
        Ok(report)
    }

    pub fn fix(&self, mut report: FixReport) -> Result<FixReport> {
        match self.publisher.as_ref().zip(self.route.as_ref()) {
            Some((publisher, Route::Push(target))) => {
                let commit = publisher.push_or_suggest(target, &report);
                report.commit = keep(commit, &mut report.errors)?;
            }
            Some((publisher, Route::NewRequest(target))) if report.status == FixStatus::Fixed => {
                let address = publisher.propose(target, &report).map(Some);
                report.pull_request = keep(address, &mut report.errors)?;
            }
            Some((_, Route::NewRequest(_))) | None => {}
        }
        let delivery = self
            .poster()
            .map(|it| it.post_summary("fix", &render::fix_markdown::fix(&report)));
        keep(delivery.transpose(), &mut report.errors)?;
        Ok(report)
    }

    fn poster(&self) -> Option<&Publisher> {
        self.publisher.as_ref().filter(|_| self.posts)
    }
}

fn how_to_waive(verdict: &Verdict) -> String {
    let mut rules = verdict.violations.iter().map(|it| &it.rule);
    let Some(rule) = rules.find(|it| Waiver::parse(it).is_ok()) else {
        return String::new();
    };
    format!(
        "\nIf this is meant, a maintainer other than the author can add the label {}, where `--waive-labels` is in use.\n",
        render::markup::code(&format!("{WAIVER_LABEL}{rule}"))
    )
}

fn keep<T>(outcome: Result<Option<T>>, errors: &mut Vec<String>) -> Result<Option<T>> {
    outcome.or_else(|error| {
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        errors.push(error.to_string());
        Ok(None)
    })
}
