//! Rust's formatter, started by itself or as `cargo fmt`.

use super::Checker;
use super::arguments::{kind_unless, with, without_option};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "rustfmt",
    language: Language::Rust,
    install: "`rustup component add rustfmt`",
    kind,
    check_only,
    problems,
};

pub(super) static THROUGH_CARGO: Checker = Checker { name: "cargo fmt", ..CHECKER };

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--print-config", "-V"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(without_option(arguments, "--emit"), &["--check"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
