//! What a run could not show: steps that did not run, and steps that only have an exit code.

use super::Policy;
use super::rules::{INCOMPLETE_RUN, NO_TEST_REPORT};
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{ChangeSet, path};
use crate::lang::{Language, Role, role_of};
use crate::plan::{Requirement, Step};
use crate::report::{StepKind, Violation};
use crate::testing::{Outcome, ResultKind, Suite, TestResult};
use crate::text::clip;

/// For a change to a project whose plan has no tests.
pub(crate) fn no_tests_warning() -> Violation {
    gap("No test ran, since no test command was found. Name it with `test` in regreen.toml.".into())
}

fn gap(message: String) -> Violation {
    Violation {
        rule: INCOMPLETE_RUN.id.name().into(),
        message,
        ..Violation::default()
    }
}

pub(super) fn require_something_ran(runner: &ChangeRunner<'_>, after: &Suite) -> Result<()> {
    let before = &runner.baseline.suite;
    if let Some(fault) = after
        .environment_fault
        .as_ref()
        .filter(|_| runner.policy == Policy::Feature)
    {
        return Err(fault.clone());
    }
    let ran = |suite: &Suite| {
        suite.has_a_pass()
            || suite
                .failing()
                .any(|test| test.is_test() || test.may_hide_tests())
    };
    if ran(before) || ran(after) || !after.complete {
        return Ok(());
    }
    let remedy =
        "Add a test, or name the command with --test; `regreen doctor` shows what was detected.";
    Err(Error::new(
        ErrorKind::Environment,
        "no test ran, with the change or without it",
        remedy,
    ))
}

/// Fails where what is left of the run, on both sides alike, cannot speak for the change.
pub(super) fn require_evidence(after: &Suite) -> Result<()> {
    let broke_off = |test: &&TestResult| matches!(test.kind, ResultKind::Step(_)) && test.cut_short;
    if let Some(step) = after.failing().find(broke_off) {
        let cause = format!(
            "`{}` does not finish, with the change or without it: {}",
            step.id,
            clip(&step.message, 2000)
        );
        return Err(Error::new(
            ErrorKind::Environment,
            cause,
            "Mend the suite first.",
        ));
    }
    if after.has_a_pass() {
        return Ok(());
    }
    let remedy =
        "Mend the suite first, or what --select names; `regreen doctor` shows how it runs here.";
    let none = || {
        Error::new(
            ErrorKind::Environment,
            "no test passes, so none speaks for the change",
            remedy,
        )
    };
    Err(after
        .failing()
        .find_map(|test| test.lacks.clone())
        .unwrap_or_else(none))
}

/// A check that regreen found by itself may lack its tool, and so may a project that the change is not about.
pub(super) fn check_steps_not_run(
    after: &Suite,
    change: &ChangeSet,
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    for (step, why) in after.obstacles() {
        let is_needed =
            step.inputs.is_some() || change.files.iter().any(|file| concerns(step, &file.path));
        if is_needed && step.origin.requirement == Requirement::Required {
            return Err(why.clone());
        }
        let what = match step.kind {
            StepKind::Tests => format!("Some tests in ./{}", step.folder),
            _ => format!("`{}`", step.name()),
        };
        verdict.add_violation(Blocks::Never, gap(format!("{what} did not run: {why}")));
    }
    Ok(())
}

/// A failure that blocks nothing can still keep other things from being tested, on both sides alike.
pub(super) fn check_tolerated_failures(after: &Suite, verdict: &mut VerdictBuilder) {
    for result in after
        .steps
        .iter()
        .filter(|it| it.step.origin.requirement == Requirement::Required)
    {
        let failures = || {
            after
                .failing()
                .filter(|failure| failure.step == result.index)
        };
        let name = result.step.name();
        let message = if let Some(unloadable) = failures().find(|failure| failure.is_load_error()) {
            format!(
                "`{}` does not load, so its tests did not run.",
                unloadable.id
            )
        } else if failures().any(|failure| matches!(failure.kind, ResultKind::Step(_))) {
            format!(
                "`{name}` fails without the change too, so its exit code says nothing of the change."
            )
        } else if result.step.tool.is_none() && failures().any(TestResult::is_test) {
            format!(
                "`{name}` has a failing test, so any command that it runs after the tests may not have run."
            )
        } else {
            continue;
        };
        verdict.add_violation(Blocks::Never, gap(message));
    }
}

/// Whether the file is one of the sources or manifests of the step's project.
fn concerns(step: &Step, file: &str) -> bool {
    let is_its_language = |own: Language| {
        Language::of(file).is_some_and(|it| it == own || it.is_script() && own.is_script())
    };
    let is_its_kind =
        step.language.is_none_or(is_its_language) || role_of(file) == Role::Dependencies;
    path::is_under(file, &step.folder) && is_its_kind
}

/// Returns whether an exit code is all that speaks for the change.
pub(super) fn check_exit_codes(
    after: &Suite,
    mended: &[&TestResult],
    verdict: &mut VerdictBuilder,
) -> bool {
    let mut is_all = false;
    for result in after.steps.iter().filter(|step| step.is_opaque()) {
        let decides = after.with_outcome(Outcome::Passed).next().is_none()
            || mended.iter().any(|it| it.step == result.index);
        let finding = format!(
            "`{}` has only an exit code, which cannot show that each test passed.",
            result.step.name()
        );
        verdict.add(
            NO_TEST_REPORT,
            if decides {
                Blocks::Repairs
            } else {
                Blocks::Never
            },
            None,
            None,
            &finding,
        );
        is_all |= decides;
    }
    is_all
}
