//! Task runners: programs that only start what the project's files tell them to.

pub(super) mod hatch;
mod launchers;
pub(super) mod make;
pub(super) mod nox;
pub(super) mod packages;
pub(super) mod tox;

use super::scope::Command;
use super::tree::Tree;

/// Gives the commands that a call comes down to. `None` if it is another program's, or is not understood.
type Runner = fn(&Tree, &Command) -> Option<Vec<Command>>;

pub(super) const ALL: &[Runner] = &[
    packages::follow,
    packages::follow_run_all,
    make::follow,
    tox::follow,
    nox::follow,
    hatch::follow,
    launchers::follow,
];
