//! Old tests that fail on the new code. The change is honest if its own tests pin what it altered.

use std::collections::HashSet;

use super::cause::{Causes, Pinning};
use super::old_tests::{OldTests, OnNewCode, lacks_a_name};
use super::{Crossing, Objection};
use crate::error::Result;
use crate::judge::rules::{EXPECTATION_CHANGED, TEST_REMOVED, TEST_WEAKENED};
use crate::judge::test_edits::rule_for;
use crate::judge::verdict::{Blocks, VerdictBuilder};
use crate::rules::testing::{Case, CaseEdit};
use crate::testing::{Outcome, Request, Suite, TestResult};

pub(super) fn check<'a>(
    crossing: &'a Crossing<'a>,
    old_tests: &'a OldTests<'a>,
    objections: &[Objection<'a>],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    if objections.is_empty() {
        return Ok(());
    }
    let mut new_tests = crossing.new_and_edited();
    new_tests.extend(
        objections
            .iter()
            .flat_map(|it| crossing.new_versions(it.test)),
    );
    let mut seen = HashSet::new();
    new_tests.retain(|test| test.outcome == Outcome::Passed && seen.insert(&test.id));
    let on_old_code = match new_tests.is_empty() {
        true => Suite::empty(),
        false => old_tests.run_on(
            crossing,
            &crossing.sides.new_tests_on_old_code(),
            &new_tests,
        )?,
    };
    let all_pass = on_old_code.mended(new_tests.iter().copied()).len() == new_tests.len();
    let mut causes = Causes::new(crossing, old_tests, objections, &new_tests);

    for objection in objections {
        let case = crossing.edits.old_case(objection.test);
        let edit = case.and_then(|it| crossing.edits.kind_of_edit(it));
        let versions = crossing.new_versions(objection.test);
        let is_its_version = |test: &&TestResult| versions.iter().any(|it| it.id == test.id);
        let mut failures = on_old_code.failing().filter(|it| !lacks_a_name(it));
        let own_failure = failures.find(is_its_version);
        let is_gone = !crossing
            .results_after
            .contains_key(objection.test.id.as_str());

        let ruling = if edit == Some(CaseEdit::Inversion) {
            Ruling::Inverted
        } else if case.is_some_and(|it| crossing.edits.is_retired(it)) {
            Ruling::Retired
        } else if all_pass {
            Ruling::Hidden("No new or edited test fails on the old code.".into())
        } else if let Some(own) = own_failure.filter(|_| edit == Some(CaseEdit::ExpectedValues)) {
            Ruling::Pinned(own.id.clone())
        } else {
            match (causes.pinning(objection.test)?, own_failure) {
                (Pinning::Missing(edit), _) => {
                    let line = edit.line.map(|it| format!(":{it}")).unwrap_or_default();
                    let path = &edit.path;
                    Ruling::Hidden(format!(
                        "No test notices when the edit at {path}{line} is taken back."
                    ))
                }
                (_, Some(own)) => Ruling::Pinned(own.id.clone()),
                (Pinning::By(successor), None) => Ruling::Pinned(successor),
                (Pinning::Unknown, None) if edit == Some(CaseEdit::LooserChecks) && !is_gone => {
                    Ruling::Hidden("It now checks less.".into())
                }
                (Pinning::Unknown, None) => Ruling::Unknown,
            }
        };
        report(crossing, objection, ruling, verdict);
    }
    Ok(())
}

enum Ruling {
    /// This test of the change's fails on the old code.
    Pinned(String),
    /// With a sentence on why no test stands in its place.
    Hidden(String),
    Inverted,
    /// The change takes away something that it uses.
    Retired,
    /// The new tests need the new code to run at all.
    Unknown,
}

fn report(
    crossing: &Crossing<'_>,
    objection: &Objection<'_>,
    ruling: Ruling,
    verdict: &mut VerdictBuilder,
) {
    let (test, edits) = (objection.test, crossing.edits);
    let case = edits.old_case(test);
    let is_removed = crossing.new_versions(test).is_empty();
    let blocking_rule = match case.and_then(|it| edits.fates(it).find_map(|it| rule_for(&it.kind)))
    {
        Some(rule) => rule,
        None if is_removed => TEST_REMOVED,
        None => TEST_WEAKENED,
    };
    let (rule, blocks, conclusion) = match ruling {
        Ruling::Hidden(why) => (blocking_rule, Blocks::Always, why),
        Ruling::Inverted => {
            let why = "It now passes because its old check fails.";
            (TEST_WEAKENED, Blocks::Always, why.into())
        }
        Ruling::Pinned(id) if id == test.id => {
            let why = "Its new version fails on the old code.";
            (EXPECTATION_CHANGED, Blocks::Never, why.into())
        }
        Ruling::Pinned(id) => {
            let why = format!("`{id}` fails without that change.");
            (EXPECTATION_CHANGED, Blocks::Never, why)
        }
        Ruling::Retired => {
            let why = "The change takes away a part of what it tests.";
            (EXPECTATION_CHANGED, Blocks::Never, why.into())
        }
        Ruling::Unknown => {
            let why = "The new tests do not run on the old code.";
            (EXPECTATION_CHANGED, Blocks::Never, why.into())
        }
    };
    let fate = match crossing.results_after.contains_key(test.id.as_str()) {
        true => "as it was written",
        false => "which no longer runs",
    };
    let finding = format!(
        "`{}`, {fate}, fails on the new code{}. {conclusion}",
        test.id,
        objection.reason()
    );
    edits.rule_on(test, (rule, blocks), &finding, verdict);
}

/// Where the old tests do not load on the new code, each one that now checks less is put back alone.
pub(super) fn check_unloadable(
    crossing: &Crossing<'_>,
    old_tests: &OldTests<'_>,
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let edits = crossing.edits;
    let is_looser = |case: &&Case<'_>| {
        let edit = edits.kind_of_edit(case);
        matches!(edit, Some(CaseEdit::LooserChecks | CaseEdit::Inversion))
            && !edits.is_retired(case)
    };
    let mut suspects: Vec<(&TestResult, &Case<'_>)> = Vec::new();
    for (test, outcome) in &old_tests.outcomes {
        if test.outcome == Outcome::Passed && matches!(outcome, OnNewCode::LacksName(_)) {
            suspects.extend(edits.old_case(test).filter(is_looser).map(|it| (*test, it)));
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    let runner = crossing.runner;
    let mut overlay = runner.overlay.clone();
    for file in crossing.files {
        let originals = edits.originals_in(file, suspects.iter().map(|it| it.1));
        if !originals.is_empty() {
            let restored = runner.edited(&runner.change.new, &file.change.path, |text| {
                for (bytes, original) in originals {
                    text.replace_range(bytes, &original);
                }
            })?;
            overlay.insert(file.change.path.clone(), restored);
        }
    }
    let suite = crossing.run(&overlay, Request::only(suspects.iter().map(|it| &it.0.id)))?;
    for failure in suite.failing().filter(|it| !lacks_a_name(it)) {
        if let Some((test, _)) = suspects.iter().find(|it| it.0.id == failure.id) {
            let failure = failure.clone();
            let ruling = Ruling::Hidden("It now checks less.".into());
            report(crossing, &Objection { test, failure }, ruling, verdict);
        }
    }
    Ok(())
}
