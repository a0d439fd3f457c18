//! Ruff, as a linter (`ruff check`) and as a formatter (`ruff format`).

use super::Checker;
use super::arguments::{kind_unless, subcommand, with, without};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "ruff",
    language: Language::Python,
    install: "`pip install ruff`",
    kind,
    check_only,
    problems,
};

const OTHER_SUBCOMMANDS: &[&str] =
    &["analyze", "clean", "config", "help", "linter", "rule", "server", "version"];
const OTHER_MODES: &[&str] = &["--watch", "-w", "--add-noqa", "--show-files", "--show-settings"];

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &["--config"]) {
        Some("format") => Some(StepKind::Format),
        Some(other) if OTHER_SUBCOMMANDS.contains(&other) => None,
        // Before 0.5, `check` could be left out.
        _ => kind_unless(arguments, OTHER_MODES, StepKind::Lint),
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    if kind(arguments) == Some(StepKind::Format) {
        return with(arguments.to_vec(), &["--check", "--diff"]);
    }
    // The project's config may turn fixing on, too.
    with(without(arguments, &["--fix", "--fix-only", "--exit-zero", "-e"]), &["--no-fix"])
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
