//! Pylint, the Python linter.

use super::Checker;
use super::arguments::kind_unless;
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "pylint",
    language: Language::Python,
    install: "`pip install pylint`",
    kind,
    check_only: <[String]>::to_vec,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &["--generate-rcfile", "--generate-toml-config", "--list-msgs", "--help-msg"],
        StepKind::Lint,
    )
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
