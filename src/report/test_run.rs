//! The outcome of running a suite.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One run of the project's tests.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TestRun {
    /// The exit code of the first step that failed, or else 0. Null if that step was stopped.
    pub exit_code: Option<i32>,
    /// How many tests failed.
    pub failures: usize,
    /// How many tests passed.
    pub passed: usize,
    /// How many tests were skipped or expected to fail.
    pub skipped: usize,
    /// The outcome in a line. It names a limit that was hit.
    pub message: String,
    /// The first hundred failures.
    pub failing_tests: Vec<FailingTest>,
    /// Each step of the plan that this run was about.
    #[serde(default)]
    pub steps: Vec<StepRun>,
}

/// How one of the project's commands went.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StepRun {
    /// What the command is for.
    pub kind: StepKind,
    /// The command, as a shell runs it.
    pub command: String,
    /// Where it runs, relative to the repository's root.
    pub folder: String,
    /// Whether it passed.
    pub status: StepStatus,
    /// Why it failed or did not run.
    pub reason: Option<String>,
    /// The first hundred problems that it reported.
    pub problems: Vec<Problem>,
}

/// One of the project's commands, as `doctor` and `init` show it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct PlannedStep {
    pub kind: StepKind,
    pub command: String,
    /// Where it runs, relative to the repository's root.
    pub folder: String,
    /// The flag or the file that names it.
    pub origin: String,
}

/// What a step is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepKind {
    /// It runs tests.
    Tests,
    /// It makes what later steps need.
    Build,
    /// A type checker.
    Types,
    /// A linter.
    Lint,
    /// A formatter that only checks.
    Format,
    /// Any other command.
    #[default]
    Other,
}

/// How a step ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    /// It exited 0, and no test of its failed.
    Passed,
    /// It ran, and did not pass.
    Failed,
    /// It could not run here.
    #[default]
    NotRun,
}

/// What a linter, formatter, type checker or compiler objects to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// Relative to the repository's root.
    pub file: String,
    /// Counted from 1; null when it is about the whole file.
    pub line: Option<usize>,
    /// The tool's own name for this kind of problem.
    pub rule: Option<String>,
    /// The tool's words.
    pub message: String,
}

/// A test that failed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FailingTest {
    /// The runner's name for the test, as `--select` and `--known-failure` take it.
    pub id: String,
    /// The test's file, relative to the repository's root.
    pub file: Option<String>,
    /// The line of that file at which it failed.
    pub line: Option<usize>,
    /// Why it failed.
    pub message: String,
}
