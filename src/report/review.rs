//! The result of a review.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Severity, Shard, Usage};

/// What a review found, and what it covered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReviewReport {
    /// The review finished: nothing failed, and no limit cut it short. It may still have findings.
    pub success: bool,
    /// The gravest first, then by file and line.
    pub findings: Vec<Finding>,
    /// How many of `files` were reviewed.
    pub files_reviewed: usize,
    /// The outcome in a sentence or two.
    pub summary: String,
    /// A budget stopped the review; `files` says what was left out.
    pub truncated: bool,
    /// The model's raw answers, one a line.
    pub output: String,
    /// What was compared, when, and by which model.
    pub metadata: ReviewMetadata,
    /// What failed. The findings of the other parts stand.
    pub errors: Vec<String>,
    /// Null when no model was asked.
    pub usage: Option<Usage>,
    /// Every changed path.
    pub files: Vec<ReviewedFile>,
    /// The reviewed change as a patch with secrets masked, when it was asked for.
    pub diff: Option<String>,
}

/// What became of one changed path.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReviewedFile {
    /// Relative to the repository's root.
    pub path: String,
    /// Whether it was reviewed.
    pub reviewed: bool,
    /// Why it was not, or why the model did not see it.
    pub reason: Option<String>,
}

/// The circumstances of a review.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReviewMetadata {
    /// The base as it was named.
    pub base: Option<String>,
    /// The branch that was named or is checked out.
    pub branch: Option<String>,
    /// The commit that the change starts from.
    pub base_commit: Option<String>,
    /// The last commit of the change.
    pub head_commit: Option<String>,
    /// When the review ran, in RFC 3339.
    pub time: String,
    /// How long it took.
    pub duration_ms: u64,
    /// `PROVIDER/NAME`; null when no model ran.
    pub model: Option<String>,
    /// The convention files that apply to the change.
    pub conventions: Vec<String>,
    /// The least severity that fails the run; null for never.
    pub fail_on: Option<Severity>,
    /// How many findings a dismissal silenced.
    pub dismissed: usize,
    /// The fingerprints of the findings that are left out for being below `min_severity`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub below_min_severity: Vec<String>,
    /// How many of the model's claims had no place in the code, or did not survive their check.
    pub discarded: usize,
    /// The limit that stopped the review.
    pub stopped_by: Option<String>,
    /// What `--prove` ran.
    pub proof: Option<String>,
    /// How many SARIF logs were read.
    pub(crate) imported_logs: usize,
    /// The rules of the findings that came from them.
    pub(crate) imported_rules: Vec<String>,
    /// The part of the job that this report covers; null for all of it.
    pub shard: Option<Shard>,
}

impl ReviewReport {
    /// Whether any finding is critical.
    pub fn has_critical(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.severity == Severity::Critical)
    }

    /// Whether a finding is grave enough to fail the run, by its `fail_on` setting.
    pub fn has_blocking(&self) -> bool {
        self.metadata
            .fail_on
            .is_some_and(|least| self.findings.iter().any(|it| it.severity >= least))
    }

    /// The findings under each severity. Every severity is a key, whether it has findings or not.
    pub fn by_severity(&self) -> BTreeMap<Severity, Vec<&Finding>> {
        let of = |severity| {
            self.findings
                .iter()
                .filter(|it| it.severity == severity)
                .collect()
        };
        Severity::ALL
            .iter()
            .map(|&severity| (severity, of(severity)))
            .collect()
    }

    /// The findings of each file that has any, by line.
    pub fn by_file(&self) -> BTreeMap<&str, Vec<&Finding>> {
        let mut files: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
        for finding in &self.findings {
            files.entry(&finding.file).or_default().push(finding);
        }
        files
            .values_mut()
            .for_each(|findings| findings.sort_by_key(|finding| finding.line));
        files
    }
}
