//! Runs the old tests on the new code.

use super::Crossing;
use super::mixed_file::Side;
use crate::error::Result;
use crate::git::Overlay;
use crate::judge::test_edits::Evidence;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::words;
use crate::rules::testing::{Case, Retired};
use crate::testing::{Outcome, Request, ResultKind, Suite, TestResult};

#[derive(Debug, Clone)]
pub(super) enum OnNewCode {
    Passes,
    Fails(TestResult),
    /// It does not load, or it uses a name that the change took away.
    LacksName(TestResult),
    /// It did not run, or it did not give the same result twice.
    Unknown,
}

pub(super) struct OldTests<'a> {
    pub outcomes: Vec<(&'a TestResult, OnNewCode)>,
    /// The tests cannot be run apart from the rest of the suite.
    needs_whole_suite: bool,
}

impl<'a> OldTests<'a> {
    pub fn run(crossing: &Crossing<'a>, tests: &[&'a TestResult]) -> Result<Self> {
        let mut old_tests = Self {
            outcomes: Vec::new(),
            needs_whole_suite: false,
        };
        let retired = Retired::by(crossing.files);
        let read = |suite: &Suite| {
            let outcome = |test: &&'a TestResult| (*test, outcome_in(suite, test, &retired));
            Vec::from_iter(tests.iter().map(outcome))
        };
        // Where one half is unchanged, a run that has been made already gives the answer.
        if tests.is_empty() || !crossing.sides.edits_code() {
            old_tests.outcomes = read(&crossing.runner.baseline.suite);
            return Ok(old_tests);
        }
        if !crossing.sides.edits_tests() {
            old_tests.outcomes = read(crossing.after);
            return Ok(old_tests);
        }
        let overlay = crossing.sides.on_new_code(Side::Old, &[]);
        old_tests.outcomes = read(&old_tests.run_on(crossing, &overlay, tests)?);

        let failing = old_tests.newly_failing();
        if !failing.is_empty() {
            let control = old_tests.run_on(crossing, crossing.sides.base(), &failing)?;
            old_tests.needs_whole_suite = control.mended(failing.clone()).len() < failing.len();
            let again = old_tests.run_on(crossing, &overlay, &failing)?;
            let passed = again.mended(failing);
            for (test, outcome) in &mut old_tests.outcomes {
                if passed.iter().any(|it| it.id == test.id) {
                    *outcome = OnNewCode::Unknown;
                }
            }
        }
        Ok(old_tests)
    }

    pub fn run_on(
        &self,
        crossing: &Crossing<'_>,
        overlay: &Overlay,
        tests: &[&TestResult],
    ) -> Result<Suite> {
        let request = match self.needs_whole_suite {
            true => Request::default(),
            false => Request::only(tests.iter().map(|test| &test.id)),
        };
        crossing.run(overlay, request)
    }

    fn newly_failing(&self) -> Vec<&'a TestResult> {
        let fails = |(test, outcome): &&(&TestResult, OnNewCode)| {
            test.outcome == Outcome::Passed && matches!(outcome, OnNewCode::Fails(_))
        };
        self.outcomes.iter().filter(fails).map(|it| it.0).collect()
    }

    /// What the runs showed of the old version of a test.
    pub fn evidence_on(&self, crossing: &Crossing<'_>, case: &Case<'_>) -> Evidence {
        let is_its = |test: &TestResult| crossing.edits.is_result_of(test, case);
        let before = &crossing.runner.baseline.suite;
        let may_have_run = before.steps.iter().any(|step| step.is_opaque())
            || before.failing().any(TestResult::may_hide_tests)
            || before
                .tests
                .iter()
                .any(|test| test.outcome != Outcome::Skipped && is_its(test));
        let mut own = self
            .outcomes
            .iter()
            .filter(|(test, _)| is_its(test))
            .peekable();
        if own.peek().is_some() && own.all(|(_, it)| matches!(it, OnNewCode::Passes)) {
            Evidence::StillPasses
        } else if may_have_run {
            Evidence::None
        } else {
            Evidence::NeverRan
        }
    }
}

fn outcome_in(suite: &Suite, test: &TestResult, retired: &Retired<'_>) -> OnNewCode {
    let result = suite.tests.iter().find(|it| it.id == test.id);
    match result.map(|it| (it, it.outcome)) {
        Some((_, Outcome::Passed)) => OnNewCode::Passes,
        Some((failure, Outcome::Failed)) if failure.lacks.is_none() => {
            let names_what_is_gone = words(headline(failure)).any(|word| retired.includes(word));
            if failure.is_load_error() || lacks_a_name(failure) && names_what_is_gone {
                OnNewCode::LacksName(failure.clone())
            } else {
                OnNewCode::Fails(failure.clone())
            }
        }
        Some(_) => OnNewCode::Unknown,
        None => match suite.failing().find(|it| it.may_hide_tests()) {
            Some(unloadable) => OnNewCode::LacksName(unloadable.clone()),
            None => OnNewCode::Unknown,
        },
    }
}

fn headline(failure: &TestResult) -> &str {
    failure
        .message
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
}

/// Whether it failed for want of a name, which says nothing of what the code does.
pub(super) fn lacks_a_name(failure: &TestResult) -> bool {
    let signs = TEST_WORDS.missing_name_errors;
    failure.kind != ResultKind::Test || signs.iter().any(|sign| headline(failure).contains(sign))
}
