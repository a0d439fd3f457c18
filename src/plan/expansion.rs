//! Follows the calls of scripts and targets in a line, down to the commands that do the work.

use super::runners;
use super::scope::{Command, Scope};
use super::shell::split;
use super::tree::Tree;

const MAX_DEPTH: usize = 16;
const MAX_CALLS: usize = 5000;

pub(super) fn expand(tree: &Tree, line: &str, scope: &Scope) -> Vec<Command> {
    let mut commands = Vec::new();
    for command in split(tree, line, scope) {
        match follow(tree, &command) {
            Some(called) => commands.extend(called),
            None => commands.push(command),
        }
    }
    commands
}

/// `None` if the command has to run as it is.
fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let scope = &command.scope;
    scope.calls.set(scope.calls.get() + 1);
    if scope.tasks.len() >= MAX_DEPTH || scope.calls.get() > MAX_CALLS {
        tree.note(format!(
            "Scripts are followed {MAX_DEPTH} deep and for {MAX_CALLS} commands; the rest are taken as written."
        ));
        return None;
    }
    let called = runners::ALL.iter().find_map(|runner| runner(tree, command))?;
    let changes_folder = called.iter().any(|inner| inner.scope.folder != scope.folder);
    (!changes_folder || !scope.has_variables_tied_to_folder()).then_some(called)
}
