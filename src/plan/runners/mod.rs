//! Task runners: programs that only start what the project's files tell them to.

mod launchers;
pub(super) mod packages;

use super::scope::Command;
use super::tree::Tree;

/// Gives the commands that a call comes down to. `None` if it is another program's, or is not understood.
type Runner = fn(&Tree, &Command) -> Option<Vec<Command>>;

pub(super) const ALL: &[Runner] = &[packages::follow, packages::follow_run_all, launchers::follow];
