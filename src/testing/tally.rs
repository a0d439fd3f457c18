//! Results as they stream from a test process, and carrying on after a test that takes the process down.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Outcome, Request, Suite, TestResult};
use crate::error::Result;
use crate::sandbox::{Finished, Limit};
use crate::text::clip;

const MAX_RESUMES: usize = 25;
pub(crate) const MAX_MESSAGE_BYTES: usize = 8000;

pub(crate) struct Tally {
    pub results: Vec<TestResult>,
    positions: HashMap<String, usize>,
    /// Begun and not ended, outermost first.
    running: Vec<(String, Instant)>,
    /// The process said that it had run all that it meant to.
    pub ended: bool,
    last_news: Instant,
}

impl Default for Tally {
    fn default() -> Self {
        let (results, positions, running) = Default::default();
        Self { results, positions, running, ended: false, last_news: Instant::now() }
    }
}

impl Tally {
    pub fn start(&mut self, id: &str) {
        self.last_news = Instant::now();
        self.set_aside(id);
        self.running.push((id.into(), self.last_news));
    }

    /// The test waits for its turn, and cannot be blamed for what happens meanwhile.
    pub fn set_aside(&mut self, id: &str) {
        self.running.retain(|(other, _)| other != id);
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
            Some(earlier) if earlier.outcome >= result.outcome => self.set_aside(&result.id),
            _ => self.correct(result),
        }
    }

    pub fn get(&self, id: &str) -> Option<&TestResult> {
        self.positions.get(id).map(|&position| &self.results[position])
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut TestResult> {
        self.positions.get(id).map(|&position| &mut self.results[position])
    }

    pub fn passed(&self, id: &str) -> bool {
        self.get(id).is_some_and(|result| result.outcome == Outcome::Passed)
    }

    /// The limit, once nothing has happened for too long. `loading` is added while no test runs.
    pub fn overdue(&self, patience: Option<Duration>, loading: Duration) -> Option<Limit> {
        let allowed = patience? + if self.running.is_empty() { loading } else { Duration::ZERO };
        (self.last_news.elapsed() > allowed).then_some(Limit::Time(allowed))
    }

    /// Fails the tests that were running when the process ended, unless the suite as a whole was too slow.
    fn blame(&mut self, finished: &Finished, timeout: Duration) -> bool {
        let Some((_, since)) = self.running.last() else { return finished.limit.is_none() };
        if finished.limit == Some(Limit::Time(timeout)) && since.elapsed() < timeout / 2 {
            return false;
        }
        let message = match (finished.limit, finished.exit_code) {
            (Some(limit), _) => format!("the test did not end within {limit}"),
            (_, code) => format!(
                "the test process ended during this test, with exit code {}\n{}",
                code.unwrap_or(-1),
                clip(finished.output.trim(), MAX_MESSAGE_BYTES)
            ),
        };
        for (id, since) in std::mem::take(&mut self.running) {
            let seconds = since.elapsed().as_secs_f64();
            self.end(TestResult {
                id,
                message: message.clone(),
                seconds,
                cut_short: true,
                ..TestResult::default()
            });
        }
        true
    }
}

/// Calls `attempt` with the results so far and the patience for one test, until it reaches the end of
/// the tests that have no result yet, or gets no further.
pub(crate) fn run_to_the_end(
    request: &Request,
    timeout: Duration,
    mut attempt: impl FnMut(&Tally, Option<Duration>) -> Result<(Tally, Finished)>,
) -> Result<Suite> {
    let (mut all, mut suite, mut patience) = (Tally::default(), Suite::default(), request.patience);
    let started = Instant::now();
    for round in 0..MAX_RESUMES {
        let (mut tally, finished) = attempt(&all, patience)?;
        suite.complete = tally.ended && tally.running.is_empty();
        let can_resume = !suite.complete && tally.blame(&finished, timeout);
        let known = all.results.len();
        tally.results.into_iter().for_each(|result| all.end(result));
        suite.limit = suite.limit.or(finished.limit);
        if round == 0 {
            (suite.exit_code, suite.output) = (finished.exit_code, finished.output);
        }
        let out_of_time = request.budget.is_some_and(|budget| started.elapsed() > budget);
        if !can_resume || all.results.len() == known || out_of_time {
            break;
        }
        // One hang has used up the whole time limit. Others do not get that long.
        if finished.limit == Some(Limit::Time(timeout)) {
            let ended = all.results.iter().filter(|result| !result.cut_short);
            let slowest = ended.map(|result| result.seconds).fold(0.0, f64::max);
            patience = Some(Duration::from_secs_f64(2.0 + 10.0 * slowest).max(timeout / 60));
        }
    }
    suite.tests = all.results;
    Ok(suite)
}

/// A failure that belongs to no one test: of a build, of loading a file, of a process around its tests.
pub(crate) fn load_error(id: &str, message: &str) -> TestResult {
    let message = clip(message.trim(), MAX_MESSAGE_BYTES).into_owned();
    TestResult { id: id.into(), message, load_error: true, ..TestResult::default() }
}

/// Adds a part to the whole. The whole must start out as complete.
pub(crate) fn absorb(whole: &mut Suite, part: Suite) {
    whole.complete &= part.complete;
    whole.limit = whole.limit.or(part.limit);
    if whole.exit_code == Some(0) {
        whole.exit_code = part.exit_code;
    }
    whole.tests.extend(part.tests);
    whole.unfinished.extend(part.unfinished);
    whole.output = clip(&(std::mem::take(&mut whole.output) + &part.output), 64 << 10).into_owned();
    whole.environment_fault = whole.environment_fault.take().or(part.environment_fault);
    if let Some(coverage) = part.coverage {
        whole.coverage.get_or_insert_default().merge(coverage);
    }
}

/// What [`absorb`] starts from.
pub(crate) fn nothing_yet() -> Suite {
    Suite { complete: true, exit_code: Some(0), ..Suite::default() }
}
