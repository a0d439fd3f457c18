//! What `fix` found and did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Shard, TestRun, Usage, Verdict};

/// The result of a repair. Paths are relative to the repository's root.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FixReport {
    /// How it ended.
    pub status: FixStatus,
    /// Names the run to `regreen apply`.
    pub run_id: String,
    /// The result in a sentence or two.
    pub summary: String,
    /// What made the patch; of several, the last.
    pub engine: Option<Engine>,
    /// For `git apply` at the repository's root.
    pub patch: Option<String>,
    /// Other patches that pass, the likeliest first.
    pub alternatives: Vec<String>,
    /// Inputs that the tests leave open, by which to choose among the patch and its alternatives.
    #[serde(default)]
    pub differences: Vec<Difference>,
    /// Whether the patch is now in the working tree.
    pub applied: bool,
    /// The commit that was checked out when the run started.
    #[serde(default)]
    pub head_commit: Option<String>,
    /// The commit that holds the fix, when one was asked for.
    pub commit: Option<String>,
    /// The address of the pull request that was opened for the fix.
    pub pull_request: Option<String>,
    /// What speaks for the patch.
    pub evidence: Vec<String>,
    /// Why a patch that passes was not applied.
    pub doubts: Vec<String>,
    /// The tests as they were found.
    pub before: Option<TestRun>,
    /// The tests with the patch.
    pub after: Option<TestRun>,
    /// Tests that failed and then passed on the same code.
    pub flaky_tests: Vec<String>,
    /// Tests that already fail on the base, while others are newly broken.
    pub old_failures: Vec<String>,
    /// Failing tests that were excused with `--known-failure`.
    pub known_failures: Vec<String>,
    /// The fewest hunks of the change whose reversal mends the tests.
    pub culprits: Vec<Culprit>,
    /// The lines most likely to hold the fault, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// What else is known of why the build is red, a sentence each.
    #[serde(default)]
    pub causes: Vec<String>,
    /// The one thing to do next, where no patch mends everything.
    #[serde(default)]
    pub next_step: Option<String>,
    /// The judge's verdict on the patch.
    pub verdict: Option<Verdict>,
    /// The test framework and its toolchain.
    pub runner: Option<String>,
    /// `bwrap`, `docker` or `local`.
    pub sandbox: Option<String>,
    /// The limits that the sandbox really enforced.
    pub limits: Vec<String>,
    /// The share of the candidates that this run tried, if it was one of several.
    pub shard: Option<Shard>,
    /// How likely search held the patch and each alternative to be, in their order. Only ratios mean anything.
    pub(crate) likelihoods: Vec<f64>,
    /// The size of the work and of the patch.
    pub metrics: Metrics,
    /// Null when no model ran.
    pub usage: Option<Usage>,
    /// Why the job could not be done.
    pub errors: Vec<String>,
}

/// How a repair ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FixStatus {
    /// Every test passed, or was excused.
    AlreadyGreen,
    /// The judge accepted a patch, and the evidence singles it out.
    Fixed,
    /// A patch passes, but the evidence does not single it out.
    Suggested,
    /// A patch mends some failures and breaks nothing.
    Incomplete,
    /// No patch was found; the diagnosis stands.
    NotFixed,
    /// The only failures come and go.
    Flaky,
    /// The job could not be done.
    #[default]
    Error,
    /// The change looks deliberate, and the tests are behind it. The patch, if there is one, updates them.
    Outdated,
}

/// What makes patches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Engine {
    /// Search among small edits, with no model.
    Search,
    /// A model with tools.
    Agent,
    /// The project's own fixers, or its compiler's suggestions.
    Tool,
    /// The rest of a refactoring that the change began.
    Refactor,
}

/// One call, and its result with each patch. Long values are cut short.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The call, which is one that a test makes or a variation of it.
    pub input: String,
    /// Its result with no patch.
    pub before: String,
    /// Its result with the patch.
    pub with_patch: String,
    /// Its result with each alternative, in their order; null where that was not run.
    pub with_alternatives: Vec<Option<String>>,
}

/// A hunk of the change that broke the tests.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Culprit {
    /// The file that it changed.
    pub file: String,
    /// Its first line as the file is now; for a deletion, the line after it.
    pub line_start: usize,
    /// Its last line.
    pub line_end: usize,
    /// Its removed and added lines, each after `-` or `+`.
    pub diff: String,
}

/// A line that may hold the fault.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suspect {
    /// Its file.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// 1 for the first suspect, and less for the others.
    pub score: f64,
    /// The line's text.
    pub code: String,
}

impl Suspect {
    /// This line of a file's text, with the top score.
    pub(crate) fn at(file: &str, text: &str, line: usize) -> Self {
        let code = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        Self {
            file: file.into(),
            line,
            score: 1.0,
            code: crate::text::clip(code.trim(), 160).into_owned(),
        }
    }
}

/// The size of a repair.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Metrics {
    /// Patches that the agent sent to the judge.
    pub iterations: usize,
    /// Edits on which search ran a test.
    pub candidates: usize,
    /// Files in the patch.
    pub files_modified: usize,
    /// Lines that the patch adds, and lines that it removes.
    pub lines_changed: usize,
    /// Wall time of the whole run.
    pub duration_ms: u64,
}
