//! mypy, the Python type checker.

use super::Checker;
use super::arguments::{kind_unless, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "mypy",
    language: Language::Python,
    install: "`pip install mypy`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-V"], StepKind::Types)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    // It would download packages.
    without(arguments, &["--install-types", "--non-interactive"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
