//! Finds the Python that the project's own tests run in.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::SandboxKind;
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::job::Job;
use crate::process;

/// Where an environment is kept beside the code, by venv, uv, Poetry, conda or pixi.
const IN_PROJECT: [&str; 6] = [".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default"];
/// Lock files, the tools that keep an environment elsewhere for them, and how to ask where.
const MANAGERS: [(&str, &str, &[&str]); 2] =
    [("poetry.lock", "poetry", &["env", "info", "--path"]), ("Pipfile", "pipenv", &["--venv"])];
/// How to install a project's dependencies, by the file that lists them.
const INSTALLERS: [(&str, &str); 6] = [
    ("uv.lock", "uv sync"),
    ("poetry.lock", "poetry install"),
    ("pdm.lock", "pdm install"),
    ("Pipfile", "pipenv install --dev"),
    ("pixi.lock", "pixi install"),
    ("environment.yml", "conda env update"),
];

pub(super) struct Interpreter {
    pub program: PathBuf,
    /// For people: the path from the repository's root where it lies inside.
    pub name: String,
    /// What activating its environment would set.
    pub variables: Vec<(String, OsString)>,
    pub needs: Vec<PathBuf>,
    /// The command that installs the project's dependencies, if its files name one.
    pub installer: Option<&'static str>,
}

impl Interpreter {
    /// `named` is the interpreter that the test command asks for.
    pub fn find(job: &Job, folder: &str, named: Option<&str>) -> Result<Self> {
        let folders: Vec<PathBuf> = path::ancestors(folder).map(|folder| job.repo.absolute(folder)).collect();
        let has = |file: &str| folders.iter().any(|folder| folder.join(file).exists());
        let installer = INSTALLERS.iter().find(|(file, _)| has(file)).map(|(_, command)| *command);
        if job.settings.image.is_some()
            && matches!(job.settings.sandbox, None | Some(SandboxKind::Auto | SandboxKind::Docker))
        {
            let name = named.unwrap_or("python3");
            let (variables, needs) = Default::default();
            return Ok(Self {
                program: name.into(),
                name: format!("the image's {name}"),
                variables,
                needs,
                installer,
            });
        }
        let on_path = |name: &str| job.env.which_where(name, |python| !holds_only_regreen(python));
        let program = match named {
            Some(name) if name.contains('/') => {
                Some(folders[0].join(name)).filter(|program| program.exists())
            }
            Some(name) => on_path(name),
            None => environment(job, &folders)?.or_else(|| on_path("python3")).or_else(|| on_path("python")),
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
        let program = behind_pyenv_shim(job, &folders[0], &program).unwrap_or(program);
        let bin = program.parent().unwrap_or(Path::new("/"));
        let prefix = bin.parent().unwrap_or(bin);
        let search_path = job.env.path("PATH").unwrap_or_default();
        let search_path =
            std::env::join_paths([bin.to_owned()].into_iter().chain(std::env::split_paths(&search_path)));
        let mut variables: Vec<(String, OsString)> =
            search_path.map(|value| ("PATH".into(), value)).into_iter().collect();
        for (marker, variable) in [("pyvenv.cfg", "VIRTUAL_ENV"), ("conda-meta", "CONDA_PREFIX")] {
            variables.extend(prefix.join(marker).exists().then(|| (variable.into(), prefix.into())));
        }
        let base = program.canonicalize().ok().and_then(|real| Some(real.parent()?.parent()?.to_owned()));
        Ok(Self {
            name: path::relative_to(&job.repo.root, &program)
                .unwrap_or_else(|| program.display().to_string()),
            needs: [prefix.to_owned()].into_iter().chain(base).collect(),
            variables,
            installer,
            program,
        })
    }
}

/// The project's own environment first, since an active one may belong to another project.
fn environment(job: &Job, folders: &[PathBuf]) -> Result<Option<PathBuf>> {
    let python_in =
        |prefix: PathBuf| Some(prefix.join("bin/python")).filter(|python| python.symlink_metadata().is_ok());
    let for_uv = job.env.path("UV_PROJECT_ENVIRONMENT").map(|prefix| folders[0].join(prefix));
    let in_project = folders.iter().flat_map(|folder| IN_PROJECT.map(|name| folder.join(name)));
    let found = (for_uv.into_iter().chain(in_project).chain(job.env.path("VIRTUAL_ENV")).find_map(python_in))
        .or_else(|| python_in(managed(job, folders)?))
        .or_else(|| python_in(named_conda_environment(job, folders)?));
    match found {
        Some(python) if !python.exists() => Err(Error::new(
            ErrorKind::Environment,
            format!("{} points at a Python that is gone", python.display()),
            "Create that environment again.",
        )),
        // An active conda environment is on PATH anyway, but something may have been put before it.
        None if job.env.get("CONDA_DEFAULT_ENV") != Some("base") => {
            Ok(job.env.path("CONDA_PREFIX").and_then(python_in))
        }
        found => Ok(found),
    }
}

/// `uvx regreen` puts the environment that it made for regreen first on `PATH`.
fn holds_only_regreen(python: &Path) -> bool {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let Some(prefix) = python.ancestors().nth(2).filter(|prefix| prefix.join("pyvenv.cfg").exists()) else {
        return false;
    };
    let installed: Vec<String> = entries(prefix.join("lib"))
        .flat_map(|version| entries(version.path().join("site-packages")))
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| name.ends_with(".dist-info"))
        .collect();
    matches!(&installed[..], [only] if only.starts_with("regreen-"))
}

fn managed(job: &Job, folders: &[PathBuf]) -> Option<PathBuf> {
    MANAGERS.iter().find_map(|(lock, tool, args)| {
        // Poetry would load a repository's own plug-ins, outside the sandbox.
        let folder =
            folders.iter().find(|folder| folder.join(lock).exists() && !folder.join(".poetry").exists())?;
        ask(job, &job.env.which(tool)?, args, folder)
    })
}

/// The environment that `environment.yml` names, from conda's own list of those it has made.
fn named_conda_environment(job: &Job, folders: &[PathBuf]) -> Option<PathBuf> {
    let file = folders.iter().find_map(|folder| fs::read_to_string(folder.join("environment.yml")).ok())?;
    let name = file.lines().find_map(|line| line.strip_prefix("name:"))?.trim().trim_matches(['"', '\'']);
    let known = fs::read_to_string(job.env.path("HOME")?.join(".conda/environments.txt")).ok()?;
    known.lines().map(PathBuf::from).find(|prefix| prefix.ends_with(name))
}

/// A shim costs more than Python's own start, on every run.
fn behind_pyenv_shim(job: &Job, folder: &Path, program: &Path) -> Option<PathBuf> {
    let root = program.parent().filter(|bin| bin.ends_with("shims"))?.parent()?;
    let pyenv = Some(root.join("bin/pyenv")).filter(|pyenv| pyenv.exists())?;
    ask(job, &pyenv, &["which", program.file_name()?.to_str()?], folder).filter(|real| real.starts_with(root))
}

fn ask(job: &Job, tool: &Path, args: &[&str], folder: &Path) -> Option<PathBuf> {
    let done = process::capture(process::command(tool, &job.env).args(args).current_dir(folder), b"").ok()?;
    Some(PathBuf::from(String::from_utf8(done.stdout).ok()?.trim())).filter(|answer| answer.is_absolute())
}
