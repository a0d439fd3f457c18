//! `go vet`, Go's own linter.

use super::Checker;
use super::arguments::{kind_unless, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "go vet",
    language: Language::Go,
    install: "Go's toolchain, from https://go.dev/dl",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-n"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["-fix"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
