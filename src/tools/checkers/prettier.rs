//! Prettier, the formatter for JavaScript and its neighbours.

use super::Checker;
use super::arguments::{kind_unless, with, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "prettier",
    language: Language::JavaScript,
    install: "`npm install --save-dev prettier`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--find-config-path", "--file-info", "--support-info", "-v"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(without(arguments, &["--write", "-w"]), &["--check", "-c", "--list-different", "-l"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
