//! Results as they stream from a test process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Outcome, ResultKind, Suite, TestResult};
use crate::sandbox::{Finished, Limit};
use crate::text::clip;

pub(crate) const MAX_MESSAGE_BYTES: usize = 8000;

pub(crate) struct Tally {
    pub results: Vec<TestResult>,
    positions: HashMap<String, usize>,
    /// Begun and not ended, outermost first.
    running: Vec<(TestResult, Instant)>,
    /// The process said that it had run all that it meant to.
    pub ended: bool,
    began: Instant,
    last_news: Instant,
}

impl Default for Tally {
    fn default() -> Self {
        let (results, positions, running) = Default::default();
        Self {
            results,
            positions,
            running,
            ended: false,
            began: Instant::now(),
            last_news: Instant::now(),
        }
    }
}

impl Tally {
    pub fn start(&mut self, id: &str) {
        self.start_known(TestResult {
            id: id.into(),
            ..TestResult::default()
        });
    }

    /// `test` holds what is known of it beforehand, such as its place.
    pub fn start_known(&mut self, test: TestResult) {
        self.last_news = Instant::now();
        self.set_aside(&test.id);
        self.running.push((test, self.last_news));
    }

    /// The test that began last and has not ended, and for how long nothing has happened.
    pub fn running(&self) -> Option<(&str, Duration)> {
        self.running
            .last()
            .map(|(test, _)| (test.id.as_str(), self.last_news.elapsed()))
    }

    /// The test waits for its turn, and cannot be blamed for what happens meanwhile.
    pub fn set_aside(&mut self, id: &str) {
        self.running.retain(|(other, _)| other.id != id);
    }

    /// Replaces any earlier result of the same test.
    pub fn correct(&mut self, result: TestResult) {
        self.last_news = Instant::now();
        self.set_aside(&result.id);
        match self.positions.get(&result.id) {
            Some(&position) => self.results[position] = result,
            None => {
                self.positions.insert(result.id.clone(), self.results.len());
                self.results.push(result);
            }
        }
    }

    /// Keeps the worse of two results of one test, since a test can print what looks like a result.
    pub fn end(&mut self, result: TestResult) {
        match self.get(&result.id) {
            Some(earlier) if earlier.outcome >= result.outcome && !earlier.is_listed => {
                self.set_aside(&result.id)
            }
            _ => self.correct(result),
        }
    }

    pub fn get(&self, id: &str) -> Option<&TestResult> {
        self.positions
            .get(id)
            .map(|&position| &self.results[position])
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut TestResult> {
        self.positions
            .get(id)
            .map(|&position| &mut self.results[position])
    }

    pub fn passed(&self, id: &str) -> bool {
        self.get(id)
            .is_some_and(|result| result.outcome == Outcome::Passed)
    }

    /// The limit, once nothing has happened for too long. `loading` is added while no test runs.
    pub fn overdue(&self, patience: Option<Duration>, loading: Duration) -> Option<Limit> {
        let allowed = patience?
            + if self.running.is_empty() {
                loading
            } else {
                Duration::ZERO
            };
        (self.last_news.elapsed() > allowed).then_some(Limit::Time(allowed))
    }

    /// What the process reported before it ended as `finished`. `timeout` is the limit of a whole run.
    pub fn into_suite(mut self, finished: &Finished, timeout: Duration) -> Suite {
        let complete = self.ended && self.running.is_empty();
        self.fail_running_tests(finished, timeout);
        Suite {
            complete,
            has_report: true,
            tests: self.results,
            exit_code: finished.exit_code,
            limit: finished.limit,
            ..Suite::default()
        }
    }

    fn fail_running_tests(&mut self, finished: &Finished, timeout: Duration) {
        let Some((_, since)) = self.running.last() else {
            return;
        };
        // Starting up may have taken much of the time, so the test is measured against the tests alone.
        let took_most_of_the_time = since.elapsed() > (self.began.elapsed() / 2).max(timeout / 10);
        let suite_is_too_slow =
            finished.limit == Some(Limit::Time(timeout)) && !took_most_of_the_time;
        if suite_is_too_slow {
            return;
        }
        let message = match (finished.limit, finished.exit_code) {
            (Some(limit), _) => format!("the test did not end within {limit}"),
            (_, code) => format!(
                "the test process ended during this test, with exit code {}\n{}",
                code.unwrap_or(-1),
                clip(finished.output.trim(), MAX_MESSAGE_BYTES)
            ),
        };
        for (test, since) in std::mem::take(&mut self.running) {
            let (message, seconds) = (message.clone(), since.elapsed().as_secs_f64());
            self.end(TestResult {
                outcome: Outcome::Failed,
                message,
                seconds,
                cut_short: true,
                ..test
            });
        }
    }
}

/// A failure that belongs to no one test: of a build, of loading a file, of a process around its tests.
pub(crate) fn load_error(id: &str, message: &str) -> TestResult {
    let message = clip(message.trim(), MAX_MESSAGE_BYTES).into_owned();
    TestResult {
        id: id.into(),
        message,
        kind: ResultKind::LoadError,
        ..TestResult::default()
    }
}
