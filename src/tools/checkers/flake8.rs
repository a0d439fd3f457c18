//! Flake8, the Python linter.

use super::Checker;
use super::arguments::kind_unless;
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "flake8",
    language: Language::Python,
    install: "`pip install flake8`",
    kind,
    check_only: <[String]>::to_vec,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--bug-report"], StepKind::Lint)
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
