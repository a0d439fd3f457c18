//! Maven, whose Surefire and Failsafe plug-ins write JUnit XML for each class.

use super::results::{Reported, module_name};
use super::{BuildTool, Report};
use crate::error::Result;
use crate::git::path;
use crate::sandbox::{Invocation, Workspace};
use crate::testing::shell::quote;
use crate::testing::tally::load_error;
use crate::testing::{Outcome, StepCommand, TestResult};
use crate::tools::junit::xml;

const TEST_GOALS: &[&str] = &[
    "test",
    "package",
    "integration-test",
    "verify",
    "install",
    "surefire:test",
];
const SKIP_FLAGS: &[&str] = &[
    "-DskipTests",
    "-DskipTests=true",
    "-Dmaven.test.skip",
    "-Dmaven.test.skip=true",
];

const FLAGS: &[&str] = &[
    "--batch-mode",
    "--fail-at-end",
    // Without it, modules that use one with a failing test are skipped.
    "-Dmaven.test.failure.ignore=true",
    // A trimmed trace has only the test's own frames.
    "-DtrimStackTrace=false",
];

const REPORTS: &str = "**/{surefire,failsafe}-reports/TEST-*.xml";

/// How Surefire says that a JVM ended early. Told to ignore failures, its older versions ignore these too.
const CRASHES: &[&str] = &[
    "The forked VM terminated without properly saying goodbye",
    "There was an error in the forked process",
    "There was a timeout or other error in the fork",
    "There was a timeout in the fork",
];
/// How it says that it would have failed, whatever the reason.
const FAILURE: &str = "[ERROR] There are test failures";

pub(super) fn runs_tests(arguments: &[&str]) -> bool {
    let has_any = |words: &[&str]| arguments.iter().any(|argument| words.contains(argument));
    // Carrying on after a failure must never lead to a release.
    has_any(TEST_GOALS) && !has_any(SKIP_FLAGS) && !has_any(&["deploy"])
}

pub(super) struct Maven;

impl BuildTool for Maven {
    fn invocation(
        &self,
        command: &StepCommand,
        workspace: &Workspace,
        classes: &[&str],
    ) -> Result<Invocation> {
        let mut line = format!("{} {}", command.line(workspace)?, FLAGS.join(" "));
        if !command.host.network {
            line += " --offline";
        }
        if !classes.is_empty() && can_be_narrowed(&command.step.command) {
            let patterns: Vec<String> = classes
                .iter()
                .map(|class| class.replace('.', "/") + "*")
                .collect();
            line += &format!(" -Dtest={}", quote(patterns.join(",")));
            line += " -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false";
        }
        Ok(command.invocation(workspace, &line))
    }

    fn read(&self, command: &StepCommand, workspace: &Workspace, output: &str) -> Result<Report> {
        let mut report = Report::default();
        for (file, bytes) in workspace.written(REPORTS)? {
            let is_module =
                |folder: &&str| workspace.read(&path::join(folder, "pom.xml")).is_some();
            let module = path::ancestors(path::parent(&file))
                .find(is_module)
                .unwrap_or_default();
            match xml::cases(&bytes) {
                Ok(cases) => report
                    .tests
                    .extend(cases.into_iter().map(|case| reported(module, case))),
                Err(why) => {
                    let message = format!("{file} is not a whole JUnit report: {why}");
                    report.gaps.push(load_error(&file, &message));
                }
            }
        }
        let has_failures = report
            .tests
            .iter()
            .any(|test| test.result.outcome == Outcome::Failed);
        report
            .gaps
            .extend(ignored_failure(&command.step.folder, output, has_failures));
        Ok(report)
    }
}

/// `-Dtest` would replace a filter of the command's own, and hand Failsafe's classes to Surefire.
fn can_be_narrowed(command: &str) -> bool {
    !command.contains("-Dtest=") && command.split_whitespace().any(|word| word == "test")
}

fn reported(module: &str, case: xml::Case) -> Reported {
    Reported {
        module: module.into(),
        class: case.class,
        result: case.result,
    }
}

/// A failure that is in no report, and that the exit code may not show.
fn ignored_failure(folder: &str, output: &str, has_failing_tests: bool) -> Option<TestResult> {
    let crash = CRASHES.iter().find_map(|sign| output.find(sign));
    let unexplained = output.find(FAILURE).filter(|_| !has_failing_tests);
    let start = crash.or(unexplained)?;
    Some(load_error(
        &format!("surefire in {}", module_name(folder)),
        &output[start..],
    ))
}

#[test]
fn a_jvm_that_ends_early_is_a_failure_though_the_build_succeeds() {
    let failed = "[ERROR] There are test failures.\n";
    let crashed = format!(
        "{failed}{}. VM crash or System.exit called?\n[INFO] BUILD SUCCESS",
        CRASHES[0]
    );
    assert!(ignored_failure("", &crashed, true).is_some());
    assert!(ignored_failure("", failed, false).is_some());
    assert!(ignored_failure("", failed, true).is_none());
    assert!(ignored_failure("", "[INFO] BUILD SUCCESS", false).is_none());
}
