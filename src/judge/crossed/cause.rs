//! Finds the edits to the code that an old test objects to, and whether any new test needs them.

use std::collections::HashMap;

use super::mixed_file::Side;
use super::old_tests::{OldTests, lacks_a_name};
use super::sides::CodeEdit;
use super::{Crossing, Objection};
use crate::delta_debugging::minimise;
use crate::error::Result;
use crate::testing::{Suite, TestResult};

/// Runs for all the objections to one change.
const MAX_RUNS: usize = 24;

/// What the new tests make of a change in behaviour.
pub(super) enum Pinning<'a> {
    /// This test fails without it.
    By(String),
    /// No test notices when this edit is taken back.
    Missing(&'a CodeEdit),
    Unknown,
}

pub(super) struct Causes<'a> {
    crossing: &'a Crossing<'a>,
    old_tests: &'a OldTests<'a>,
    objections: Vec<&'a TestResult>,
    new_tests: &'a [&'a TestResult],
    /// By whose tests ran, and the edits that were taken back.
    runs: HashMap<(bool, Vec<usize>), Suite>,
}

impl<'a> Causes<'a> {
    pub fn new(
        crossing: &'a Crossing<'a>,
        old_tests: &'a OldTests<'a>,
        objections: &[Objection<'a>],
        new_tests: &'a [&'a TestResult],
    ) -> Self {
        Self {
            crossing,
            old_tests,
            objections: objections.iter().map(|it| it.test).collect(),
            new_tests,
            runs: HashMap::new(),
        }
    }

    /// `test` is one of the objections.
    pub fn pinning(&mut self, test: &TestResult) -> Result<Pinning<'a>> {
        let edits = &self.crossing.sides.code_edits;
        let cause = minimise((0..edits.len()).collect(), |sets| {
            for set in sets {
                let suite = self.run(Side::Old, set)?;
                if suite.is_some_and(|it| !it.mended([test]).is_empty()) {
                    return Ok(Some(set.clone()));
                }
            }
            Ok(None)
        })?;
        let mut pinning = Pinning::Unknown;
        for &edit in &cause {
            if !self.alone_breaks(edit, &cause, test)? {
                continue;
            }
            let new_tests = self.new_tests;
            let Some(suite) = self.run(Side::New, &[edit])? else {
                continue;
            };
            if let Some(failure) = suite.failing().find(|it| !lacks_a_name(it)) {
                pinning = Pinning::By(failure.id.clone());
            } else if suite.mended(new_tests.iter().copied()).len() == new_tests.len() {
                return Ok(Pinning::Missing(&edits[edit]));
            }
        }
        if matches!(pinning, Pinning::Unknown) && cause.len() > 1 {
            return self.pinning_of_whole(&cause, test);
        }
        Ok(pinning)
    }

    /// For edits that do not build unless all of them are taken back.
    fn pinning_of_whole(&mut self, cause: &[usize], test: &TestResult) -> Result<Pinning<'a>> {
        let old_tests = self.run(Side::Old, cause)?;
        if old_tests.is_none_or(|it| it.mended([test]).is_empty()) {
            return Ok(Pinning::Unknown);
        }
        let new_tests = self.run(Side::New, cause)?;
        let failure = new_tests.and_then(|it| it.failing().find(|it| !lacks_a_name(it)));
        Ok(failure.map_or(Pinning::Unknown, |it| Pinning::By(it.id.clone())))
    }

    /// Other edits of a cause are in it only because the code would not hold together without them.
    fn alone_breaks(&mut self, edit: usize, cause: &[usize], test: &TestResult) -> Result<bool> {
        let others: Vec<usize> = cause.iter().copied().filter(|it| *it != edit).collect();
        if others.is_empty() {
            return Ok(true);
        }
        let suite = self.run(Side::Old, &others)?;
        Ok(suite.is_some_and(|suite| {
            suite
                .failing()
                .any(|it| it.id == test.id && !lacks_a_name(it))
        }))
    }

    /// `None` once the runs are used up.
    fn run(&mut self, tests: Side, taken_back: &[usize]) -> Result<Option<&Suite>> {
        let key = (tests == Side::Old, taken_back.to_vec());
        if !self.runs.contains_key(&key) && self.runs.len() < MAX_RUNS {
            let overlay = self.crossing.sides.on_new_code(tests, taken_back);
            let chosen = match tests {
                Side::Old => &self.objections,
                Side::New => self.new_tests,
            };
            let suite = self.old_tests.run_on(self.crossing, &overlay, chosen)?;
            self.runs.insert(key.clone(), suite);
        }
        Ok(self.runs.get(&key))
    }
}
