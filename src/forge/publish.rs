//! Brings a pull request's comments in line with a report, so that a second run repeats nothing.

use std::collections::HashSet;
use std::io::Write;
use std::sync::Arc;

use super::api::{Api, failure};
use super::github::GitHub;
use super::gitlab::GitLab;
use super::site::{ForgeSite, Kind};
use super::{Comment, FileDiff, Forge, Inline, Refusal, Reply};
use crate::cancel::Cancel;
use crate::ci::Pipeline;
use crate::environment::Env;
use crate::error::{Error, IoContext, Result};
use crate::events::Events;
use crate::git::{Repo, rows};
use crate::http::Client;
use crate::render::markdown;
use crate::render::markup::{code, fit, prose};
use crate::report::{Finding, ReviewReport};
use crate::rules::RuleId;
use crate::secrets::{MASK, Masker};
use crate::text::count;

/// GitHub takes 65,536 characters in a comment, and 1 MiB in a step's summary.
pub(super) const MAX_BODY_BYTES: usize = 60_000;
const MAX_STEP_SUMMARY_BYTES: usize = 900_000;
/// More would bury the author, and meet the forge's limit on new content.
const MAX_NEW_COMMENTS: usize = 40;
const FINDING_MARKER: &str = "<!-- regreen:finding ";

pub(crate) struct Publisher {
    pub(super) repo: Arc<Repo>,
    pub(super) env: Env,
    pub(super) masker: Masker,
    events: Events,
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

    pub fn post_review(&self, report: &ReviewReport) -> Result<Delivery> {
        self.deliver(&markdown::review(report), |forge, number| {
            let threads = forge.threads(number)?;
            let mut inline: HashSet<&str> = threads
                .iter()
                .filter_map(|it| Some(marked(it)?.0))
                .collect();
            let fresh: Vec<&Finding> = report
                .findings
                .iter()
                .filter(|it| !inline.contains(&*it.fingerprint))
                .collect();
            let diff = if fresh.is_empty() {
                Vec::new()
            } else {
                forge.diff(number)?
            };
            let placed = fresh.into_iter().filter_map(|finding| {
                Some((
                    finding,
                    place(forge, finding, FindingSource::of(finding, report), &diff)?,
                ))
            });
            let (findings, comments): (Vec<_>, Vec<_>) = placed.take(MAX_NEW_COMMENTS).unzip();
            let head = self
                .pipeline
                .head
                .as_deref()
                .or(report.metadata.head_commit.as_deref());
            let taken = if comments.is_empty() {
                Vec::new()
            } else {
                forge.comment(number, head, &comments)?
            };
            inline.extend(
                findings
                    .iter()
                    .zip(&taken)
                    .filter(|(_, taken)| **taken)
                    .map(|(it, _)| &*it.fingerprint),
            );
            let entry = |it: &Finding| match inline.contains(&*it.fingerprint) {
                true => format!(
                    "- {}: {}\n",
                    code(&it.place()),
                    prose(it.message.lines().next().unwrap_or_default())
                ),
                false => markdown::entry(it),
            };
            put_summary(
                forge,
                number,
                "review",
                &markdown::review_with(report, entry),
            )?;
            let mended: Vec<&Comment> = threads
                .iter()
                .filter(|thread| is_mended(thread, report))
                .collect();
            let resolved = if mended.is_empty() {
                Ok(0)
            } else {
                forge.resolve(number, &mended)
            };
            let resolved = resolved.unwrap_or_else(|refusal| {
                self.events.warn(format!(
                    "mended findings stay open: {}",
                    Error::from(refusal)
                ));
                0
            });
            let added = count(taken.iter().filter(|taken| **taken).count(), "new comment");
            self.events
                .note(format!("Posted on #{number}: {added}, {resolved} resolved"));
            Ok(())
        })
    }

