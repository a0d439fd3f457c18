//! One run, as it is stored.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Tree;
use crate::error::{Error, ErrorKind};
use crate::report::{Problem, StepStatus};
use crate::secrets::Masker;
use crate::testing::plan_runner::PlanRunner;
use crate::testing::{Dependency, StepResult, Suite, TestResult, Trace};

/// A result also depends on what no key can hold, such as the date.
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);

#[derive(Serialize, Deserialize)]
pub(in crate::testing) struct Record {
    pub tree: Tree,
    pub extent: Extent,
    /// When the oldest of its results came about.
    pub made: SystemTime,
    pub tests: Vec<TestResult>,
    pub trace: Trace,
    /// Edited functions that no test has been seen to run yet, while some tests have not run at all.
    pub unclaimed: Vec<Dependency>,
    exit_code: Option<i32>,
    has_report: bool,
    steps: Vec<StoredStep>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::testing) enum Extent {
    /// Every test ran, in one run.
    Whole,
    /// Some results were taken over from earlier runs.
    Pieced,
    /// Some tests have no result.
    Unfinished,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    index: usize,
    status: StepStatus,
    reason: Option<String>,
    #[serde(with = "environment_fault")]
    obstacle: Option<Error>,
    /// Why it is out of force for the whole job, which a fallback hides from `obstacle`.
    #[serde(with = "environment_fault")]
    missing: Option<Error>,
    problems: Vec<Problem>,
    reports_each_test: bool,
    ignores_failures: bool,
}

impl Record {
    pub fn new(tree: Tree, extent: Extent, suite: &Suite, plan: &PlanRunner) -> Self {
        let store = |result: &StepResult| StoredStep {
            index: result.index,
            status: result.status,
            reason: result.reason.clone(),
            obstacle: result.obstacle.clone(),
            missing: plan.step(result.index).why_missing(),
            problems: result.problems.clone(),
            reports_each_test: result.reports_each_test,
            ignores_failures: result.ignores_failures,
        };
        let has_ended = |test: &&TestResult| !test.is_listed && !test.cut_short;
        Self {
            tree,
            extent,
            made: SystemTime::now(),
            tests: suite.tests.iter().filter(has_ended).cloned().collect(),
            trace: suite.trace.clone(),
            unclaimed: Vec::new(),
            exit_code: suite.exit_code,
            has_report: suite.has_report,
            steps: suite.steps.iter().map(store).collect(),
        }
    }

    pub(super) fn is_fresh(&self) -> bool {
        self.made.elapsed().is_ok_and(|age| age < MAX_AGE)
    }

    pub(super) fn mask(&mut self, masker: &Masker) {
        let (mut texts, mut faults) = (Vec::new(), Vec::new());
        for test in &mut self.tests {
            texts.extend([&mut test.message, &mut test.details]);
            faults.extend(&mut test.lacks);
        }
        for step in &mut self.steps {
            texts.extend(step.problems.iter_mut().map(|it| &mut it.message));
            texts.extend(&mut step.reason);
            faults.extend(step.obstacle.iter_mut().chain(&mut step.missing));
        }
        for text in texts.into_iter().filter(|it| !it.is_empty()) {
            *text = masker.mask(text).into_owned();
        }
        for fault in faults {
            *fault = Error::new(fault.kind(), masker.mask(fault.cause()), fault.remedy());
        }
    }

    /// Also teaches `plan` what it would have learned from the run itself.
    pub fn replay(&self, plan: &PlanRunner) -> Suite {
        let restore = |stored: &StoredStep| {
            let runner = plan.step(stored.index);
            if stored.status != StepStatus::NotRun || stored.missing.is_some() {
                runner.note_first_obstacle(stored.missing.clone());
            }
            StepResult {
                index: stored.index,
                step: runner.command.step.clone(),
                status: stored.status,
                reason: stored.reason.clone(),
                obstacle: stored.obstacle.clone(),
                problems: stored.problems.clone(),
                reports_each_test: stored.reports_each_test,
                ignores_failures: stored.ignores_failures,
            }
        };
        let suite = Suite {
            exit_code: self.exit_code,
            has_report: self.has_report,
            tests: self.tests.clone(),
            steps: self.steps.iter().map(restore).collect(),
            ..Suite::empty()
        };
        plan.remember_owners(&suite.tests);
        suite
    }
}

/// Stores an error about the tests' surroundings as its cause and its remedy.
pub(in crate::testing) mod environment_fault {
    use serde::{Deserializer, Serializer};

    use super::{Deserialize, Error, ErrorKind, Serialize};

    pub fn serialize<S: Serializer>(fault: &Option<Error>, to: S) -> Result<S::Ok, S::Error> {
        let parts = fault.as_ref().map(|it| (it.cause(), it.remedy()));
        parts.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Error>, D::Error> {
        let parts = Option::<(String, String)>::deserialize(from)?;
        Ok(parts.map(|(cause, remedy)| Error::new(ErrorKind::Environment, cause, remedy)))
    }
}
