//! Joins the reports of a search that ran in shards.

use super::search::{CLEAR_MARGIN, REVERSAL};
use crate::error::{Error, Result};
use crate::report::{FixReport, FixStatus};

/// What one run would have reported. The caller has checked that every shard is there once.
/// Shards cannot compare how their patches behave, so any other patch that is nearly as likely is a rival.
pub(crate) fn merge(mut shards: Vec<FixReport>) -> Result<FixReport> {
    if shards
        .windows(2)
        .any(|pair| pair[0].head_commit != pair[1].head_commit)
    {
        return Err(Error::input(
            "the shards differ in their commits",
            "Run every shard on the same commit.",
        ));
    }
    let rank = |report: &FixReport| match report.status {
        FixStatus::Error => 6,
        FixStatus::Outdated => 5,
        FixStatus::Fixed | FixStatus::Suggested => 4,
        FixStatus::Incomplete => 3,
        FixStatus::NotFixed => 2,
        FixStatus::Flaky => 1,
        FixStatus::AlreadyGreen => 0,
    };
    let likelihood = |report: &FixReport| report.likelihoods.first().copied().unwrap_or_default();
    // A shard that found nothing offers to take the culprit back. As in one run, only a trusted edit beats that.
    let of_edit = |report: &FixReport| {
        report
            .likelihoods
            .iter()
            .copied()
            .find(|it| *it < REVERSAL)
            .unwrap_or_default()
    };
    let best = shards.iter().map(of_edit).fold(0.0, f64::max);
    let key = |report: &FixReport| {
        (
            rank(report),
            report.status == FixStatus::Fixed && of_edit(report) == best,
        )
    };
    shards.sort_by(|a, b| {
        key(b)
            .cmp(&key(a))
            .then(likelihood(b).total_cmp(&likelihood(a)))
    });
    let mut merged = FixReport {
        shard: None,
        ..shards.first().cloned().unwrap_or_default()
    };
    merged.metrics.candidates = shards.iter().map(|shard| shard.metrics.candidates).sum();
    merged.metrics.duration_ms = shards
        .iter()
        .map(|shard| shard.metrics.duration_ms)
        .max()
        .unwrap_or_default();
    let top = likelihood(&merged);
    let mut others: Vec<(&String, f64)> = Vec::new();
    for (position, shard) in shards
        .iter()
        .enumerate()
        .filter(|(_, shard)| rank(shard) == 4)
    {
        let patches = shard
            .patch
            .iter()
            .chain(&shard.alternatives)
            .zip(shard.likelihoods.iter().copied());
        for (patch, likelihood) in patches.filter(|(patch, _)| merged.patch.as_ref() != Some(patch))
        {
            let is_rival = likelihood < REVERSAL && likelihood * f64::from(CLEAR_MARGIN) > top;
            if position > 0 && merged.status == FixStatus::Fixed && is_rival {
                merged.status = FixStatus::Suggested;
                merged
                    .doubts
                    .push("another shard found an edit as simple that also passes".into());
                merged.summary =
                    format!("A patch mends the failing tests, but {}.", merged.doubts[0]);
            }
            if others.iter().all(|(known, _)| *known != patch) {
                others.push((patch, likelihood));
            }
        }
    }
    if merged.status == FixStatus::NotFixed {
        merged.summary = format!(
            "The shards tried {} small edits and found no fix.",
            merged.metrics.candidates
        );
    }
    others.sort_by(|a, b| b.1.total_cmp(&a.1));
    others.truncate(if merged.status == FixStatus::Suggested {
        3
    } else {
        0
    });
    merged.likelihoods.truncate(1);
    merged
        .likelihoods
        .extend(others.iter().map(|(_, likelihood)| likelihood));
    for difference in &mut merged.differences {
        let known = std::mem::take(&mut difference.with_alternatives);
        let result_with = |(patch, _): &(&String, f64)| {
            let position = merged.alternatives.iter().position(|own| own == *patch)?;
            known.get(position)?.clone()
        };
        difference.with_alternatives = others.iter().map(result_with).collect();
    }
    merged
        .differences
        .retain(|_| merged.status == FixStatus::Suggested);
    merged.alternatives = others.into_iter().map(|(patch, _)| patch.clone()).collect();
    Ok(merged)
}
