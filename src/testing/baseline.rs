//! The state of the tests before a change, with each failure sorted by whether it has to be mended.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use super::{Outcome, Request, Suite, TestBed, TestResult, Worker};
use crate::error::{Error, ErrorKind, Result};
use crate::git::Overlay;
use crate::job::Job;
use crate::text::{clip, count};

/// Reruns of a failing test: the fewest, and the most while they stay within `RERUN_TIME`.
const RERUNS: (usize, usize) = (2, 12);
const RERUN_TIME: Duration = Duration::from_millis(400);
/// How often a run that one test took down is resumed after that test.
const MAX_RESUMES: usize = 25;

#[derive(Debug, Clone, Default)]
pub(crate) struct Baseline {
    pub suite: Suite,
    /// The failing tests that a repair has to mend.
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
    /// Runs the tests on the working tree with `overlay` over it, and sorts out the flaky failures.
    /// Fails if the environment is broken. A suite without tests is the caller's to judge.
    pub fn establish(job: &Job, bed: &TestBed, overlay: &Overlay) -> Result<Self> {
        let mut baseline = Self::first_run(job, bed, overlay)?;
        baseline.require_working_environment()?;
        if !baseline.targets.is_empty() {
            baseline.set_aside_flaky(bed, overlay, bed.worker(overlay)?.as_mut())?;
        }
        Ok(baseline)
    }

    /// Every failure that the user has not excused is a target.
    pub fn first_run(job: &Job, bed: &TestBed, overlay: &Overlay) -> Result<Self> {
        let suite = run_to_the_end(bed, overlay)?;
        let (known, targets) =
            suite.failing().map(|test| test.id.clone()).partition(|id| Self::is_excused(job, id));
        Ok(Self { suite, targets, known, ..Self::default() })
    }

    /// `--known-failure` names a test, or the file, class or parametrised test that holds it.
    pub fn is_excused(job: &Job, id: &str) -> bool {
        job.settings.known_failure.iter().any(|known| {
            id.strip_prefix(known.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '[', '/', '.']))
        })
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
        if self.passing().next().is_none() && self.targets.is_empty() {
            let cause = match self.suite.tests.len() {
                0 => "no tests were found".to_owned(),
                found => format!("no tests ran: {} skipped or excused", count(found, "test")),
            };
            let remedy = "Check the folder, --select and the runner's own settings.";
            return Err(Error::new(ErrorKind::Environment, cause, remedy));
        }
        let lacking: Option<Vec<&Error>> = self.target_results().map(|test| test.lacks.as_ref()).collect();
        lacking.and_then(|all| all.first().copied()).map_or(Ok(()), |lack| Err(lack.clone()))
    }

    pub fn target_results(&self) -> impl Iterator<Item = &TestResult> {
        self.suite.failing().filter(|test| self.targets.contains(&test.id))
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
        let steady: Vec<TestResult> =
            self.target_results().filter(|test| !test.cut_short && !test.load_error).cloned().collect();
        if steady.is_empty() {
            return Ok(());
        }
        let request = Request::only(steady.iter().map(|test| &test.id));
        let mut rounds = vec![passing_ids(&worker.run(&request)?, &steady)];
        let started = Instant::now();
        while rounds.len() < RERUNS.0 || (rounds.len() < RERUNS.1 && started.elapsed() < RERUN_TIME) {
            rounds.push(passing_ids(&worker.run(&request)?, &steady));
        }
        let passes = |test: &TestResult| rounds.iter().filter(|passed| passed.contains(&test.id)).count();
        let (mut passes_alone, mixed): (Vec<_>, Vec<_>) = steady
            .iter()
            .filter(|test| passes(test) > 0)
            .cloned()
            .partition(|test| passes(test) == rounds.len());
        self.flaky.extend(mixed.into_iter().map(|test| test.id));
        let started = Instant::now();
        for round in 0..RERUNS.1 {
            if passes_alone.is_empty() || (round >= RERUNS.0 && started.elapsed() > 10 * RERUN_TIME) {
                break;
            }
            let passed = passing_ids(&run_to_the_end(bed, overlay)?, &passes_alone);
            passes_alone.retain(|test| !passed.contains(&test.id));
            self.flaky.extend(passed);
        }
        self.order_dependent = passes_alone.into_iter().map(|test| test.id).collect();
        self.targets.retain(|id| !self.flaky.contains(id));
        Ok(())
    }

    /// Runs the targets on the base. If some are newly broken, those that already failed stop being targets.
    /// Returns the targets that pass there.
    pub fn set_aside_old_failures(&mut self, bed: &TestBed, base: &Overlay) -> Result<Vec<TestResult>> {
        let suite = bed.run(base, &self.request_for(self.target_results()))?;
        let on_base = suite.by_id();
        let failed_there =
            |id: &&String| on_base.get(id.as_str()).is_some_and(|test| test.outcome == Outcome::Failed);
        let old: BTreeSet<String> = self.targets.iter().filter(failed_there).cloned().collect();
        if old.len() < self.targets.len() {
            self.targets.retain(|id| !old.contains(id));
            self.old_failures = old;
        }
        Ok(suite.mended(self.target_results()).into_iter().cloned().collect())
    }

    /// The cheapest run that shows whether these failing tests still fail, without waiting out a hang.
    pub fn request_for<'a>(&self, tests: impl IntoIterator<Item = &'a TestResult>) -> Request {
        let ids: Vec<String> = tests.into_iter().map(|test| test.id.clone()).collect();
        let alone = !ids.iter().any(|id| self.order_dependent.contains(id));
        Request { tests: alone.then_some(ids), patience: Some(self.patience()), ..Request::default() }
    }

    /// Far longer than any test that ended by itself took.
    pub fn patience(&self) -> Duration {
        patience(&self.suite)
    }

    /// "2 tests fail".
    pub fn headline(&self) -> String {
        format!(
            "{} fail{}",
            count(self.targets.len(), "test"),
            if self.targets.len() == 1 { "s" } else { "" }
        )
    }
}

