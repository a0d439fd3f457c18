//! Pyright, the Python type checker.

use super::Checker;
use super::arguments::kind_unless;
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "pyright",
    language: Language::Python,
    install: "`pip install pyright`",
    kind,
    check_only: <[String]>::to_vec,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--watch", "-w", "--createstub"], StepKind::Types)
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
