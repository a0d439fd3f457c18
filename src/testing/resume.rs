//! Carrying on after a test that hangs or takes its process down, so that the others still get their turn.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::{Outcome, Request, Suite};
use crate::error::Result;
use crate::sandbox::Limit;

const MAX_RESUMES: usize = 25;

/// Calls `attempt` until it reaches the end of the tests that have no result yet, or gets no further.
/// The exit code and the output are those of the first attempt.
pub(crate) fn run_to_the_end(
    request: &Request,
    timeout: Duration,
    mut attempt: impl FnMut(&Request) -> Result<Suite>,
) -> Result<Suite> {
    let started = Instant::now();
    let mut suite = attempt(request)?;
    let mut resumes = was_ended_by_a_test(&suite);
    for _ in 0..MAX_RESUMES {
        if !resumes
            || request.is_overdue()
            || request
                .budget
                .is_some_and(|budget| started.elapsed() > budget)
        {
            break;
        }
        let done: HashSet<String> = suite.tests.iter().map(|test| test.id.clone()).collect();
        // One hang has used up the whole time limit. Others do not get that long.
        let timed_out = suite.limit == Some(Limit::Time(timeout));
        let patience = if timed_out {
            Some(patience(&suite).max(timeout / 60))
        } else {
            request.patience
        };
        let mut rest = attempt(&Request {
            done: done.iter().cloned().collect(),
            patience,
            ..request.clone()
        })?;
        rest.tests.retain(|test| !done.contains(&test.id));
        resumes = was_ended_by_a_test(&rest);
        (suite.complete, suite.unfinished) = (true, Vec::new());
        let exit_code = suite.exit_code;
        suite.absorb(Suite {
            output: String::new(),
            ..rest
        });
        suite.exit_code = exit_code;
    }
    Ok(suite)
}

/// Far longer than any test that ended by itself took.
pub(super) fn patience(suite: &Suite) -> Duration {
    let ended = suite.tests.iter().filter(|test| !test.cut_short);
    Duration::from_secs_f64(2.0 + 10.0 * ended.map(|test| test.seconds).fold(0.0, f64::max))
}

/// A run that stops early with no failure to show for it is not resumed: that could make it look green.
fn was_ended_by_a_test(suite: &Suite) -> bool {
    let is_to_blame = |test: &super::TestResult| test.cut_short || suite.limit.is_none();
    !suite.complete
        && suite.environment_fault.is_none()
        && suite.with_outcome(Outcome::Failed).any(is_to_blame)
}
