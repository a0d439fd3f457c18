//! Clippy, Rust's linter.

use super::Checker;
use super::arguments::{kind_unless, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "cargo clippy",
    language: Language::Rust,
    install: "`rustup component add clippy`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--explain", "-V"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--fix", "--allow-dirty", "--allow-staged", "--allow-no-vcs", "--broken-code"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
