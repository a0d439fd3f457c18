//! The state of the tests before a change, with each failure sorted by whether it has to be mended.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use super::{Comparison, Outcome, Request, ResultKind, Suite, TestBed, TestResult, Worker, resume};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{FileChange, Overlay};
use crate::plan::Requirement;
use crate::report::{StepKind, StepStatus};
use crate::text::{clip, count};

/// Reruns of a failing test: the fewest, and the most while they stay within `RERUN_TIME`.
const RERUNS: (usize, usize) = (2, 12);
const RERUN_TIME: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Default)]
pub(crate) struct Baseline {
    pub suite: Suite,
    /// The failing tests and the problems that a repair has to mend.
    pub targets: BTreeSet<String>,
    /// Failed, and then passed on the same code.
    pub flaky: BTreeSet<String>,
    /// Failing, and excused with `--known-failure`.
    pub known: BTreeSet<String>,
    /// Failing on the base too, while others are newly broken.
    pub old_failures: BTreeSet<String>,
    /// Targets that pass alone and fail in the whole suite.
    pub order_dependent: BTreeSet<String>,
}

impl Baseline {
    /// Runs the plan on the working tree with `overlay` over it, for a patch to be measured against.
    /// Fails if the environment is broken. A suite without tests is the caller's to judge.
    pub fn establish(bed: &TestBed, overlay: &Overlay) -> Result<Self> {
        Self::settle(bed, overlay, bed.run(overlay, &Request::default())?)
    }

    /// The same, from a run that has been made.
    pub fn settle(bed: &TestBed, overlay: &Overlay, suite: Suite) -> Result<Self> {
        let mut baseline = Self::of(bed, suite);
        baseline.require_working_environment()?;
        baseline.set_aside_found_checks();
        if !baseline.targets.is_empty() {
            baseline.set_aside_flaky(bed, overlay, bed.worker(overlay)?.as_mut())?;
        }
        Ok(baseline)
    }

    /// What the checks that regreen found by itself report already is not the next patch's to mend.
    fn set_aside_found_checks(&mut self) {
        let is_found = |test: &&TestResult| {
            self.suite
                .step(test.step)
                .is_some_and(|it| it.step.origin.requirement == Requirement::Optional)
        };
        self.old_failures = self
            .target_results()
            .filter(is_found)
            .map(|test| test.id.clone())
            .collect();
        self.targets.retain(|id| !self.old_failures.contains(id));
    }

    /// Takes a stored run only if tests failed in it, since those are run again and a pass would not be.
    pub fn first_run(bed: &TestBed, overlay: &Overlay) -> Result<Self> {
        let is_red = |suite: &Suite| {
            suite
                .failing()
                .any(|it| it.is_test() && !bed.is_excused(&it.id))
        };
        let suite = match bed.recall(overlay).filter(is_red) {
            Some(suite) => suite,
            None => bed.run(overlay, &Request::default())?,
        };
        Ok(Self::of(bed, suite))
    }

    /// Every failure that the user has not excused is a target.
    pub fn of(bed: &TestBed, suite: Suite) -> Self {
        let (known, targets) = suite
            .failing()
            .map(|test| test.id.clone())
            .partition(|id| bed.is_excused(id));
        Self {
            suite,
            targets,
            known,
            ..Self::default()
        }
    }

    /// The state after a patch that broke nothing. What was set aside stays so.
    pub fn after(&self, bed: &TestBed, suite: Suite) -> Self {
        let is_set_aside = |id: &String| {
            self.flaky.contains(id) || self.old_failures.contains(id) || bed.is_excused(id)
        };
        let failing = suite.failing().map(|test| test.id.clone());
        Self {
            targets: failing.filter(|id| !is_set_aside(id)).collect(),
            suite,
            ..self.clone()
        }
    }

    pub fn require_working_environment(&self) -> Result<()> {
        let suite = &self.suite;
        if let Some(fault) = &suite.environment_fault {
            return Err(fault.clone());
        }
        if suite.complete {
            return Ok(());
        }
        let (cause, remedy) = match &suite.limit {
            Some(limit) => (
                format!("the tests did not finish within {limit}"),
                "Raise that limit, or narrow the suite with --select.",
            ),
            None => (
                format!(
                    "the test runner stopped before the end of its report:\n{}",
                    clip(suite.output.trim(), 2000)
                ),
                "Make sure that the tests, and any that --select names, run by hand; `regreen doctor` shows what was detected.",
            ),
        };
        Err(Error::new(ErrorKind::Environment, cause, remedy))
    }

    /// Also fails if no test ran, or if all the failures are for want of something outside the code.
    pub fn require_tests_that_can_run(&self) -> Result<()> {
        self.require_working_environment()?;
        self.require_whole_commands()?;
        if !self.suite.has_a_pass()
            && self
                .target_results()
                .all(|target| target.is_check() && !target.may_hide_tests())
        {
            let cause = match self
                .suite
                .tests
                .iter()
                .filter(|test| !test.is_check())
                .count()
            {
                0 => "no tests were found".to_owned(),
                found => format!("no tests ran: {} skipped or excused", count(found, "test")),
            };
            let remedy = "Check the folder, --select and the runner's own settings.";
            return Err(Error::new(ErrorKind::Environment, cause, remedy));
        }
        let lacking: Option<Vec<&Error>> = self
            .target_results()
            .map(|test| test.lacks.as_ref())
            .collect();
        lacking
            .and_then(|all| all.first().copied())
            .map_or(Ok(()), |lack| Err(lack.clone()))
    }

