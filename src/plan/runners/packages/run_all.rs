//! `npm-run-all`, `run-s` and `run-p`, which run the scripts that match their patterns.

use globset::GlobBuilder;

use super::{Manager, Package, run_script};
use crate::plan::scope::Command;
use crate::plan::tree::Tree;
use crate::plan::words::words_of;

/// They change the order or the output. `--race` is not among them: it ends the others when one is done.
const HARMLESS_OPTIONS: [&str; 13] = [
    "-s",
    "--serial",
    "--sequential",
    "-p",
    "--parallel",
    "-c",
    "--continue-on-error",
    "-l",
    "--print-label",
    "-n",
    "--print-name",
    "--silent",
    "--aggregate-output",
];

pub(in crate::plan) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let [
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p",
        ref tasks @ ..,
    ] = command.arguments()[..]
    else {
        return None;
    };
    let package = Package::around(tree, &command.scope.folder)?;
    let manager = Manager::of(tree, &package.folder);
    let mut commands = Vec::new();
    for task in tasks.iter().filter(|task| !HARMLESS_OPTIONS.contains(task)) {
        // `{1}` and `{@}` stand for its own arguments.
        if task.starts_with('-') || task.contains('{') {
            return None;
        }
        // A task may have arguments: "unit -- --bail".
        let words = words_of(task)?;
        let (pattern, arguments) = match &words[..] {
            [pattern] => (pattern, &[][..]),
            [pattern, dashes, arguments @ ..] if dashes.value == "--" => (pattern, arguments),
            _ => return None,
        };
        for name in scripts_matching(&package, &pattern.value)? {
            commands.extend(run_script(
                tree,
                manager,
                &package,
                name,
                arguments,
                &command.scope,
            )?);
        }
    }
    (!commands.is_empty()).then_some(commands)
}

/// In a pattern, `:` separates as `/` does in a path. `None` if no script matches.
fn scripts_matching<'a>(package: &'a Package, pattern: &str) -> Option<Vec<&'a str>> {
    let as_path = |name: &str| name.replace('/', "\u{1}").replace(':', "/");
    let glob = GlobBuilder::new(&as_path(pattern))
        .literal_separator(true)
        .build()
        .ok()?
        .compile_matcher();
    let names: Vec<&str> = package
        .script_names()
        .filter(|name| glob.is_match(as_path(name)))
        .collect();
    (!names.is_empty()).then_some(names)
}
