//! What one run of the tests showed.

use std::collections::HashMap;

use super::{Coverage, Splice};
use crate::error::Error;
use crate::report::{FailingTest, TestRun};
use crate::sandbox::{Finished, Limit};
use crate::text::{clip, count};

const MAX_REPORTED_FAILURES: usize = 100;
const MAX_MESSAGE_BYTES: usize = 1500;

/// Ordered from best to worst. An expected failure is `Skipped`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Passed,
    Skipped,
    #[default]
    Failed,
}

/// A line of a repository file, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TestResult {
    /// Unique in its suite, and stable when other code moves.
    pub id: String,
    /// The worst of its set-up, its body, its subtests and its tear-down.
    pub outcome: Outcome,
    /// A repository path.
    pub file: Option<String>,
    /// Where in `file` it failed, or else where it is defined.
    pub line: Option<usize>,
    pub message: String,
    /// The failure's stack inside the repository, outermost first.
    pub frames: Vec<Place>,
    pub seconds: f64,
    /// It stands for a file or target that failed to build or load. Once mended it is not reported
    /// at all, and the tests that it hid appear.
    pub load_error: bool,
    /// It never ended by itself: it hung, ran out of memory or took the runner down.
    pub cut_short: bool,
    /// It failed for want of something outside the code: a dependency, a variable, the network.
    pub lacks: Option<Error>,
    /// What the compiler proposes for a load error, the surest first.
    pub suggestions: Vec<Suggestion>,
}

/// One remedy of a compiler's, in the file as the run saw it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suggestion {
    pub file: String,
    /// They belong together, and do not overlap.
    pub splices: Vec<Splice>,
    /// The compiler calls it machine-applicable.
    pub is_certain: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Suite {
    pub exit_code: Option<i32>,
    /// The runner reached its own end and reported every test that it set out to run.
    pub complete: bool,
    pub limit: Option<Limit>,
    pub tests: Vec<TestResult>,
    /// Tests that the runner knew of and did not get to.
    pub unfinished: Vec<String>,
    /// The head and tail of what it printed.
    pub output: String,
    /// Why no test could run at all, such as a missing toolchain.
    pub environment_fault: Option<Error>,
    pub coverage: Option<Coverage>,
}

impl Suite {
    /// An incomplete suite with no tests yet.
    pub fn after(finished: Finished) -> Self {
        Self {
            exit_code: finished.exit_code,
            limit: finished.limit,
            output: finished.output,
            ..Self::default()
        }
    }

    pub fn with_outcome(&self, outcome: Outcome) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(move |test| test.outcome == outcome)
    }

    pub fn failing(&self) -> impl Iterator<Item = &TestResult> {
        self.with_outcome(Outcome::Failed)
    }

    pub fn by_id(&self) -> HashMap<&str, &TestResult> {
        self.tests.iter().map(|test| (test.id.as_str(), test)).collect()
    }

    /// Those of `earlier` that now pass. A load error passes by giving way to tests, none of which fails.
    pub fn mended<'a>(&self, earlier: impl IntoIterator<Item = &'a TestResult>) -> Vec<&'a TestResult> {
        let now = self.by_id();
        let passes = |test: &&TestResult| match now.get(test.id.as_str()) {
            Some(result) => result.outcome == Outcome::Passed,
            None => {
                let in_its_file = |other: &&TestResult| other.file == test.file;
                test.load_error
                    && self.complete
                    && self.with_outcome(Outcome::Passed).next().is_some()
                    && !self.failing().any(|other| other.load_error || in_its_file(&other))
            }
        };
        earlier.into_iter().filter(passes).collect()
    }

    pub fn seconds(&self) -> f64 {
        self.tests.iter().map(|test| test.seconds).sum()
    }

    pub fn to_report(&self) -> TestRun {
        let [passed, skipped, failures] = [Outcome::Passed, Outcome::Skipped, Outcome::Failed]
            .map(|outcome| self.with_outcome(outcome).count());
        let mut message = format!("{failures} failed, {passed} passed");
        if skipped > 0 {
            message += &format!(", {skipped} skipped");
        }
        if let Some(limit) = &self.limit {
            message += &format!("; stopped by {limit}");
        } else if !self.complete {
            message += "; the runner stopped before the end of its report";
        }
        if !self.unfinished.is_empty() {
            message += &format!("; {} did not run", count(self.unfinished.len(), "test"));
        }
        let failing_tests = self.failing().take(MAX_REPORTED_FAILURES).map(|test| FailingTest {
            id: test.id.clone(),
            file: test.file.clone(),
            line: test.line,
            message: clip(&test.message, MAX_MESSAGE_BYTES).into_owned(),
        });
        TestRun {
            exit_code: self.exit_code,
            failures,
            passed,
            skipped,
            message,
            failing_tests: failing_tests.collect(),
            steps: Vec::new(),
        }
    }
}
