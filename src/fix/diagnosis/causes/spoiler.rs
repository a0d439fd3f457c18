//! Finds the test that makes another fail by running before it.

use super::Cause;
use crate::delta_debugging::minimise;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::testing::{Outcome, Request, TestResult};

/// Enough to halve a suite of a few thousand tests down to one.
const MAX_RUNS: usize = 26;
const MAX_NAMED: usize = 3;

pub(super) fn find(case: &RepairCase) -> Result<Option<Cause>> {
    let baseline = case.baseline;
    let mut targets = baseline.target_results();
    let Some(victim) = targets.find(|it| baseline.order_dependent.contains(&it.id)) else {
        return Ok(None);
    };
    case.events
        .stage("Looking for the test that spoils another");
    let earlier = baseline
        .suite
        .tests
        .iter()
        .take_while(|it| it.id != victim.id);
    let earlier: Vec<&TestResult> = earlier
        .filter(|it| it.is_test() && it.step == victim.step && it.outcome != Outcome::Skipped)
        .collect();
    let mut runs = 0;
    let mut first_that_spoils = |sets: &[Vec<usize>]| {
        for set in sets.iter().take(MAX_RUNS - runs) {
            runs += 1;
            let tests = set.iter().map(|&index| earlier[index]).chain([victim]);
            let suite = case
                .bed
                .run(case.start, &Request::only(tests.map(|it| &it.id)))?;
            if suite.failing().any(|it| it.id == victim.id) {
                return Ok(Some(set.clone()));
            }
        }
        Ok(None)
    };
    let spoilers = match first_that_spoils(&[(0..earlier.len()).collect()])? {
        Some(all) => minimise(all, first_that_spoils)?,
        None => Vec::new(),
    };
    let victim = &victim.id;
    if spoilers.is_empty() || spoilers.len() > MAX_NAMED {
        return Ok(Some(Cause {
            finding: format!("`{victim}` passes alone, and fails in the whole suite."),
            remedy: "Look for state that other tests, or loading them, leave behind.".into(),
            suspects: Vec::new(),
        }));
    }
    let names = Vec::from_iter(
        spoilers
            .iter()
            .map(|&index| format!("`{}`", earlier[index].id)),
    );
    Ok(Some(Cause {
        finding: format!(
            "`{victim}` passes alone, and fails after {}.",
            names.join(" and ")
        ),
        remedy: format!("Make {} put back the state that it changes.", names[0]),
        suspects: Vec::new(),
    }))
}