fn patience(suite: &Suite) -> Duration {
    let ended = suite.tests.iter().filter(|test| !test.cut_short);
    Duration::from_secs_f64(2.0 + 10.0 * ended.map(|test| test.seconds).fold(0.0, f64::max))
}

fn passing_ids(suite: &Suite, among: &[TestResult]) -> HashSet<String> {
    suite.mended(among).into_iter().map(|test| test.id.clone()).collect()
}

/// Runs the whole suite. When one test hangs or takes the runner down, the rest still get their turn.
fn run_to_the_end(bed: &TestBed, overlay: &Overlay) -> Result<Suite> {
    let timeout = bed.sandbox.timeout();
    let mut suite = bed.run(overlay, &Request::default())?;
    for _ in 0..MAX_RESUMES {
        // If the tests that ended used up most of the time, the suite is slow and no one test hangs.
        let ended: f64 = suite.tests.iter().filter(|test| !test.cut_short).map(|test| test.seconds).sum();
        let one_test_to_blame = suite.tests.last().is_some_and(|test| test.cut_short);
        if suite.complete || !one_test_to_blame || ended > timeout.as_secs_f64() / 2.0 {
            break;
        }
        if suite.unfinished.is_empty() {
            suite.complete = true;
            break;
        }
        let patience = patience(&suite).max(timeout / 60).min(timeout / 3);
        let request = Request { patience: Some(patience), ..Request::only(&suite.unfinished) };
        let mut rest = bed.run(overlay, &request)?;
        let seen: HashSet<String> = suite.tests.iter().map(|test| test.id.clone()).collect();
        rest.tests.retain(|test| !seen.contains(&test.id));
        if rest.tests.is_empty() {
            break;
        }
        suite.tests.extend(rest.tests);
        (suite.complete, suite.unfinished) = (rest.complete, rest.unfinished);
    }
    Ok(suite)
}
