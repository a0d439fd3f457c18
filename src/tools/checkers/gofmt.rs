//! Go's formatter.

use super::Checker;
use super::arguments::{has, kind_unless, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "gofmt",
    language: Language::Go,
    install: "Go's toolchain, from https://go.dev/dl",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-r"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    let mut arguments = without(arguments, &["-w"]);
    if !has(&arguments, &["-l", "-d"]) {
        // Go's tools read no flags after the first path.
        arguments.insert(0, "-l".to_owned());
    }
    arguments
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
