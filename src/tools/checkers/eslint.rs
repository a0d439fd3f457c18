//! ESLint, the JavaScript linter.

use super::Checker;
use super::arguments::{kind_unless, without, without_option};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "eslint",
    language: Language::JavaScript,
    install: "`npm install --save-dev eslint`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &["--init", "--print-config", "--env-info", "--inspect-config", "-v"],
        StepKind::Lint,
    )
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(&without_option(arguments, "--fix-type"), &["--fix", "--fix-dry-run"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
