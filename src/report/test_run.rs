//! The outcome of running a suite.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One run of the project's tests.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TestRun {
    /// The runner's exit code, if it exited. It decides nothing.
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
