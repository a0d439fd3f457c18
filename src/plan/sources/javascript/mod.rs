//! The `test` script of each package.

mod builds;

use std::collections::BTreeMap;

use super::Chain;
use crate::error::Result;
use crate::git::path;
use crate::lang::{Language, Role, role_of};
use crate::plan::expansion::expand;
use crate::plan::kinds::{has_tests, test_steps};
use crate::plan::runners::packages::{Manager, Package, Workspace, scope_in};
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::Tree;
use crate::plan::words::values;
use crate::plan::{Choices, projects};
use crate::tools::{Framework, Tool, recognise};

/// For a package with no script: a dependency, and the command that runs it once.
const FRAMEWORKS: [(&str, &str); 3] = [
    ("vitest", "vitest run"),
    ("jest", "jest"),
    ("mocha", "mocha"),
];
/// The path after one of these is no test.
const FILE_OPTIONS: [&str; 6] = ["-c", "--config", "-r", "--require", "--import", "--loader"];

/// A package, and the commands that test it.
struct Tested {
    package: Package,
    commands: Vec<Command>,
}

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let mut by_root: BTreeMap<&str, Vec<Tested>> = BTreeMap::new();
    let (mut reached, mut covering) = (Vec::new(), Vec::new());
    for folder in projects::with_manifest(tree, choices.folder, "package.json") {
        if reached.contains(&path::join(folder, "package.json"))
            || covering
                .iter()
                .any(|outer: &&str| path::is_under(folder, outer))
        {
            continue;
        }
        let package = Package::read(tree, folder)?;
        let root = Workspace::root_around(tree, folder);
        let is_workspace_root = root == Some(folder);
        let commands = test_commands(tree, &package, is_workspace_root);
        if covers_those_below(tree, folder, &commands, is_workspace_root) {
            covering.push(folder);
        }
        let tasks = commands.iter().flat_map(|command| &command.scope.tasks);
        reached.extend(
            tasks
                .filter(|task| task.name == "test")
                .map(|task| task.file.clone()),
        );
        if !commands.is_empty() {
            by_root
                .entry(root.unwrap_or(folder))
                .or_default()
                .push(Tested { package, commands });
        }
    }
    let mut chains = Vec::new();
    for (root, tested) in by_root {
        let builds = builds::needed(tree, root, &tested);
        let tests = tested.into_iter().map(|tested| test_steps(tested.commands));
        if builds.is_empty() {
            chains.extend(tests);
        } else {
            chains.push(builds.into_iter().chain(tests.flatten()).collect());
        }
    }
    Ok(chains)
}

fn test_commands(tree: &Tree, package: &Package, is_workspace_root: bool) -> Vec<Command> {
    // The script that `npm init` writes only says that there are no tests.
    if package
        .script("test")
        .is_some_and(|line| !line.contains("no test specified"))
    {
        return script_commands(tree, package, "test");
    }
    let is_test = |file: &str| {
        Language::of(file).is_some_and(Language::is_script) && role_of(file) == Role::Test
    };
    let framework = FRAMEWORKS.iter().find(|(name, _)| package.depends_on(name));
    match framework {
        Some((name, line))
            if !is_workspace_root && tree.files_under(&package.folder).any(is_test) =>
        {
            let scope = Scope::new(
                &package.folder,
                format!("{}, dependency `{name}`", package.file()),
            );
            expand(tree, line, &scope_in(tree, package, &scope))
        }
        _ => Vec::new(),
    }
}

fn script_commands(tree: &Tree, package: &Package, name: &str) -> Vec<Command> {
    let scope = Scope::new(
        &package.folder,
        format!("{}, script `{name}`", package.file()),
    );
    let line = format!(
        "{} run {name}",
        Manager::of(tree, &package.folder).program()
    );
    expand(tree, &line, &scope.for_language(Language::JavaScript))
}

/// Whether running these commands runs the tests of the packages below `folder`.
fn covers_those_below(
    tree: &Tree,
    folder: &str,
    commands: &[Command],
    is_workspace_root: bool,
) -> bool {
    let here = || {
        commands
            .iter()
            .filter(|command| command.scope.folder == folder)
    };
    let is_framework =
        |command: &Command| matches!(command.to_step().tool, Some(Tool::Framework(_)));
    // A root that hands over to its members, perhaps through turbo or a script, has chosen among them.
    let hands_over =
        is_workspace_root && !here().any(is_framework) && has_tests(&test_steps(commands.into()));
    hands_over || here().any(|command| searches_every_folder(tree, command))
}

/// These frameworks look for tests everywhere below, unless they are given paths.
fn searches_every_folder(tree: &Tree, command: &Command) -> bool {
    let words = values(&command.words);
    let Some(known) = recognise(&words) else {
        return false;
    };
    let is_path = |pair: &[String]| {
        !FILE_OPTIONS.contains(&pair[0].as_str())
            && (pair[1].contains('*') || tree.has_path(&command.scope.folder, &pair[1]))
    };
    matches!(
        known.tool,
        Tool::Framework(Framework::Jest | Framework::Vitest | Framework::NodeTest)
    ) && !words[known.position..].windows(2).any(is_path)
}

#[cfg(test)]
mod tests;
