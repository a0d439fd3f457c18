//! Follows the calls of scripts and targets in a line, down to the commands that do the work.

use super::runners;
use super::scope::{Command, Scope};
use super::shell::split;
use super::tree::Tree;

pub(super) fn expand(tree: &Tree, line: &str, scope: &Scope) -> Vec<Command> {
    let mut commands = Vec::new();
    for command in split(
        tree,
        line,
        &Scope {
            depth: scope.depth + 1,
            ..scope.clone()
        },
    ) {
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
    if !scope.may_follow_call(tree) {
        return None;
    }
    let called = runners::ALL
        .iter()
        .find_map(|runner| runner(tree, command))?;
    let changes_folder = called
        .iter()
        .any(|inner| inner.scope.folder != scope.folder);
    (!changes_folder || !scope.has_variables_tied_to_folder()).then_some(called)
}
