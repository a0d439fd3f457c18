//! golangci-lint, which runs many Go linters.

use super::Checker;
use super::arguments::{subcommand, with, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "golangci-lint",
    language: Language::Go,
    install: "a release from https://golangci-lint.run",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &["-c", "--config", "--color"])? {
        "run" => Some(StepKind::Lint),
        "fmt" => Some(StepKind::Format),
        _ => None,
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    if kind(arguments) == Some(StepKind::Format) {
        return with(arguments.to_vec(), &["--diff", "-d"]);
    }
    // The project's config may turn fixing on, too.
    let mut arguments = without(arguments, &["--fix"]);
    arguments.push("--fix=false".to_owned());
    arguments
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
