//! Linters, formatters, type checkers and compilers: one a file, each with a reader of what it prints.

use crate::lang::Language;
use crate::report::{Problem, StepKind};

#[derive(Debug)]
pub(crate) struct Checker {
    /// Its program.
    pub name: &'static str,
    pub language: Language,
    /// Completes "Install it with ...".
    pub install: &'static str,
    /// What it does with these arguments. `None` if that is no check, as with `ruff clean`.
    pub kind: fn(arguments: &[String]) -> Option<StepKind>,
    /// The arguments of the same check in a form that changes no file and fails when it finds something.
    pub check_only: fn(arguments: &[String]) -> Vec<String>,
    /// Reads both of its streams, without colour. Paths stay as printed. Only what makes it fail is a problem.
    pub problems: fn(output: &str) -> Vec<Problem>,
}

impl PartialEq for Checker {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The problems in the output of a command that is not known: a wrapper, or a tool of the user's choice.
pub(crate) fn problems_in_any_format(_output: &str) -> Vec<Problem> {
    Vec::new()
}
