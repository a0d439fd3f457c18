//! The setting that turns findings into a failed run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::Severity;

/// The least severity that fails a review.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FailOn {
    /// Only critical findings.
    #[default]
    Critical,
    /// Major findings and graver.
    Major,
    /// Minor findings and graver.
    Minor,
    /// Any finding.
    Suggestion,
    /// No finding fails the review.
    Never,
}

impl FailOn {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::Major => Some(Severity::Major),
            Self::Minor => Some(Severity::Minor),
            Self::Suggestion => Some(Severity::Suggestion),
            Self::Never => None,
        }
    }
}