    /// In CI, having nowhere or no right to post is ordinary, as on a fork, and the report goes to the job's page.
    fn deliver(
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

    fn number(&self, forge: &dyn Forge) -> Reply<u64> {
        let found = match (self.pipeline.number, self.branch()) {
            (None, Some(branch)) => forge.find_request(&branch)?.map(|(number, _)| number),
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

fn put_summary(forge: &dyn Forge, number: u64, topic: &str, markdown: &str) -> Reply<()> {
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

/// The finding as a comment, if the forge's diff shows the very code that was reviewed at its line.
fn place<'a>(
    forge: &dyn Forge,
    finding: &Finding,
    source: FindingSource,
    diff: &'a [FileDiff],
) -> Option<Inline<'a>> {
    let file = diff.iter().find(|file| file.path == finding.file)?;
    let (first, rows) = (finding.line?, rows(&file.patch));
    let hunk = rows
        .split(|row| row.old.is_none() && row.new.is_none())
        .find(|hunk| hunk.iter().any(|row| row.new == Some(first)))?;
    let row = |line| hunk.iter().find(|row| row.new == Some(line));
    let reviewed = finding
        .snippet
        .as_ref()
        .and_then(|it| it.text.lines().nth(first.checked_sub(it.start_line)?));
    let comparable =
        reviewed.filter(|line| !line.contains(MASK) && line.len() < 400 && line.is_ascii());
    if comparable.is_some_and(|line| {
        row(first).is_some_and(|row| row.text.trim_start_matches('\u{feff}').trim() != line.trim())
    }) {
        return None;
    }
    let whole = finding
        .end_line
        .filter(|last| *last >= first && row(*last).is_some());
    let last = whole.unwrap_or(first);
    // A click replaces exactly the anchored lines, so a narrowed anchor gets a plain block.
    let tag = whole
        .map(|last| forge.suggestion_tag(last - first + 1))
        .unwrap_or_default();
    let body = format!(
        "{FINDING_MARKER}{} {} -->\n{}",
        plain(&finding.fingerprint),
        source.name(),
        markdown::finding(finding, &tag)
    );
    Some(Inline {
        file,
        first,
        last,
        old_line: row(last)?.old,
        body: fit(&body, MAX_BODY_BYTES),
    })
}

fn plain(fingerprint: &str) -> String {
    fingerprint.replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

/// Which part of a review makes a finding.
#[derive(Clone, Copy)]
enum FindingSource {
    Model,
    Proof,
    Coverage,
    Import,
    Check,
}

impl FindingSource {
    fn of(finding: &Finding, report: &ReviewReport) -> Self {
        match finding.rule_id() {
            Some(RuleId::Model) => Self::Model,
            Some(RuleId::BrokenTest | RuleId::CheckFailed) => Self::Proof,
            Some(RuleId::UntestedLine | RuleId::UnpinnedLine) => Self::Coverage,
            _ if report.metadata.imported_rules.contains(&finding.rule) => Self::Import,
            _ => Self::Check,
        }
    }

    /// Its word in a comment's marker.
    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Proof => "prove",
            Self::Coverage => "coverage",
            Self::Import => "import",
            Self::Check => "check",
        }
    }

    fn named(name: &str) -> Self {
        let optional = [Self::Model, Self::Proof, Self::Coverage, Self::Import];
        optional
            .into_iter()
            .find(|source| source.name() == name)
            .unwrap_or(Self::Check)
    }
}

/// The fingerprint and the source in a comment's marker.
fn marked(comment: &Comment) -> Option<(&str, &str)> {
    let mut words = comment.body.strip_prefix(FINDING_MARKER)?.split(' ');
    words.next().zip(words.next())
}

/// A finding's absence means something only if this run would have found it.
fn is_mended(thread: &Comment, report: &ReviewReport) -> bool {
    let Some((fingerprint, source)) = marked(thread) else {
        return false;
    };
    let about = &report.metadata;
    let looked = match FindingSource::named(source) {
        FindingSource::Model => about.model.is_some(),
        FindingSource::Proof => about.proof.is_some(),
        FindingSource::Coverage => {
            about.proof.is_some() && !report.findings.iter().any(|it| it.is(RuleId::BrokenTest))
        }
        FindingSource::Import => about.imported_logs > 0,
        FindingSource::Check => true,
    };
    let skipped = report
        .files
        .iter()
        .any(|file| Some(&file.path) == thread.path.as_ref() && !file.reviewed);
    looked
        && !skipped
        && report.success
        && report.metadata.shard.is_none()
        && report
            .findings
            .iter()
            .all(|it| it.fingerprint != fingerprint)
}
