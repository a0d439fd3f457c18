//! Brings a pull request's inline comments in line with a review, so that a second run repeats nothing.

use std::collections::HashSet;

use super::publish::{MAX_BODY_BYTES, MAX_NEW_COMMENTS, put_summary};
use super::{Comment, Delivery, FileDiff, Forge, Inline, Publisher, Reply};
use crate::error::{Error, Result};
use crate::render::markdown;
use crate::render::markup::{code, fit, prose};
use crate::report::{Finding, ReviewReport};
use crate::rules::RuleId;
use crate::secrets::MASK;
use crate::text::count;

const FINDING_MARKER: &str = "<!-- regreen:finding ";

impl Publisher {
    pub fn post_review(&self, report: &ReviewReport) -> Result<Delivery> {
        self.deliver(&markdown::review(report), |forge, number| {
            let threads = forge.threads(number)?;
            let known = threads.iter().filter_map(|it| Some(marked(it)?.0));
            let mut inline: HashSet<&str> = known.collect();
            let added = self.comment_on_new(forge, number, report, &inline)?;
            inline.extend(added.iter().map(|it| &*it.fingerprint));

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

            let mended = Vec::from_iter(threads.iter().filter(|it| is_mended(it, report)));
            let resolved = self.resolve(forge, number, &mended);
            let added = count(added.len(), "new comment");
            self.events
                .note(format!("Posted on #{number}: {added}, {resolved} resolved"));
            Ok(())
        })
    }

    /// Returns the findings whose comments the forge took.
    fn comment_on_new<'r>(
        &self,
        forge: &dyn Forge,
        number: u64,
        report: &'r ReviewReport,
        known: &HashSet<&str>,
    ) -> Reply<Vec<&'r Finding>> {
        let mut fresh = Vec::from_iter(&report.findings);
        fresh.retain(|it| !known.contains(&*it.fingerprint));
        if fresh.is_empty() {
            return Ok(fresh);
        }
        let diff = forge.diff(number)?;
        let placed = fresh.into_iter().filter_map(|finding| {
            let source = FindingSource::of(finding, report);
            Some((finding, place(forge, finding, source, &diff)?))
        });
        let (findings, comments): (Vec<_>, Vec<_>) = placed.take(MAX_NEW_COMMENTS).unzip();
        if comments.is_empty() {
            return Ok(findings);
        }
        let head = self
            .pipeline
            .head
            .as_ref()
            .or(report.metadata.head_commit.as_ref());
        let taken = forge.comment(number, head.map(String::as_str), &comments)?;
        let outcomes = findings.into_iter().zip(taken);
        Ok(outcomes
            .filter_map(|(it, is_taken)| is_taken.then_some(it))
            .collect())
    }

    fn resolve(&self, forge: &dyn Forge, number: u64, mended: &[&Comment]) -> usize {
        if mended.is_empty() {
            return 0;
        }
        forge.resolve(number, mended).unwrap_or_else(|refusal| {
            self.events.warn(format!(
                "mended findings stay open: {}",
                Error::from(refusal)
            ));
            0
        })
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
    let first = finding.line?;
    let hunk = file.hunk_with(first);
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
        && about.shard.is_none()
        && !about.below_min_severity.iter().any(|it| it == fingerprint)
        && report
            .findings
            .iter()
            .all(|it| it.fingerprint != fingerprint)
}
