//! Biome, a linter and formatter for JavaScript.

use super::Checker;
use super::arguments::{subcommand, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "biome",
    language: Language::JavaScript,
    install: "`npm install --save-dev @biomejs/biome`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &[])? {
        "check" | "ci" | "lint" => Some(StepKind::Lint),
        "format" => Some(StepKind::Format),
        _ => None,
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--write", "--fix", "--unsafe", "--apply", "--apply-unsafe", "--suppress"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
