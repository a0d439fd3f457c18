//! What one run of a plan showed.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::stored::environment_fault;
use super::{Coverage, Splice, Trace};
use crate::error::Error;
use crate::plan::Step;
use crate::report::{FailingTest, Problem, StepKind, StepRun, StepStatus, TestRun};
use crate::sandbox::{Finished, Limit};
use crate::text::{clip, count};

const SLOW_SECONDS: f64 = 5.0;
const MAX_REPORTED_FAILURES: usize = 100;
const MAX_MESSAGE_BYTES: usize = 1500;
const MAX_OUTPUT_BYTES: usize = 64 << 10;

/// Ordered from best to worst. An expected failure is `Skipped`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Passed,
    Skipped,
    #[default]
    Failed,
}

/// A line of a repository file, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: usize,
}

/// What a result is about. All but tests are only reported while they fail, so that each can be expected,
/// excused and mended as a test is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ResultKind {
    #[default]
    Test,
    /// A file or target that failed to build or load. Once it is mended, the tests that it hid appear.
    LoadError,
    /// A step that failed for a reason that no test and no problem accounts for.
    Step(StepKind),
    /// One of a step's problems.
    Problem(StepKind),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct TestResult {
    pub kind: ResultKind,
    /// The [`StepResult::index`] of the step that reported it.
    pub step: usize,
    /// Unique in its suite, and stable when other code moves.
    pub id: String,
    /// The worst of its set-up, its body, its subtests and its tear-down.
    pub outcome: Outcome,
    /// A repository path.
    pub file: Option<String>,
    /// Where in `file` it failed, or else where it is defined.
    pub line: Option<usize>,
    pub message: String,
    /// What else helps to understand it, where a listener can tell: values, and what it printed. Never compared.
    pub details: String,
    /// The failure's stack inside the repository, outermost first.
    pub frames: Vec<Place>,
    /// The installed library in which that stack ends.
    pub library: Option<String>,
    pub seconds: f64,
    /// It never ended by itself: it hung, ran out of memory or took the runner down.
    pub cut_short: bool,
    /// It failed for want of something outside the code: a dependency, a variable, the network.
    #[serde(with = "environment_fault")]
    pub lacks: Option<Error>,
    /// It was found and not run, as [`Sparing`](super::Sparing) asked. Its outcome only presumes a pass.
    pub is_listed: bool,
    /// What the compiler proposes for a load error, the surest first.
    pub suggestions: Vec<Suggestion>,
}

impl TestResult {
    pub fn listed(id: String, file: Option<String>) -> Self {
        Self {
            id,
            file,
            outcome: Outcome::Passed,
            is_listed: true,
            ..Self::default()
        }
    }

    pub fn is_test(&self) -> bool {
        self.kind == ResultKind::Test
    }

    pub fn is_load_error(&self) -> bool {
        self.kind == ResultKind::LoadError
    }

    /// Whether it comes from a step that runs no tests.
    pub fn is_check(&self) -> bool {
        matches!(self.kind, ResultKind::Step(kind) | ResultKind::Problem(kind) if kind != StepKind::Tests)
    }

    /// Whether tests may have gone unreported because of it.
    pub fn may_hide_tests(&self) -> bool {
        match self.kind {
            ResultKind::Test => false,
            ResultKind::LoadError => true,
            ResultKind::Step(kind) | ResultKind::Problem(kind) => {
                matches!(kind, StepKind::Tests | StepKind::Build)
            }
        }
    }

    /// Whether a formatter objects, which says nothing of what the code should do.
    pub fn is_about_layout(&self) -> bool {
        use {ResultKind::*, StepKind::Format};
        matches!(self.kind, Step(Format) | Problem(Format))
    }

    pub fn is_problem(&self) -> bool {
        matches!(self.kind, ResultKind::Problem(_))
    }

    /// Its own place, and those of its stack.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let own = self.file.clone().zip(self.line);
        let own = own.map(|(file, line)| Place { file, line });
        own.into_iter().chain(self.frames.iter().cloned())
    }
}

/// How one step went.
#[derive(Debug, Clone)]
pub(crate) struct StepResult {
    /// The same for the same step throughout a job.
    pub index: usize,
    pub step: Arc<Step>,
    pub status: StepStatus,
    pub reason: Option<String>,
    /// Why it did not run, if nothing ran in its place.
    pub obstacle: Option<Error>,
    pub problems: Vec<Problem>,
    /// False where nothing but the exit code is known.
    pub reports_each_test: bool,
    /// It exited 0, though one of its tests failed.
    pub ignores_failures: bool,
}

