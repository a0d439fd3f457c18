//! What the gate made of a task.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Usage, Violation};

/// The result of a gate run, with every review that it has had.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GateReport {
    /// Always `code_review_team`.
    pub team: String,
    /// A UUID, for `--resume`.
    pub run_id: String,
    /// As given; else the start of the run's id.
    pub task_id: String,
    /// `pass` only if both stages passed on the files as they are now.
    pub overall_status: GateStatus,
    /// The two stages.
    pub sub_agents: GateStages,
    /// One entry for each review, oldest first.
    pub history: Vec<GateReview>,
    /// Why the gate cannot go on by itself, and what is still open.
    pub escalation: Option<String>,
    /// The commit that the change starts from; null if it starts with the repository.
    pub base: Option<String>,
    /// Changed files that the task's `changed_files` leaves out. They were reviewed too.
    pub undeclared_files: Vec<String>,
    /// What this call spent; null when no model ran.
    pub usage: Option<Usage>,
    /// Why the job could not be done.
    pub errors: Vec<String>,
    /// The change, for the HTML page alone.
    #[serde(skip)]
    pub(crate) diff: String,
}

/// Whether a task is accepted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GateStatus {
    /// Both stages passed.
    Pass,
    /// Anything else.
    #[default]
    Fail,
}

/// Where each stage stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GateStages {
    /// Is it what was asked, all of it and nothing else?
    pub spec_reviewer: SpecStage,
    /// Is it well made?
    pub quality_reviewer: QualityStage,
}

/// The first stage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpecStage {
    /// The outcome of its latest review.
    pub status: StageStatus,
    /// Its reviews, three at most. A re-check after a quality fix counts only when it fails.
    pub loops: usize,
    /// The gaps, or why it is blocked, or how many requirements are met.
    pub notes: String,
}

/// The second stage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct QualityStage {
    /// The outcome of its latest review.
    pub status: StageStatus,
    /// Its reviews, three at most.
    pub loops: usize,
    /// Every issue of its latest review, those that block first.
    pub issues_noted: Vec<String>,
}

/// The outcome of a stage, or of one review.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StageStatus {
    /// Nothing blocks.
    Pass,
    /// There are open points.
    Fail,
    /// No verdict could be reached. It uses up no loop.
    Blocked,
    /// The stage has not seen the present files.
    #[default]
    Skipped,
}

/// Which stage a review belongs to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Compliance with the spec.
    #[default]
    Spec,
    /// Quality.
    Quality,
}

/// One review by one stage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GateReview {
    /// The stage.
    pub stage: Stage,
    /// Its outcome.
    pub status: StageStatus,
    /// When it ended, in RFC 3339.
    pub time: String,
    /// A digest of the files that it saw.
    pub tree: String,
    /// The outcome in a line.
    pub summary: String,
    /// What has to be mended.
    pub open_points: Vec<String>,
    /// What is worth knowing and does not block.
    pub remarks: Vec<String>,
    /// The spec's requirements; empty for a quality review.
    pub requirements: Vec<Requirement>,
    /// The reviewer's findings; empty for a spec review.
    pub findings: Vec<Finding>,
    /// What the judge objected to; empty for a spec review.
    pub violations: Vec<Violation>,
    /// What the implementer did next; null if none was called.
    pub implementer: Option<String>,
}

/// One thing that the spec asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Requirement {
    /// What is asked.
    pub requirement: String,
    /// Whether the code does it.
    pub status: RequirementStatus,
    /// Where, relative to the repository's root. It exists, or the change deletes it.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Why it is not met; may be empty.
    pub note: String,
}

/// Whether a requirement is met.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RequirementStatus {
    /// It is, at a place that exists.
    Met,
    /// It is absent or wrong.
    Missing,
    /// The code does not show it. This is no pass.
    Unverifiable,
}

macro_rules! display_in_lower_case {
    ($($kind:ty),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{self:?}").to_lowercase())
            }
        }
    )*};
}
display_in_lower_case!(GateStatus, StageStatus, Stage, RequirementStatus);

impl GateReport {
    pub(crate) const TEAM: &str = "code_review_team";

    /// Whether a stage could reach no verdict.
    pub fn is_blocked(&self) -> bool {
        [
            self.sub_agents.spec_reviewer.status,
            self.sub_agents.quality_reviewer.status,
        ]
        .contains(&StageStatus::Blocked)
    }
}
