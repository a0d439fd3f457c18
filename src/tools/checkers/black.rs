//! Black, the Python formatter.

use super::Checker;
use super::arguments::{kind_unless, with};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "black",
    language: Language::Python,
    install: "`pip install black`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--code", "-c"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(arguments.to_vec(), &["--check"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