impl StepResult {
    /// Whether it ran tests, and only its exit code tells of them.
    pub fn is_opaque(&self) -> bool {
        self.step.kind == StepKind::Tests
            && self.status != StepStatus::NotRun
            && !self.reports_each_test
    }

    fn to_report(&self) -> StepRun {
        StepRun {
            kind: self.step.kind,
            command: self.step.command.clone(),
            folder: self.step.folder.clone(),
            status: self.status,
            reason: self.reason.clone(),
            problems: self
                .problems
                .iter()
                .take(MAX_REPORTED_FAILURES)
                .cloned()
                .collect(),
        }
    }
}

/// One remedy of a compiler's, in the file as the run saw it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A framework listed its tests, even if it had none.
    pub has_report: bool,
    pub limit: Option<Limit>,
    pub tests: Vec<TestResult>,
    /// Empty in what a single framework or a worker reports.
    pub steps: Vec<StepResult>,
    /// Tests that the runner knew of and did not get to.
    pub unfinished: Vec<String>,
    /// The head and tail of what it printed.
    pub output: String,
    /// Why no test could run at all, such as a missing toolchain.
    pub environment_fault: Option<Error>,
    pub coverage: Option<Coverage>,
    /// The probes that each test reached, where a listener counts them. With no id, between tests.
    pub probes: HashMap<Option<String>, Vec<usize>>,
    pub trace: Trace,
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

    /// A complete suite with nothing in it, for [`Self::absorb`] to start from.
    pub fn empty() -> Self {
        Self {
            complete: true,
            exit_code: Some(0),
            ..Self::default()
        }
    }

    /// Adds a part to the whole. A test that both have run is listed once.
    pub fn absorb(&mut self, part: Self) {
        self.complete &= part.complete;
        self.has_report |= part.has_report;
        self.limit = self.limit.or(part.limit);
        if self.exit_code == Some(0) {
            self.exit_code = part.exit_code;
        }
        let mut positions: HashMap<String, usize> = self
            .tests
            .iter()
            .enumerate()
            .map(|(position, test)| (test.id.clone(), position))
            .collect();
        for test in part.tests {
            let position = *positions.entry(test.id.clone()).or_insert(self.tests.len());
            match self.tests.get_mut(position) {
                None => self.tests.push(test),
                Some(earlier) if supersedes(test.outcome, earlier.outcome) => *earlier = test,
                Some(_) => {}
            }
        }
        self.unfinished.extend(part.unfinished);
        self.unfinished.retain(|id| !positions.contains_key(id));
        self.steps.extend(part.steps);
        match self.trace.is_empty() {
            true => self.trace = part.trace,
            false => self.trace.merge(&part.trace, |_| true),
        }
        for (id, numbers) in part.probes {
            self.probes.entry(id).or_default().extend(numbers);
        }
        self.output = clip(
            &(std::mem::take(&mut self.output) + &part.output),
            MAX_OUTPUT_BYTES,
        )
        .into_owned();
        self.environment_fault = self.environment_fault.take().or(part.environment_fault);
        if let Some(coverage) = part.coverage {
            self.coverage.get_or_insert_default().merge(coverage);
        }
    }

    pub fn with_outcome(&self, outcome: Outcome) -> impl Iterator<Item = &TestResult> {
        self.tests
            .iter()
            .filter(move |test| test.outcome == outcome)
    }

    pub fn failing(&self) -> impl Iterator<Item = &TestResult> {
        self.with_outcome(Outcome::Failed)
    }

    pub fn listed(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.is_listed)
    }

    /// Whether some tests were only listed.
    pub fn has_gaps(&self) -> bool {
        self.listed().next().is_some()
    }

    /// Whether no limit and no fault of the machine had a part in how it ended.
    pub fn is_repeatable(&self) -> bool {
        let was_cut_short = self.limit.is_some() || self.tests.iter().any(|test| test.cut_short);
        self.complete && !was_cut_short && self.environment_fault.is_none()
    }

    pub fn by_id(&self) -> HashMap<&str, &TestResult> {
        self.tests
            .iter()
            .map(|test| (test.id.as_str(), test))
            .collect()
    }

    pub fn step(&self, index: usize) -> Option<&StepResult> {
        self.steps.iter().find(|step| step.index == index)
    }

    /// Whether anything speaks for the code: a test that passed, or a step of tests that only has an exit code.
    pub fn has_a_pass(&self) -> bool {
        self.with_outcome(Outcome::Passed).next().is_some()
            || self
                .steps
                .iter()
                .any(|step| step.is_opaque() && step.status == StepStatus::Passed)
    }

    /// The steps that could not run, each with why.
    pub fn obstacles(&self) -> impl Iterator<Item = (&Step, &Error)> {
        self.steps
            .iter()
            .filter_map(|result| Some((&*result.step, result.obstacle.as_ref()?)))
    }

    /// Those of `earlier` that now pass.
    pub fn mended<'a>(
        &self,
        earlier: impl IntoIterator<Item = &'a TestResult>,
    ) -> Vec<&'a TestResult> {
        let now = self.by_id();
        let passes = |test: &&TestResult| match now.get(test.id.as_str()) {
            Some(result) => result.outcome == Outcome::Passed,
            None => self.complete && self.is_rid_of(test),
        };
        earlier.into_iter().filter(passes).collect()
    }

    /// Whether a failure that is no longer reported is gone, and not just out of sight.
    fn is_rid_of(&self, failure: &TestResult) -> bool {
        let step_ran = self
            .step(failure.step)
            .is_some_and(|step| step.status != StepStatus::NotRun);
        match failure.kind {
            ResultKind::Test => false,
            ResultKind::LoadError => {
                let hides_it = |other: &TestResult| {
                    other.may_hide_tests() || other.is_test() && other.file == failure.file
                };
                self.has_a_pass() && !self.failing().any(hides_it)
            }
            ResultKind::Step(_) => self
                .step(failure.step)
                .is_some_and(|step| step.status == StepStatus::Passed),
            ResultKind::Problem(kind) => {
                let crashed = |other: &TestResult| {
                    other.step == failure.step && other.kind == ResultKind::Step(kind)
                };
                step_ran && !self.failing().any(crashed)
            }
        }
    }

    pub fn seconds(&self) -> f64 {
        self.tests.iter().map(|test| test.seconds).sum()
    }

    /// Whether a part of it is worth a process of its own.
    pub fn is_slow(&self) -> bool {
        self.seconds() > SLOW_SECONDS
    }

    pub fn to_report(&self) -> TestRun {
        let failing_tests = || self.failing().filter(|test| !test.is_check());
        let failures = failing_tests().count();
        let [passed, skipped] =
            [Outcome::Passed, Outcome::Skipped].map(|outcome| self.with_outcome(outcome).count());
        let listed = self.listed().count();
        let passed = passed - listed;
        let mut message = format!("{failures} failed, {passed} passed");
        if skipped > 0 {
            message += &format!(", {skipped} skipped");
        }
        if listed > 0 {
            message += &format!(", {listed} only listed");
        }
        if let Some(limit) = &self.limit {
            message += &format!("; stopped by {limit}");
        } else if !self.complete {
            message += "; the runner stopped before the end of its report";
        }
        if !self.unfinished.is_empty() {
            message += &format!("; {} did not run", count(self.unfinished.len(), "test"));
        }
        for result in &self.steps {
            let name = clip(&result.step.name(), 80).into_owned();
            match result.status {
                StepStatus::Passed if result.is_opaque() => {
                    message += &format!("; `{name}` exited 0")
                }
                StepStatus::Failed if result.step.kind != StepKind::Tests => {
                    message += &format!("; `{name}` failed")
                }
                _ => {}
            }
        }
        let to_report = |test: &TestResult| FailingTest {
            id: test.id.clone(),
            file: test.file.clone(),
            line: test.line,
            message: clip(&test.message, MAX_MESSAGE_BYTES).into_owned(),
        };
        TestRun {
            exit_code: self.exit_code,
            failures,
            passed,
            skipped,
            message,
            failing_tests: failing_tests()
                .take(MAX_REPORTED_FAILURES)
                .map(to_report)
                .collect(),
            steps: self.steps.iter().map(StepResult::to_report).collect(),
        }
    }
}

/// Two steps may run one test. It fails if it fails in either, and is skipped only if both skip it.
fn supersedes(later: Outcome, earlier: Outcome) -> bool {
    earlier != Outcome::Failed && (later == Outcome::Failed || earlier == Outcome::Skipped)
}
