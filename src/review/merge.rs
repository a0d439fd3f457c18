//! Joins the reports of a review that ran in shards.

use super::omission::Omission;
use super::{identity, summary};
use crate::error::{Error, Result};
use crate::report::{ReviewReport, Usage};

/// What one run would have reported. The caller has checked that every shard is there once, in order.
pub(crate) fn merge(shards: Vec<ReviewReport>) -> Result<ReviewReport> {
    let mut merged = shards.first().cloned().unwrap_or_default();
    let unlike = |what: &str| {
        Error::input(
            format!("the shards differ in {what}"),
            "Run every shard on the same commit, with the same flags.",
        )
    };
    let paths = |report: &ReviewReport| {
        report
            .files
            .iter()
            .map(|file| file.path.clone())
            .collect::<Vec<_>>()
    };
    for shard in shards.into_iter().skip(1) {
        let (about, other) = (&mut merged.metadata, &shard.metadata);
        if (&about.base_commit, &about.head_commit) != (&other.base_commit, &other.head_commit) {
            return Err(unlike("their commits"));
        }
        about.duration_ms = about.duration_ms.max(other.duration_ms);
        about.dismissed += other.dismissed;
        about
            .below_min_severity
            .extend(other.below_min_severity.iter().cloned());
        about.discarded += other.discarded;
        about.stopped_by = about.stopped_by.take().or(other.stopped_by.clone());
        if about.model.is_some() != other.model.is_some() || paths(&merged) != paths(&shard) {
            return Err(unlike("their files or their model"));
        }
        for (known, file) in merged.files.iter_mut().zip(shard.files) {
            if Omission::of(&file) != Some(Omission::OtherShard) {
                *known = file;
            }
        }
        merged.findings.extend(shard.findings);
        merged.output = [merged.output, shard.output].join("\n").trim().into();
        merged.errors.extend(shard.errors);
        merged.usage = [merged.usage, shard.usage]
            .into_iter()
            .flatten()
            .reduce(sum);
    }
    if let Some(file) = merged
        .files
        .iter()
        .find(|file| Omission::of(file) == Some(Omission::OtherShard))
    {
        return Err(unlike(&format!(
            "how they split the change, and none reviewed {}",
            file.path
        )));
    }
    merged.errors.dedup();
    merged.metadata.shard = None;
    identity::fold(&mut merged.findings);
    summary::conclude(&mut merged);
    Ok(merged)
}

fn sum(one: Usage, other: Usage) -> Usage {
    Usage {
        input_tokens: one.input_tokens + other.input_tokens,
        output_tokens: one.output_tokens + other.output_tokens,
        total_tokens: one.total_tokens + other.total_tokens,
        total_cost: one
            .total_cost
            .zip(other.total_cost)
            .map(|(one, other)| one + other),
        duration_ms: one.duration_ms + other.duration_ms,
    }
}
