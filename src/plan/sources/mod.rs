//! The places that name a project's commands, one a file.

mod cargo;
mod checks;
mod flags;
mod go;
mod java;
mod javascript;
mod make;
mod python;

use super::expansion::expand;
use super::kinds::test_steps;
use super::scope::Scope;
use super::tree::Tree;
use super::{Choices, Step};
use crate::error::Result;
use crate::report::StepKind;

/// The steps of one command.
type Chain = Vec<Step>;

/// Gives the commands that it finds. It sees those of the sources before it, so as not to repeat them.
type Source = fn(&Tree, Choices<'_>, earlier: &[Chain]) -> Result<Vec<Chain>>;

/// In the order in which their steps run.
const TESTS: &[Source] = &[
    python::tests,
    cargo::tests,
    java::tests,
    go::tests,
    javascript::tests,
    make::tests,
];
const FOUND_CHECKS: &[Source] = &[checks::in_ci, checks::in_tox, checks::in_pre_commit];

pub(super) fn chosen(choices: Choices<'_>) -> Vec<Source> {
    let mut sources = if choices.test.is_some() {
        vec![flags::tests as Source]
    } else {
        TESTS.to_vec()
    };
    sources.push(flags::checks);
    if !choices.no_checks {
        sources.extend(FOUND_CHECKS);
    }
    sources
}

/// The steps of a line that runs tests.
fn chain_of(tree: &Tree, line: &str, scope: &Scope) -> Chain {
    test_steps(expand(tree, line, scope))
}

/// Lets `fallback` run in place of each test step whose program is not installed.
fn with_fallback(mut chain: Chain, fallback: &[Step]) -> Chain {
    for step in chain.iter_mut().filter(|step| step.kind == StepKind::Tests) {
        step.fallback = match fallback {
            [same] if same.command == step.command => same.fallback.clone(),
            _ => fallback.into(),
        };
    }
    chain
}
