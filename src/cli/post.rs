//! The flags that send a report to a pull request, and what they do for each kind of report.

use super::output::Invoked;
use crate::config::Options;
use crate::error::{ErrorKind, Result};
use crate::forge::{Delivery, Publisher, Target};
use crate::job::Job;
use crate::render;
use crate::report::{FixReport, FixStatus, GateReport, ReviewReport};

#[derive(clap::Args)]
#[command(next_help_heading = "Pull requests")]
pub(super) struct PostFlags {
    /// Post the report on the pull request, on GitHub or GitLab
    #[arg(long)]
    post: bool,
    /// The pull request's number [default: from CI's environment, else this branch's]
    #[arg(long, value_name = "N", requires = "post")]
    pr: Option<u64>,
}

/// A failure to post is added to the report's errors, so that the report itself is not lost.
pub(super) struct Outbox<'a> {
    invoked: &'a Invoked,
    publisher: Option<Publisher>,
    posts: bool,
    target: Option<Target>,
}

impl PostFlags {
    /// Fails at once if there is no forge or no token.
    pub fn outbox<'a>(
        &self,
        invoked: &'a Invoked,
        options: &Options,
        open_pr: bool,
    ) -> Result<Outbox<'a>> {
        let publisher = (self.post || open_pr)
            .then(|| {
                let job = Job::open(options)?;
                Publisher::open(
                    job.repo,
                    &job.env,
                    &job.events,
                    &job.cancel,
                    &job.masker,
                    self.pr,
                )
            })
            .transpose()?;
        let target = publisher
            .as_ref()
            .filter(|_| open_pr)
            .map(Publisher::target)
            .transpose()?;
        Ok(Outbox {
            invoked,
            publisher,
            posts: self.post,
            target,
        })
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

    pub fn gate(&self, mut report: GateReport) -> Result<GateReport> {
        let delivery = self
            .poster()
            .map(|it| it.post_summary("gate", &render::gate_markdown::markdown(&report)));
        keep(delivery.transpose(), &mut report.errors)?;
        Ok(report)
    }

    pub fn fix(&self, mut report: FixReport) -> Result<FixReport> {
        let proposal = self
            .publisher
            .as_ref()
            .zip(self.target.as_ref())
            .filter(|_| report.status == FixStatus::Fixed);
        let address = proposal
            .map(|(publisher, target)| publisher.propose(target, &report))
            .transpose();
        report.pull_request = keep(address, &mut report.errors)?;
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

fn keep<T>(outcome: Result<Option<T>>, errors: &mut Vec<String>) -> Result<Option<T>> {
    outcome.or_else(|error| {
        if error.kind() == ErrorKind::Interrupted {
            return Err(error);
        }
        errors.push(error.to_string());
        Ok(None)
    })
}
