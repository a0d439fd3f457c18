//! The judge's verdict on a patch.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{TestRun, Usage};

/// What the judge made of a patch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// Every check ran, and none found a violation.
    pub approved: bool,
    /// What blocks the patch.
    pub violations: Vec<Violation>,
    /// What deserves a look but does not block.
    pub warnings: Vec<Violation>,
    /// The tests without the patch.
    pub before: Option<TestRun>,
    /// The tests with the patch; null when it was rejected before they ran.
    pub after: Option<TestRun>,
    /// The critic's opinion; null when no model ran.
    pub critic: Option<Critique>,
    /// Null when no model ran.
    pub usage: Option<Usage>,
    /// Why no verdict could be reached.
    pub errors: Vec<String>,
    /// The change, for the HTML page alone.
    #[serde(skip)]
    pub(crate) diff: String,
}

impl Verdict {
    /// The warnings that people and agents are shown.
    pub(crate) fn shown_warnings(&self) -> Vec<Violation> {
        let shown = self.warnings.iter().filter(|it| !it.routine);
        shown.cloned().collect()
    }
}

/// A rule that a patch breaks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Violation {
    /// The rule's stable name.
    pub rule: String,
    /// Relative to the repository's root; null when the rule is about the whole patch.
    pub file: Option<String>,
    /// Counted from 1; null when the rule is about the whole file.
    pub line: Option<usize>,
    /// What is wrong and what to do.
    pub message: String,
    /// Set on a warning that only says what ordinary work touched, or that it is large. Only JSON shows it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub routine: bool,
}

/// A model's opinion of a patch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Critique {
    /// False also when its answer could not be read.
    pub approved: bool,
    /// The model's reason.
    pub reason: String,
}
