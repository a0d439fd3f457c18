//! Judges the edits to tests by running them: the old tests on the new code, and the new tests on the old.
//!
//! | The old test, on the old code | on the new code | Decided in |
//! |---|---|---|
//! | passes | passes, but it is skipped or gone | `skipped`, `gone` |
//! | passes | fails | `contradicted` |
//! | fails | fails, and its new version passes | `made_green` |
//!
//! An old test that cannot run on the new code says nothing, and its shape decides.

mod cause;
mod concerned;
mod contradicted;
mod gone;
mod made_green;
mod mixed_file;
mod old_tests;
mod remaining;
mod sides;
mod skipped;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use self::old_tests::{OldTests, OnNewCode};
use self::sides::Sides;
use super::rules::INCOMPLETE_RUN;
use super::runner::ChangeRunner;
use super::test_edits::TestEdits;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::git::Overlay;
use crate::lang::Language;
use crate::rules::Versions;
use crate::sandbox::Limit;
use crate::testing::{Comparison, Outcome, Request, Suite, TestResult};
use crate::text::clip;

/// What the runs across a change work with.
struct Crossing<'a> {
    runner: &'a ChangeRunner<'a>,
    files: &'a [Versions<'a>],
    edits: &'a TestEdits<'a>,
    sides: Sides,
    after: &'a Suite,
    results_before: HashMap<&'a str, &'a TestResult>,
    results_after: HashMap<&'a str, &'a TestResult>,
    /// What cut one of these runs short, if anything did.
    limit_hit: Cell<Option<Limit>>,
}

/// An old test, and how it fails on the new code.
struct Objection<'a> {
    test: &'a TestResult,
    failure: TestResult,
}

pub(super) fn check<'a>(
    runner: &'a ChangeRunner<'a>,
    files: &'a [Versions<'a>],
    edits: &'a TestEdits<'a>,
    (after, comparison): (&'a Suite, &Comparison<'a>),
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let crossing = Crossing::new(runner, files, edits, after)?;
    skipped::check(&crossing, &comparison.newly_skipped, verdict);

    let vanished = gone::unaccounted(&crossing, &comparison.vanished);
    let concerned = concerned::tests(&crossing, &vanished);
    let old_tests = OldTests::run(&crossing, &concerned)?;
    let (mut contradicted, mut still_failing, mut lost) = (Vec::new(), Vec::new(), Vec::new());
    for (test, outcome) in &old_tests.outcomes {
        let is_gone = vanished.iter().any(|it| it.id == test.id);
        match (test.outcome, outcome.clone()) {
            (Outcome::Failed, OnNewCode::Fails(failure) | OnNewCode::LacksName(failure)) => {
                still_failing.push(Objection { test, failure });
            }
            (_, OnNewCode::Fails(failure)) => contradicted.push(Objection { test, failure }),
            (_, outcome) if is_gone => lost.push((*test, outcome)),
            (_, _) => {}
        }
    }
    contradicted::check(&crossing, &old_tests, &contradicted, verdict)?;
    contradicted::check_unloadable(&crossing, &old_tests, verdict)?;
    made_green::check(&crossing, &still_failing, verdict);
    gone::check(&crossing, &lost, verdict)?;

    edits.judge_the_rest(|case| old_tests.evidence_on(&crossing, case), verdict);
    if let Some(limit) = crossing.limit_hit.get() {
        let finding = format!("One side's tests, run on the other side's code, hit {limit}.");
        verdict.add(INCOMPLETE_RUN, Blocks::Always, None, None, &finding);
    }
    Ok(())
}

/// The old tests that [`check`] would run on the new code.
pub(super) fn concerned_ids<'a>(
    runner: &'a ChangeRunner<'a>,
    files: &'a [Versions<'a>],
    edits: &'a TestEdits<'a>,
    (after, comparison): (&'a Suite, &Comparison<'a>),
) -> Result<HashSet<String>> {
    let crossing = Crossing::new(runner, files, edits, after)?;
    let concerned = concerned::tests(&crossing, &comparison.vanished);
    Ok(concerned.iter().map(|test| test.id.clone()).collect())
}

impl<'a> Crossing<'a> {
    fn new(
        runner: &'a ChangeRunner<'a>,
        files: &'a [Versions<'a>],
        edits: &'a TestEdits<'a>,
        after: &'a Suite,
    ) -> Result<Self> {
        Ok(Self {
            runner,
            files,
            edits,
            sides: Sides::of(runner, files)?,
            after,
            results_before: runner.baseline.suite.by_id(),
            results_after: after.by_id(),
            limit_hit: Cell::default(),
        })
    }

    /// A test that hangs on the other side's code should not cost the whole time limit.
    fn run(&self, overlay: &Overlay, request: Request) -> Result<Suite> {
        let request = Request {
            patience: Some(self.runner.patience()),
            ..request
        };
        let suite = self.runner.bed.run(overlay, &request)?;
        let limit = suite.limit.filter(|_| !suite.complete);
        self.limit_hit.set(self.limit_hit.get().or(limit));
        Ok(suite)
    }

    /// The results of the run with the change that stand for an old test: itself, its rows or its new name.
    fn new_versions(&self, test: &TestResult) -> Vec<&'a TestResult> {
        if let Some(same) = self.results_after.get(test.id.as_str()) {
            return vec![same];
        }
        let ran = self.after.tests.iter();
        let ran = ran.filter(|it| it.is_test() && it.outcome != Outcome::Skipped);
        match self.edits.old_case(test) {
            Some(old) => {
                let new = self.edits.new_version(old);
                ran.filter(|it| new.is_some_and(|case| self.edits.is_result_of(it, case)))
                    .collect()
            }
            None => ran.filter(|it| family(it) == family(test)).collect(),
        }
    }

    /// The passing tests that the change adds, or whose own code it edits.
    fn new_and_edited(&self) -> Vec<&'a TestResult> {
        let edited = self.edits.written_cases();
        let is_written = |test: &&TestResult| {
            !self.results_before.contains_key(test.id.as_str())
                || edited.iter().any(|it| self.edits.is_result_of(test, it))
        };
        self.after
            .with_outcome(Outcome::Passed)
            .filter(is_written)
            .collect()
    }
}

impl Objection<'_> {
    /// The first line of the failure, as a clause.
    fn reason(&self) -> String {
        let mut lines = self.failure.message.lines().map(str::trim);
        match lines.find(|line| !line.is_empty()) {
            Some(line) => format!(" ({})", clip(line.trim_end_matches('.'), 160)),
            None => String::new(),
        }
    }
}

/// What the rows of one parametrised test share. A JavaScript title has no marker, so its file stands in.
fn family(test: &TestResult) -> &str {
    let file = test.file.as_deref().unwrap_or_default();
    let rows = match Language::of(file).map(Language::family) {
        Some(Language::JavaScript) => return file,
        Some(Language::Go) => {
            let name = test.id.rfind("::").unwrap_or(0);
            test.id[name..].find('/').map(|at| name + at)
        }
        Some(_) | None => test.id.find('['),
    };
    &test.id[..rows.unwrap_or(test.id.len())]
}
