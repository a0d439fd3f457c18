//! Finds the pull request, and keeps one summary comment on it for each command.

use std::io::Write;
use std::sync::Arc;

use super::api::{Api, failure};
use super::github::GitHub;
use super::gitlab::GitLab;
use super::site::{ForgeSite, Kind};
use super::{Forge, Refusal, Reply};
use crate::cancel::Cancel;
use crate::ci::Pipeline;
use crate::environment::Env;
use crate::error::{Error, IoContext, Result};
use crate::events::Events;
use crate::git::Repo;
use crate::http::Client;
use crate::render::markup::fit;
use crate::secrets::Masker;

/// GitHub takes 65,536 characters in a comment, and 1 MiB in a step's summary.
pub(super) const MAX_BODY_BYTES: usize = 60_000;
const MAX_STEP_SUMMARY_BYTES: usize = 900_000;
/// More would bury the author, and meet the forge's limit on new content.
pub(super) const MAX_NEW_COMMENTS: usize = 40;

pub(crate) struct Publisher {
    pub(super) repo: Arc<Repo>,
    pub(super) env: Env,
    pub(super) masker: Masker,
    pub(super) events: Events,
    pub(super) site: ForgeSite,
    pub(super) pipeline: Pipeline,
    /// `None` in a CI job that was given no token.
    pub(super) forge: Option<Box<dyn Forge>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Delivery {
    Done,
    /// Nothing could be posted, and GitHub Actions would show annotations.
    Annotate,
}

impl Publisher {
    /// Call it before the job's work, so that a missing token is not found out afterwards. Sends nothing.
    pub fn open(
        repo: Arc<Repo>,
        env: &Env,
        events: &Events,
        cancel: &Cancel,
        masker: &Masker,
        number: Option<u64>,
    ) -> Result<Self> {
        let site = ForgeSite::find(
            env,
            repo.ask(&["config", "--get", "remote.origin.url"])
                .as_deref(),
        )?;
        let mut pipeline = Pipeline::detect(env);
        pipeline.number = number.or(pipeline.number);
        let forge = site.token(env).map(|token| -> Box<dyn Forge> {
            let api = Api::new(Client::new(env, events, cancel), &site, token);
            match site.kind {
                Kind::GitHub => Box::new(GitHub::new(api, &site.project, env)),
                Kind::GitLab => Box::new(GitLab::new(api, &site.project)),
            }
        });
        let publisher = Self {
            repo,
            env: env.clone(),
            masker: masker.clone(),
            events: events.clone(),
            site,
            pipeline,
            forge,
        };
        if publisher.forge.is_none() && !publisher.site.in_ci {
            return Err(publisher.no_token());
        }
        Ok(publisher)
    }

    pub(super) fn no_token(&self) -> Error {
        failure(
            "there is no token for the forge".into(),
            self.site.token_advice(),
        )
    }

    /// The request's own last commit, where CI has checked out a trial merge whose line numbers may differ.
    pub fn head_under_merge(&self) -> Option<String> {
        self.pipeline
            .head
            .clone()
            .filter(|head| self.repo.find_commit("HEAD^2").as_ref() == Some(head))
    }

    /// Keeps one comment for each `topic`, edited in place.
    pub fn post_summary(&self, topic: &str, markdown: &str) -> Result<Delivery> {
        self.deliver(markdown, |forge, number| {
            put_summary(forge, number, topic, markdown)?;
            self.events.note(format!("Posted the report on #{number}"));
            Ok(())
        })
    }

    /// In CI, having nowhere or no right to post is ordinary, as on a fork, and the report goes to the job's page.
    pub(super) fn deliver(
        &self,
        markdown: &str,
        post: impl FnOnce(&dyn Forge, u64) -> Reply<()>,
    ) -> Result<Delivery> {
        let forge = self
            .forge
            .as_deref()
            .ok_or_else(|| Refusal::ReadOnly(self.no_token()));
        let step_summary = self.env.path("GITHUB_STEP_SUMMARY");
        match forge.and_then(|forge| post(forge, self.number(forge)?)) {
            Ok(()) => Ok(Delivery::Done),
            Err(Refusal::ReadOnly(why)) if self.site.in_ci || step_summary.is_some() => {
                self.events.warn(format!("nothing was posted: {why}"));
                if let Some(path) = step_summary {
                    let file = std::fs::File::options()
                        .create(true)
                        .append(true)
                        .open(&path);
                    let text = fit(markdown, MAX_STEP_SUMMARY_BYTES);
                    file.and_then(|mut file| writeln!(file, "{text}"))
                        .when(|| format!("write {}", path.display()))?;
                }
                Ok(if self.site.kind == Kind::GitHub {
                    Delivery::Annotate
                } else {
                    Delivery::Done
                })
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub(super) fn branch(&self) -> Option<String> {
        self.pipeline
            .branch
            .clone()
            .or_else(|| self.repo.current_branch())
    }

    pub(super) fn number(&self, forge: &dyn Forge) -> Reply<u64> {
        let found = match (self.pipeline.number, self.branch()) {
            (None, Some(branch)) => forge
                .find_request(self.pipeline.fork.as_deref(), &branch)?
                .map(|(number, _)| number),
            (number, _) => number,
        };
        found.ok_or_else(|| {
            Refusal::ReadOnly(failure(
                "this branch has no open pull request".into(),
                "Open one, or name it with --pr N.",
            ))
        })
    }
}

pub(super) fn put_summary(
    forge: &dyn Forge,
    number: u64,
    topic: &str,
    markdown: &str,
) -> Reply<()> {
    let marker = format!("<!-- regreen:{topic} -->");
    let body = format!("{marker}\n{}", fit(markdown, MAX_BODY_BYTES));
    match forge
        .summaries(number)?
        .into_iter()
        .find(|comment| comment.body.starts_with(&marker))
    {
        Some(old) if old.body.trim() == body.trim() => Ok(()),
        old => forge.put_summary(number, old.as_ref().map(|old| &*old.id), &body),
    }
}
