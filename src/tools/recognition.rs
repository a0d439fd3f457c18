//! Tells which tool a command starts, whatever it is launched through.

use super::checkers::Checker;
use crate::report::StepKind;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Tool {
    Framework(Framework),
    Checker(&'static Checker),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framework {
    Pytest,
    Unittest,
    Django,
    Jest,
    Vitest,
    Mocha,
    NodeTest,
    Ava,
    Tape,
    CargoTest,
    Nextest,
    GoTest,
}

pub(crate) struct Recognised {
    pub tool: Tool,
    pub kind: StepKind,
    /// The index of the word that names the tool. Those before it only launch it.
    pub position: usize,
}

/// `words` are those of one simple command, unquoted, without leading variables.
pub(crate) fn recognise(_words: &[String]) -> Option<Recognised> {
    None
}
