//! What a step's environment needs to know of each compiled language's tools.

use super::{cargo, go, java};
use crate::error::Error;
use crate::lang::Language;

pub(super) const ECOSYSTEMS: &[&Ecosystem] = &[&cargo::ECOSYSTEM, &go::ECOSYSTEM, &java::ECOSYSTEM];

pub(super) struct Ecosystem {
    pub language: Language,
    /// Each program that the sandbox has to show, and what to do where it is not installed.
    pub programs: &'static [(&'static str, &'static str)],
    /// Finds, in what a failed build printed, a fault that no change to the code would mend.
    pub fault: fn(output: &str) -> Option<Error>,
}

pub(super) fn of(language: Language) -> Option<&'static Ecosystem> {
    ECOSYSTEMS
        .iter()
        .copied()
        .find(|ecosystem| ecosystem.language == language)
}

pub(super) fn programs() -> impl Iterator<Item = (&'static str, &'static str)> {
    ECOSYSTEMS
        .iter()
        .flat_map(|ecosystem| ecosystem.programs)
        .copied()
}

pub(super) fn how_to_install(program: &str) -> Option<&'static str> {
    programs()
        .find(|(name, _)| *name == program)
        .map(|(_, remedy)| remedy)
}
