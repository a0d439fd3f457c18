//! `regreen fix` with no model, and the commands around it.

mod bad_input;
mod causes;
mod diagnosis;
mod environments;
mod landing;
mod outdated;
mod refactorings;
mod search;
mod tools;

use serde_json::Value;

use crate::harness::Project;

/// Runs `fix`, checks its status against its exit code, and gives the report.
#[track_caller]
fn fix(project: &Project, flags: &[&str], status: &str) -> Value {
    let (code, report) = project.report(&[&["fix"], flags].concat());
    assert_eq!(report["status"], status, "{report:#}");
    let expected = match status {
        "already_green" | "fixed" => 0,
        "error" => 2,
        "flaky" => 3,
        _ => 1,
    };
    assert_eq!(code, expected);
    report
}

/// A project of one module, `code`, and its tests.
fn module(code: &str, tests: &str) -> Project {
    let project = Project::new();
    project
        .write("unit.py", code)
        .write("test_unit.py", format!("from unit import *\n\n\n{tests}"))
        .commit();
    project
}
