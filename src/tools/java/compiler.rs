//! Turns the compiler's errors into one failure for each module that did not build.

use std::collections::{BTreeMap, BTreeSet};

use super::results::{module_name, module_of};
use crate::lang::{Language, Role, role_of};
use crate::sandbox::Workspace;
use crate::testing::tally::load_error;
use crate::testing::{StepCommand, TestResult, stack};

/// `tests` are those that ran all the same.
pub(super) fn load_errors(
    command: &StepCommand,
    workspace: &Workspace,
    output: &str,
    tests: &[TestResult],
) -> Vec<TestResult> {
    let folder = command.step.folder.as_str();
    let root = format!("{}/", workspace.root().display());
    let mut by_module = BTreeMap::<String, (String, Vec<_>)>::new();
    for error in errors(output) {
        let Some(place) = stack::places(workspace, &[folder], &error)
            .into_iter()
            .next()
        else {
            continue;
        };
        let module = module_of(&place.file).unwrap_or(folder).to_owned();
        let (message, places) = by_module.entry(module).or_default();
        // Both tools repeat the errors in their summary.
        if !places.contains(&place) {
            *message += &error.replace(&root, "");
            places.push(place);
        }
    }
    let mut failures = Vec::new();
    for (module, (message, places)) in &by_module {
        let mut failure = load_error(module_name(module), message);
        stack::locate(&mut failure, places.clone());
        failures.push(failure);
    }
    // The modules that use a broken one are skipped, and their tests must not look removed.
    if let Some(cause) = failures.first().cloned() {
        for module in modules_without_results(command, workspace, tests) {
            if !by_module.contains_key(module) {
                let message = format!(
                    "Its tests did not run, and `{}` does not compile.",
                    cause.id
                );
                failures.push(TestResult {
                    id: module_name(module).into(),
                    message,
                    ..cause.clone()
                });
            }
        }
    }
    failures
}

/// Each error, with the indented lines that explain it.
fn errors(output: &str) -> Vec<String> {
    let mut errors: Vec<String> = Vec::new();
    let mut is_in_an_error = false;
    for line in output.lines() {
        if starts_an_error(line) {
            errors.push(String::new());
            is_in_an_error = true;
        } else {
            is_in_an_error &= line.starts_with(' ');
        }
        if let Some(error) = errors.last_mut().filter(|_| is_in_an_error) {
            error.extend([line.trim_start_matches("[ERROR] "), "\n"]);
        }
    }
    errors
}

fn starts_an_error(line: &str) -> bool {
    let is_from_maven = line.starts_with("[ERROR] /") && line.contains(".java:[");
    let is_from_javac = line.contains(".java:") && line.contains(": error: ");
    is_from_maven || is_from_javac
}

fn modules_without_results<'a>(
    command: &'a StepCommand,
    workspace: &'a Workspace,
    tests: &[TestResult],
) -> BTreeSet<&'a str> {
    let files = command
        .host
        .files_under(&command.step.folder, workspace.shown());
    let is_a_test =
        |file: &&str| Language::of(file) == Some(Language::Java) && role_of(file) == Role::Test;
    let mut modules: BTreeSet<&str> = files
        .into_iter()
        .filter(is_a_test)
        .filter_map(module_of)
        .collect();
    for module in tests
        .iter()
        .filter_map(|test| module_of(test.file.as_deref()?))
    {
        modules.remove(module);
    }
    modules
}

#[test]
fn an_error_keeps_its_explanation_and_a_warning_is_none() {
    let output = "[WARNING] /a/A.java:[1,1] deprecated\n[ERROR] /a/A.java:[3,9] cannot find symbol\n  symbol: y\n\
                  [INFO] 1 error\n  more\n/a/B.java:2: warning: raw\n/a/B.java:4: error: ';' expected\n";
    assert_eq!(
        errors(output),
        [
            "/a/A.java:[3,9] cannot find symbol\n  symbol: y\n",
            "/a/B.java:4: error: ';' expected\n"
        ]
    );
}
