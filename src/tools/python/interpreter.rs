//! Finds the Python that the project's own tests run in.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::process;
use crate::testing::Host;

/// Where an environment is kept beside the code, by venv, uv, Poetry, conda or pixi.
const IN_PROJECT: [&str; 6] = [
    ".venv",
    "venv",
    "env",
    ".env",
    ".conda",
    ".pixi/envs/default",
];
/// Lock files, the tools that keep an environment elsewhere for them, and how to ask where.
const MANAGERS: [(&str, &str, &[&str]); 2] = [
    ("poetry.lock", "poetry", &["env", "info", "--path"]),
    ("Pipfile", "pipenv", &["--venv"]),
];
/// How to install a project's dependencies, by the file that lists them.
const INSTALLERS: [(&str, &str); 6] = [
    ("uv.lock", "uv sync"),
    ("poetry.lock", "poetry install"),
    ("pdm.lock", "pdm install"),
    ("Pipfile", "pipenv install --dev"),
    ("pixi.lock", "pixi install"),
    ("environment.yml", "conda env update"),
];

#[derive(Default)]
pub(in crate::tools) struct Interpreter {
    /// The folder that has to come first on `PATH` for `python` to be this one.
    pub bin: Option<PathBuf>,
    /// It belongs to an environment, which holds the project's own tools.
    is_isolated: bool,
    /// For people: the path from the repository's root where it lies inside.
    pub name: String,
    /// What activating its environment would set.
    pub variables: Vec<(String, OsString)>,
    pub needs: Vec<PathBuf>,
    /// The command that installs the project's dependencies, if its files name one.
    installer: Option<&'static str>,
}

impl Interpreter {
    /// `named` is the interpreter that the test command asks for.
    pub fn find(host: &Host, folder: &str, named: Option<&str>) -> Result<Self> {
        let folders: Vec<PathBuf> = path::ancestors(folder)
            .map(|folder| host.absolute(folder))
            .collect();
        let has = |file: &str| folders.iter().any(|folder| folder.join(file).exists());
        let installer = INSTALLERS
            .iter()
            .find(|(file, _)| has(file))
            .map(|(_, command)| *command);
        if host.in_image {
            let name = format!("the image's {}", named.unwrap_or("python3"));
            return Ok(Self {
                name,
                installer,
                ..Self::default()
            });
        }
        let on_path = |name: &str| {
            host.env
                .which_where(name, |python| !holds_only_regreen(python))
        };
        let program = match named {
            Some(name) if name.contains('/') => {
                Some(folders[0].join(name)).filter(|program| program.exists())
            }
            Some(name) => on_path(name),
            None => environment(host, &folders)?
                .or_else(|| on_path("python3"))
                .or_else(|| on_path("python")),
        };
        let program = program.ok_or_else(|| {
            Error::new(
                ErrorKind::Environment,
                format!("{} was not found", named.unwrap_or("Python")),
                format!(
                    "Activate the project's environment, or create it with `{}`.",
                    installer.unwrap_or("python3 -m venv .venv")
                ),
            )
        })?;
        let program = behind_pyenv_shim(host, &folders[0], &program).unwrap_or(program);
        let bin = program.parent().unwrap_or(Path::new("/"));
        let prefix = bin.parent().unwrap_or(bin);
        let mut variables: Vec<(String, OsString)> = Vec::new();
        for (marker, variable) in [
            ("pyvenv.cfg", "VIRTUAL_ENV"),
            ("conda-meta", "CONDA_PREFIX"),
        ] {
            variables.extend(
                prefix
                    .join(marker)
                    .exists()
                    .then(|| (variable.into(), prefix.into())),
            );
        }
        let base = program
            .canonicalize()
            .ok()
            .and_then(|real| Some(real.parent()?.parent()?.to_owned()));
        Ok(Self {
            name: path::relative_to(&host.root, &program)
                .unwrap_or_else(|| program.display().to_string()),
            needs: [prefix.to_owned()].into_iter().chain(base).collect(),
            // The system's folder holds other toolchains too, which must not get ahead of the user's.
            bin: (host.env.which("python3").as_ref() != Some(&program) || !variables.is_empty())
                .then(|| bin.to_owned()),
            is_isolated: !variables.is_empty(),
            variables,
            installer,
        })
    }

    /// False if the project has an environment, and this program is not in it.
    pub fn may_have(&self, program: &str) -> bool {
        !self.is_isolated
            || self
                .bin
                .as_ref()
                .is_some_and(|bin| bin.join(program).exists())
    }

    /// Of a package in the project's environment.
    pub fn version_of(&self, package: &str) -> Option<String> {
        let version = |name: String| {
            Some(
                name.strip_prefix(package)?
                    .strip_prefix('-')?
                    .strip_suffix(".dist-info")?
                    .to_owned(),
            )
        };
        distributions(self.bin.as_ref()?.parent()?)
            .into_iter()
            .find_map(version)
    }

