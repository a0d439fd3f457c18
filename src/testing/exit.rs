//! What a step's exit code means, where no failing test accounts for it.

use super::tally::MAX_MESSAGE_BYTES;
use super::{ResultKind, StepCommand, Suite, TestResult, problems, stack};
use crate::error::{Error, ErrorKind};
use crate::plan::Requirement;
use crate::report::{Problem, StepKind};
use crate::sandbox::Workspace;
use crate::text::clip;
use crate::tools::Tool;

/// Adds to `suite` what makes the step red: a tool that is missing, its problems, or the step itself.
/// Without its `whole_output`, no problems are read.
pub(super) fn explain(
    command: &StepCommand,
    workspace: &Workspace,
    suite: &mut Suite,
    whole_output: Option<&str>,
) -> Vec<Problem> {
    let broke_off = !suite.complete && suite.limit.is_none();
    let is_unexplained =
        suite.exit_code.is_some_and(|code| code != 0) && suite.failing().next().is_none();
    if suite.environment_fault.is_some() || !(broke_off || is_unexplained) {
        return Vec::new();
    }
    let step = &command.step;
    if !suite.has_report
        && let Some(missing) =
            command
                .environment
                .missing_tool(step, suite.exit_code, &suite.output)
    {
        (suite.environment_fault, suite.complete) = (Some(missing), false);
        return Vec::new();
    }
    let may_have_problems = step.kind != StepKind::Tests && !suite.has_report;
    let mut problems = match whole_output.filter(|_| may_have_problems) {
        Some(output) => problems::read(step, workspace, output),
        None => Vec::new(),
    };
    let is_unreadable = problems.is_empty();
    // A checkout in CI has no environment, and none of the other files that git ignores.
    if step.origin.requirement == Requirement::Optional && !is_unreadable {
        let own_files = command.host.files_under("", workspace.shown());
        problems.retain(|problem| own_files.contains(problem.file.as_str()));
    }
    let failures = match is_unreadable {
        true => vec![failure_of_step(command, workspace, suite)],
        false => problems::to_results(step, &problems),
    };
    suite
        .tests
        .extend(failures.into_iter().map(|failure| TestResult {
            step: command.index,
            ..failure
        }));
    suite.complete = true;
    problems
}

fn failure_of_step(command: &StepCommand, workspace: &Workspace, suite: &Suite) -> TestResult {
    let step = &command.step;
    let output = stack::without_colour(suite.output.trim())
        .replace(&format!("{}/", workspace.root().display()), "");
    let code = suite.exit_code.unwrap_or(-1);
    let has_tests = suite.tests.iter().any(TestResult::is_test);
    let headline = match (has_tests, suite.complete) {
        (true, true) => format!("exit code {code}, though none of its tests failed"),
        (true, false) => format!("exit code {code}, before the end of its tests"),
        (false, _) => format!("exit code {code}"),
    };
    let mut failure = TestResult {
        kind: ResultKind::Step(step.kind),
        id: step.name(),
        message: format!("{headline}\n{}", clip(&output, MAX_MESSAGE_BYTES))
            .trim_end()
            .into(),
        cut_short: has_tests && !suite.complete,
        ..TestResult::default()
    };
    // After tests that passed, the places in the output are those of warnings and tables.
    if !has_tests {
        stack::locate_in_output(workspace, &step.folder, &mut failure, &suite.output);
    }
    let is_a_framework = suite.has_report || matches!(step.tool, Some(Tool::Framework(_)));
    let never_started = is_a_framework && !has_tests && failure.frames.is_empty();
    failure.lacks = command
        .environment
        .missing_dependency(&output)
        .or_else(|| never_started.then(|| no_test_ran(&step.name(), suite, &output)));
    failure
}

fn no_test_ran(name: &str, suite: &Suite, output: &str) -> Error {
    let cause = match suite.has_report && suite.complete {
        true => format!("no tests were found by `{name}`"),
        false => format!(
            "`{name}` stopped before its first test:\n{}",
            clip(output, 2000)
        ),
    };
    let remedy = "Make sure that the tests, and any that --select names, run by hand; `regreen doctor` shows the plan.";
    Error::new(ErrorKind::Environment, cause, remedy)
}
