//! Tells the commands that install, download, deploy or publish, which regreen does not run.

use super::scope::Command;
use super::words::values;
use crate::git::path::file_name;
use crate::tools::recognise;

const PACKAGE_MANAGERS: [&str; 11] = [
    "npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pipenv", "pdm", "cargo",
];
const REGISTRY_ACTIONS: [&str; 8] = [
    "install",
    "uninstall",
    "ci",
    "i",
    "add",
    "sync",
    "audit",
    "publish",
];

const FETCHING_LAUNCHERS: [&str; 5] = ["uv", "uvx", "pipx", "hatch", "dlx"];

const OUTWARD_WORDS: [&str; 23] = [
    "install",
    "uninstall",
    "download",
    "deploy",
    "publish",
    "upload",
    "curl",
    "wget",
    "ssh",
    "scp",
    "docker",
    "docker-compose",
    "kubectl",
    "twine",
    "coveralls",
    "codecov",
    "virtualenv",
    "pip-sync",
    "pip-compile",
    // These make an environment for each task.
    "tox",
    "nox",
    "pre-commit",
    "pre_commit",
];
/// `setup.py test` fetches the project's dependencies.
const OUTWARD_PAIRS: [[&str; 2]; 7] = [
    ["git", "clone"],
    ["git", "push"],
    ["git", "fetch"],
    ["go", "get"],
    ["-m", "venv"],
    ["uv", "venv"],
    ["setup.py", "test"],
];

/// Certain: it is a package manager's own command that needs its registry.
pub(super) fn needs_registry(command: &Command) -> bool {
    let arguments = command.arguments();
    let (manager, action) = match arguments[..] {
        ["uv", "pip", action, ..] => ("pip", action),
        ["npx", manager, action, ..] | [_, "-m", manager, action, ..] | [manager, action, ..] => {
            (manager, action)
        }
        _ => return false,
    };
    let unversioned = manager.split('@').next().unwrap_or(manager);
    PACKAGE_MANAGERS.contains(&file_name(unversioned)) && REGISTRY_ACTIONS.contains(&action)
}

/// Whether a known tool is still behind a launcher that would install it: `pnpm dlx eslint`, `npx eslint@9`.
pub(super) fn fetches_tool(command: &Command) -> bool {
    let words = values(&command.words);
    let fetches = |word: &String| {
        FETCHING_LAUNCHERS.contains(&word.as_str()) || word.trim_start_matches('@').contains('@')
    };
    recognise(&words).is_some_and(|known| words[..=known.position].iter().any(fetches))
}

/// Wary: it looks at every word, also in loops and in lines whose variables are not known.
pub(super) fn may_reach_out(command: &Command) -> bool {
    if command.to_step().tool.is_some() {
        return false;
    }
    let is_separator =
        |character: char| character.is_whitespace() || ";&|()`\"',".contains(character);
    let words: Vec<&str> = command
        .text
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let is_outward = |word: &&str| OUTWARD_WORDS.contains(&file_name(word).trim_end_matches(".sh"));
    needs_registry(command)
        || words.iter().any(is_outward)
        || words
            .windows(2)
            .any(|pair| OUTWARD_PAIRS.iter().any(|outward| outward == pair))
}
