//! `uv run`, `npx` and their like. They would sync or install, and a step has the environment on its `PATH`.

use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, resolve};
use crate::plan::words::{joined, values};
use crate::tools::recognise;

const FOLDER_OPTIONS: [&str; 2] = ["--directory", "-C"];
const OPTIONS_WITH_VALUE: [&str; 20] = [
    "--with",
    "--with-editable",
    "--with-requirements",
    "--group",
    "--only-group",
    "--no-group",
    "--extra",
    "--no-extra",
    "--python",
    "-p",
    "--package",
    "--project",
    "--from",
    "--spec",
    "--resolution",
    "--prerelease",
    "--index",
    "--index-url",
    "--exclude-newer",
    "--color",
];
/// Without the launcher, what these ask for would be lost.
const ESSENTIAL_OPTIONS: [&str; 5] = ["--env-file", "--call", "-c", "--workspace", "-w"];

pub(super) fn follow(tree: &Tree, command: &Command) -> Option<Vec<Command>> {
    let arguments = command.arguments();
    // Some fetch the program itself, so they are only passed over for a tool that a project would have.
    let (mut next, fetches_program) = match arguments[..] {
        ["pdm" | "pipenv", "run", name, ..] if is_own_script(tree, &command.scope, name) => {
            return None;
        }
        ["uv" | "poetry" | "pdm" | "pipenv", "run", ..] => (2, false),
        ["uv", "tool", "run", ..] => (3, true),
        ["pipx", "run", ..] | ["npm", "exec", ..] => (2, true),
        ["uvx" | "npx" | "bunx", ..] => (1, true),
        _ => return None,
    };
    let mut scope = command.scope.clone();
    let mut interpreter = "";
    while let Some(option) = arguments.get(next).filter(|word| word.starts_with('-')) {
        let (name, attached) = option
            .split_once('=')
            .map_or((*option, None), |(name, value)| (name, Some(value)));
        let takes_value = OPTIONS_WITH_VALUE.contains(&name) || FOLDER_OPTIONS.contains(&name);
        next += if takes_value && attached.is_none() {
            2
        } else {
            1
        };
        if ESSENTIAL_OPTIONS.contains(&name) {
            return None;
        } else if FOLDER_OPTIONS.contains(&name) {
            let folder = resolve(
                &scope.folder,
                attached.or(arguments.get(next - 1).copied())?,
            )?;
            scope.folder = tree.has_folder(&folder).then_some(folder)?;
        } else if ["-m", "--module"].contains(&name) {
            interpreter = "python -m ";
            break;
        }
    }
    let program = arguments.get(next)?;
    let rest = &command.words[next..];
    let is_known = ["tox", "nox", "hatch"].contains(program) || recognise(&values(rest)).is_some();
    if fetches_program && (!is_known || program.contains('@')) {
        return None;
    }
    if program.ends_with(".py") {
        interpreter = "python ";
    }
    Some(expand(
        tree,
        &format!("{interpreter}{}", joined(rest)),
        &scope,
    ))
}

fn is_own_script(tree: &Tree, scope: &Scope, name: &str) -> bool {
    let in_pipfile = tree.text(&scope.folder, "Pipfile").and_then(|text| {
        let pipfile: serde_json::Value = toml::from_str(&text).ok()?;
        pipfile["scripts"].get(name).cloned()
    });
    in_pipfile.is_some()
        || tree.document(&scope.folder, "pyproject.toml")["tool"]["pdm"]["scripts"]
            .get(name)
            .is_some()
}