    /// One project of a monorepo may lack its tools. A command of which a part cannot run is not green.
    fn require_whole_commands(&self) -> Result<()> {
        let has_run = |chain: usize| {
            self.suite
                .steps
                .iter()
                .any(|it| it.step.chain == chain && it.status != StepStatus::NotRun)
        };
        let mut missing = self
            .suite
            .obstacles()
            .filter(|(step, _)| step.origin.requirement == Requirement::Required);
        let is_needed = |step: &crate::plan::Step| {
            has_run(step.chain) || step.language.is_none() || step.inputs.is_some()
        };
        match missing.find(|(step, _)| is_needed(step)) {
            Some((_, why)) if self.targets.is_empty() => Err(why.clone()),
            _ => Ok(()),
        }
    }

    pub fn target_results(&self) -> impl Iterator<Item = &TestResult> {
        self.suite
            .failing()
            .filter(|test| self.targets.contains(&test.id))
    }

    /// Tests that passed and have to go on passing.
    pub fn passing(&self) -> impl Iterator<Item = &TestResult> {
        self.suite.with_outcome(Outcome::Passed)
    }

    /// Reruns the targets. One that sometimes passes is flaky; one that passes only alone depends on order.
    pub fn set_aside_flaky(
        &mut self,
        bed: &TestBed,
        overlay: &Overlay,
        worker: &mut dyn Worker,
    ) -> Result<()> {
        // Waiting out each hang again would cost the whole time limit.
        let may_be_flaky = |test: &&TestResult| {
            matches!(
                test.kind,
                ResultKind::Test | ResultKind::Step(StepKind::Tests | StepKind::Other)
            ) && !test.cut_short
        };
        let steady: Vec<TestResult> = self
            .target_results()
            .filter(may_be_flaky)
            .cloned()
            .collect();
        if steady.is_empty() {
            return Ok(());
        }
        let request = Request::only(steady.iter().map(|test| &test.id));
        let mut rounds = vec![passing_ids(&worker.run(&request)?, &steady)];
        let started = Instant::now();
        while rounds.len() < RERUNS.0 || (rounds.len() < RERUNS.1 && started.elapsed() < RERUN_TIME)
        {
            rounds.push(passing_ids(&worker.run(&request)?, &steady));
        }
        let passes = |test: &TestResult| {
            rounds
                .iter()
                .filter(|passed| passed.contains(&test.id))
                .count()
        };
        let (mut passes_alone, mixed): (Vec<_>, Vec<_>) = steady
            .iter()
            .filter(|test| passes(test) > 0)
            .cloned()
            .partition(|test| passes(test) == rounds.len());
        self.flaky.extend(mixed.into_iter().map(|test| test.id));
        let started = Instant::now();
        for round in 0..RERUNS.1 {
            if passes_alone.is_empty() || (round >= RERUNS.0 && started.elapsed() > 10 * RERUN_TIME)
            {
                break;
            }
            let passed = passing_ids(&bed.run(overlay, &Request::default())?, &passes_alone);
            passes_alone.retain(|test| !passed.contains(&test.id));
            self.flaky.extend(passed);
        }
        self.order_dependent = passes_alone.into_iter().map(|test| test.id).collect();
        self.targets.retain(|id| !self.flaky.contains(id));
        Ok(())
    }

    /// Runs the targets on the base. If some are newly broken, those that already failed stop being targets.
    /// Returns the targets that pass there.
    pub fn set_aside_old_failures(
        &mut self,
        bed: &TestBed,
        base: &Overlay,
        changed: &[FileChange],
    ) -> Result<Vec<TestResult>> {
        let suite = self.targets_on(bed, base)?;
        let failed_there = Comparison::new(&suite, &self.suite, changed).old_failures;
        let old: BTreeSet<String> = failed_there
            .iter()
            .map(|test| test.id.clone())
            .filter(|id| self.targets.contains(id))
            .collect();
        if old.len() < self.targets.len() {
            self.targets.retain(|id| !old.contains(id));
            self.old_failures = old;
        }
        Ok(suite
            .mended(self.target_results())
            .into_iter()
            .cloned()
            .collect())
    }

    /// How the targets do on other files, by a stored run if there is one.
    pub fn targets_on(&self, bed: &TestBed, overlay: &Overlay) -> Result<Suite> {
        match bed.recall(overlay) {
            Some(suite) => Ok(suite),
            None => bed.run(overlay, &self.request_for(self.target_results())),
        }
    }

    /// The cheapest run that shows whether these failing tests still fail, without waiting out a hang.
    pub fn request_for<'a>(&self, tests: impl IntoIterator<Item = &'a TestResult>) -> Request {
        let ids: Vec<String> = tests.into_iter().map(|test| test.id.clone()).collect();
        let alone = !ids.iter().any(|id| self.order_dependent.contains(id));
        Request {
            tests: alone.then_some(ids),
            patience: Some(self.patience()),
            ..Request::default()
        }
    }

    /// Far longer than any test that ended by itself took.
    pub fn patience(&self) -> Duration {
        resume::patience(&self.suite)
    }

    /// "2 tests fail", or "1 test and 2 checks fail".
    pub fn headline(&self) -> String {
        let tests = self
            .target_results()
            .filter(|target| !target.is_check())
            .count();
        let checks: HashSet<usize> = self
            .target_results()
            .filter(|it| it.is_check())
            .map(|it| it.step)
            .collect();
        let subject = match (tests, checks.len()) {
            (tests, 0) => count(tests, "test"),
            (0, checks) => count(checks, "check"),
            (tests, checks) => format!("{} and {}", count(tests, "test"), count(checks, "check")),
        };
        format!(
            "{subject} fail{}",
            if tests + checks.len() == 1 { "s" } else { "" }
        )
    }
}

fn passing_ids(suite: &Suite, among: &[TestResult]) -> HashSet<String> {
    suite
        .mended(among)
        .into_iter()
        .map(|test| test.id.clone())
        .collect()
}
