//! The hooks of `.pre-commit-config.yaml`, to be run directly, since pre-commit itself would install.

use regex::Regex;
use serde_json::Value;

use crate::plan::FileFilter;
use crate::plan::expansion::expand;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, strings};
use crate::plan::words::quote;

const FILE: &str = ".pre-commit-config.yaml";

/// What a hook's repository declares for it.
struct Published {
    ids: &'static [&'static str],
    entry: &'static str,
    /// These are replaced by the project's `args`.
    args: &'static [&'static str],
    /// The types of file that it is given. `None` if it is given no files.
    types: Option<&'static [&'static str]>,
}

const fn hook(
    ids: &'static [&str],
    entry: &'static str,
    types: Option<&'static [&str]>,
) -> Published {
    Published {
        ids,
        entry,
        args: &[],
        types,
    }
}

const PYTHON: Option<&[&str]> = Some(&["python", "pyi"]);
const SCRIPTS: Option<&[&str]> = Some(&["javascript", "jsx", "ts", "tsx", "json"]);
const PUBLISHED: [Published; 18] = [
    hook(
        &["ruff", "ruff-check"],
        "ruff check --force-exclude",
        PYTHON,
    ),
    hook(&["ruff-format"], "ruff format --force-exclude", PYTHON),
    hook(&["black", "black-jupyter"], "black", PYTHON),
    Published {
        args: &["--filter-files"],
        ..hook(&["isort"], "isort", PYTHON)
    },
    hook(&["flake8"], "flake8", Some(&["python"])),
    hook(&["pylint"], "pylint", Some(&["python"])),
    Published {
        args: &["--ignore-missing-imports", "--scripts-are-modules"],
        ..hook(&["mypy"], "mypy", PYTHON)
    },
    hook(&["pyright"], "pyright", PYTHON),
    hook(&["eslint"], "eslint", Some(&["javascript"])),
    hook(&["prettier"], "prettier --ignore-unknown", Some(&[])),
    hook(
        &["biome-check", "biome-ci"],
        "biome check --no-errors-on-unmatched",
        SCRIPTS,
    ),
    hook(
        &["biome-lint"],
        "biome lint --no-errors-on-unmatched",
        SCRIPTS,
    ),
    hook(
        &["biome-format"],
        "biome format --no-errors-on-unmatched",
        SCRIPTS,
    ),
    hook(&["go-fmt", "gofmt", "go-fmt-repo"], "gofmt", None),
    hook(
        &["go-vet", "go-vet-mod", "go-vet-repo-mod"],
        "go vet ./...",
        None,
    ),
    hook(
        &["golangci-lint", "golangci-lint-full"],
        "golangci-lint run",
        None,
    ),
    Published {
        args: &["--"],
        ..hook(&["fmt", "cargo-fmt", "rustfmt"], "cargo fmt", None)
    },
    Published {
        args: &["--", "-D", "warnings"],
        ..hook(&["clippy", "cargo-clippy"], "cargo clippy", None)
    },
];

/// pre-commit's names for types of file, where they are not the extension itself.
const EXTENSIONS: [(&str, &[&str]); 9] = [
    ("python", &["py"]),
    ("jupyter", &["ipynb"]),
    ("cython", &["pyx", "pxd"]),
    ("javascript", &["js", "mjs", "cjs"]),
    ("ts", &["ts", "mts", "cts"]),
    ("rust", &["rs"]),
    ("markdown", &["md"]),
    ("yaml", &["yaml", "yml"]),
    ("shell", &["sh"]),
];
const ANY_TYPE: [&str; 3] = ["file", "text", "non-executable"];
const STAGES_OF_A_CHANGE: [&str; 4] = ["commit", "pre-commit", "push", "pre-push"];

pub(super) fn hooks(tree: &Tree) -> Vec<Command> {
    let config = tree.document("", FILE);
    let mut commands = Vec::new();
    for repository in config["repos"].as_array().into_iter().flatten() {
        for hook in repository["hooks"].as_array().into_iter().flatten() {
            commands.extend(commands_of(tree, &config, repository, hook).unwrap_or_default());
        }
    }
    commands
}

