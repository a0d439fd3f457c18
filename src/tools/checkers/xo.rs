//! XO, which is ESLint with settings of its own.

use super::Checker;
use super::arguments::{kind_unless, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "xo",
    language: Language::JavaScript,
    install: "`npm install --save-dev xo`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--init", "--print-config"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--fix", "--open"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
