//! isort, which orders Python's imports.

use super::Checker;
use super::arguments::{kind_unless, with, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "isort",
    language: Language::Python,
    install: "`pip install isort`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--show-config", "--show-files", "-V"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(without(arguments, &["--apply", "-y", "--interactive"]), &["--check-only", "--check", "-c"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