fn commands_of(
    tree: &Tree,
    config: &Value,
    repository: &Value,
    hook: &Value,
) -> Option<Vec<Command>> {
    let id = hook["id"].as_str()?;
    let stages = strings(hook.get("stages").unwrap_or(&config["default_stages"]));
    if !stages.is_empty()
        && !stages
            .iter()
            .any(|stage| STAGES_OF_A_CHANGE.contains(stage))
    {
        return None;
    }
    let published = match repository["repo"].as_str()? {
        "local" => &Published {
            ids: &[],
            entry: "",
            args: &[],
            types: Some(&[]),
        },
        _ => PUBLISHED.iter().find(|known| known.ids.contains(&id))?,
    };
    // pre-commit starts an entry without a shell.
    let mut words = shlex::split(hook["entry"].as_str().unwrap_or(published.entry))?;
    match hook["args"].as_array() {
        Some(args) => words.extend(
            args.iter()
                .map(|arg| arg.as_str().map_or_else(|| arg.to_string(), String::from)),
        ),
        None => words.extend(published.args.iter().map(|arg| (*arg).to_owned())),
    }
    let line = words
        .iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ");
    let scope = Scope {
        version: version_in(&repository["rev"]),
        ..Scope::new("", format!("{FILE}, hook `{id}`"))
    };
    let mut commands = expand(tree, &line, &scope.searching());
    if let Some(types) = published.types.filter(|_| hook["pass_filenames"] != false)
        && let Some(last) = commands.last_mut().filter(|last| takes_files(last))
    {
        last.files = Some(file_filter(tree, config, hook, types)?);
    }
    Some(commands)
}

/// A hook's repository is tagged with its tool's version. A commit's id tells none.
fn version_in(revision: &Value) -> Option<String> {
    let version = revision.as_str()?.trim_start_matches('v');
    let is_number = |part: &str| part.parse::<u32>().is_ok();
    (version.contains('.') && version.split('.').all(is_number)).then(|| version.into())
}

/// The files are named from the root, and these tools work on whole packages.
fn takes_files(command: &Command) -> bool {
    command.scope.folder.is_empty() && !matches!(command.arguments()[..], ["cargo" | "go", ..])
}

fn file_filter(
    tree: &Tree,
    config: &Value,
    hook: &Value,
    published_types: &[&str],
) -> Option<FileFilter> {
    let patterns = |key: &str| -> Vec<String> {
        let given = [&config[key], &hook[key]]
            .into_iter()
            .filter_map(Value::as_str);
        given
            .filter(|pattern| !pattern.is_empty())
            .map(String::from)
            .collect()
    };
    let mut types = [strings(&hook["types"]), strings(&hook["types_or"])].concat();
    if types.is_empty() {
        types = published_types.to_vec();
    }
    let mut filter = FileFilter {
        extensions: extensions(&types),
        include: patterns("files"),
        exclude: patterns("exclude"),
        by_top_folder: false,
    };
    filter.exclude.extend(
        extensions(&strings(&hook["exclude_types"]))
            .iter()
            .map(|it| format!(r"\.{it}$")),
    );
    if let Some(pattern) = filter
        .include
        .iter()
        .chain(&filter.exclude)
        .find(|it| Regex::new(it).is_err())
    {
        let (id, pattern) = (hook["id"].as_str()?, pattern.trim());
        tree.note(format!(
            "The hook `{id}` of {FILE} is left out, because regreen cannot read its pattern `{pattern}`."
        ));
        return None;
    }
    Some(filter)
}

fn extensions(types: &[&str]) -> Vec<String> {
    let mut extensions = Vec::new();
    for name in types.iter().filter(|name| !ANY_TYPE.contains(name)) {
        let known = EXTENSIONS
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, extensions)| *extensions);
        extensions.extend(
            known
                .unwrap_or(std::slice::from_ref(name))
                .iter()
                .map(|it| (*it).to_owned()),
        );
    }
    extensions
}
