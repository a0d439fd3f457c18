//! What past repairs add up to, and the patches that were rejected on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Runs;
use crate::error::Result;
use crate::report::{Engine, FixReport, FixStatus, Violation};

/// A patch that the judge turned down.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rejection {
    /// What made it.
    pub engine: Engine,
    /// With secrets masked.
    pub patch: String,
    /// Empty if only the critic's verdict was lacking.
    pub violations: Vec<Violation>,
}

/// The sum of the stored runs of `fix`. An average is null when there is nothing to average.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Stats {
    /// Every stored run.
    pub runs: usize,
    /// Runs by their status.
    pub statuses: BTreeMap<String, usize>,
    /// Fixes by what made them.
    pub engines: BTreeMap<String, usize>,
    /// Runs that found failures to mend: all but `already_green`, `flaky` and errors before the tests ran.
    pub repairs: usize,
    /// The share of the repairs that ended as `fixed`, from 0 to 1.
    pub success_rate: Option<f64>,
    /// Over the runs in which the agent worked.
    pub average_iterations: Option<f64>,
    /// Over the fixes.
    pub average_files_modified: Option<f64>,
    /// Over the fixes.
    pub average_lines_changed: Option<f64>,
    /// Over the repairs.
    pub average_duration_ms: Option<f64>,
    /// Over every run.
    pub total_tokens: u64,
    /// In US dollars; null if any run's cost is unknown.
    pub total_cost: Option<f64>,
    /// For each of the judge's rules, how many patches it rejected.
    pub rejections: BTreeMap<String, usize>,
}

/// The name that JSON gives a status or an engine.
pub(crate) fn name_of(value: impl Serialize) -> String {
    serde_json::json!(value)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

impl Runs {
    /// Read from the run's events. A line that a kill cut short is passed over.
    pub fn rejections(&self, run_id: &str) -> Vec<Rejection> {
        let log = fs::read(self.folder_of(run_id).join("events.jsonl")).unwrap_or_default();
        let events = log
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<serde_json::Value>(line).ok());
        events
            .filter(|event| event["event"] == "patch_rejected")
            .filter_map(|event| Rejection::deserialize(event).ok())
            .collect()
    }

    pub fn stats(&self) -> Result<Stats> {
        let all: Vec<FixReport> = self.all()?.into_iter().map(|run| run.report).collect();
        let is_repair = |run: &&FixReport| {
            run.before.as_ref().is_some_and(|it| it.failures > 0)
                && !matches!(run.status, FixStatus::AlreadyGreen | FixStatus::Flaky)
        };
        let repairs = || all.iter().filter(is_repair);
        let fixes = || all.iter().filter(|run| run.status == FixStatus::Fixed);
        let usages = || all.iter().filter_map(|run| run.usage.as_ref());
        let rules_of = |rejection: Rejection| {
            rejection
                .violations
                .into_iter()
                .map(|it| it.rule)
                .collect::<BTreeSet<_>>()
        };
        Ok(Stats {
            runs: all.len(),
            statuses: tally(all.iter().map(|run| name_of(run.status))),
            engines: tally(fixes().filter_map(|run| run.engine.map(name_of))),
            repairs: repairs().count(),
            success_rate: mean(repairs().map(|run| usize::from(run.status == FixStatus::Fixed))),
            average_iterations: mean(
                all.iter()
                    .map(|run| run.metrics.iterations)
                    .filter(|iterations| *iterations > 0),
            ),
            average_files_modified: mean(fixes().map(|run| run.metrics.files_modified)),
            average_lines_changed: mean(fixes().map(|run| run.metrics.lines_changed)),
            average_duration_ms: mean(repairs().map(|run| run.metrics.duration_ms as usize)),
            total_tokens: usages().map(|usage| usage.total_tokens).sum(),
            total_cost: usages().try_fold(0.0, |sum, usage| Some(sum + usage.total_cost?)),
            rejections: tally(
                all.iter()
                    .flat_map(|run| self.rejections(&run.run_id))
                    .flat_map(rules_of),
            ),
        })
    }
}

fn tally(names: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

fn mean(values: impl Iterator<Item = usize>) -> Option<f64> {
    let (sum, number) = values.fold((0.0, 0.0), |(sum, number), value| {
        (sum + value as f64, number + 1.0)
    });
    (number > 0.0).then(|| sum / number)
}