    pub fn lacks(&self, name: &str) -> Error {
        Error::new(
            ErrorKind::Environment,
            format!("`{name}` is not installed for {}", self.name),
            self.how_to_install(name),
        )
    }

    pub fn how_to_install(&self, what: &str) -> String {
        let command = self.installer.map_or_else(
            || format!("{} -m pip install {what}", self.name),
            Into::into,
        );
        format!("Install it with `{command}`, or activate the environment that has it.")
    }
}

/// The project's own environment first, since an active one may belong to another project.
fn environment(host: &Host, folders: &[PathBuf]) -> Result<Option<PathBuf>> {
    let python_in = |prefix: PathBuf| {
        Some(prefix.join("bin/python")).filter(|python| python.symlink_metadata().is_ok())
    };
    let for_uv = host
        .env
        .path("UV_PROJECT_ENVIRONMENT")
        .map(|prefix| folders[0].join(prefix));
    let in_project = folders
        .iter()
        .flat_map(|folder| IN_PROJECT.map(|name| folder.join(name)));
    let found = (for_uv
        .into_iter()
        .chain(in_project)
        .chain(host.env.path("VIRTUAL_ENV"))
        .find_map(python_in))
    .or_else(|| python_in(managed(host, folders)?))
    .or_else(|| python_in(named_conda_environment(host, folders)?));
    match found {
        Some(python) if !python.exists() => Err(Error::new(
            ErrorKind::Environment,
            format!("{} points at a Python that is gone", python.display()),
            "Create that environment again.",
        )),
        // An active conda environment is on PATH anyway, but something may have been put before it.
        None if host.env.get("CONDA_DEFAULT_ENV") != Some("base") => {
            Ok(host.env.path("CONDA_PREFIX").and_then(python_in))
        }
        found => Ok(found),
    }
}

/// `uvx regreen` puts the environment that it made for regreen first on `PATH`.
fn holds_only_regreen(python: &Path) -> bool {
    let Some(prefix) = python
        .ancestors()
        .nth(2)
        .filter(|prefix| prefix.join("pyvenv.cfg").exists())
    else {
        return false;
    };
    matches!(&distributions(prefix)[..], [only] if only.starts_with("regreen-"))
}

/// The names of an environment's `.dist-info` folders.
fn distributions(prefix: &Path) -> Vec<String> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    entries(prefix.join("lib"))
        .flat_map(|version| entries(version.path().join("site-packages")))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| name.ends_with(".dist-info"))
        .collect()
}

fn managed(host: &Host, folders: &[PathBuf]) -> Option<PathBuf> {
    MANAGERS.iter().find_map(|(lock, tool, args)| {
        // Poetry would load a repository's own plug-ins, outside the sandbox.
        let folder = folders
            .iter()
            .find(|folder| folder.join(lock).exists() && !folder.join(".poetry").exists())?;
        ask(host, &host.env.which(tool)?, args, folder)
    })
}

/// The environment that `environment.yml` names, from conda's own list of those it has made.
fn named_conda_environment(host: &Host, folders: &[PathBuf]) -> Option<PathBuf> {
    let file = folders
        .iter()
        .find_map(|folder| fs::read_to_string(folder.join("environment.yml")).ok())?;
    let name = file
        .lines()
        .find_map(|line| line.strip_prefix("name:"))?
        .trim()
        .trim_matches(['"', '\'']);
    let known = fs::read_to_string(host.env.path("HOME")?.join(".conda/environments.txt")).ok()?;
    known
        .lines()
        .map(PathBuf::from)
        .find(|prefix| prefix.ends_with(name))
}

/// A shim costs more than Python's own start, on every run.
fn behind_pyenv_shim(host: &Host, folder: &Path, program: &Path) -> Option<PathBuf> {
    let root = program
        .parent()
        .filter(|bin| bin.ends_with("shims"))?
        .parent()?;
    let pyenv = Some(root.join("bin/pyenv")).filter(|pyenv| pyenv.exists())?;
    ask(
        host,
        &pyenv,
        &["which", program.file_name()?.to_str()?],
        folder,
    )
    .filter(|real| real.starts_with(root))
}

fn ask(host: &Host, tool: &Path, args: &[&str], folder: &Path) -> Option<PathBuf> {
    let done = process::capture(
        process::command(tool, &host.env)
            .args(args)
            .current_dir(folder),
        b"",
    )
    .ok()?;
    Some(PathBuf::from(String::from_utf8(done.stdout).ok()?.trim()))
        .filter(|answer| answer.is_absolute())
}
