//! Where a step finds the project's own tools, and what to say when one of them is not installed.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::ecosystem::ECOSYSTEMS;
use super::javascript::Package;
use super::python::Interpreter;
use super::{Tool, cargo, ecosystem, go};
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::lang::Language;
use crate::plan::{Requirement, Step, words_of};
use crate::report::StepKind;
use crate::sandbox::{Cache, Sharing, Workspace};
use crate::testing::Host;
use crate::testing::shell::quote;
use crate::text::clip;

/// Without the network, these make each package manager fail at once instead of trying to download.
const OFFLINE: [(&str, &str); 6] = [
    ("UV_NO_SYNC", "1"),
    ("CARGO_NET_OFFLINE", "true"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("GOPROXY", "off"),
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
];

/// How shells, Python, cargo and npx say that they have no such program. The group is its name.
static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r"(?:^|: )([\w./@-]+): (?:command )?not found$",
        r"^\S*python[\d.]*: No module named '?([\w.]+)",
        r"^error: no such command: `([\w-]+)`",
        r"^error: '([\w-]+)' is not installed for the toolchain",
        r"^npm (?:error|ERR!) request to \S+/(\S+) failed: cache mode is 'only-if-cached'",
        r#"^npm (?:error|ERR!) npx canceled due to missing packages.*\["([^"]+)""#,
    ];
    Regex::new(&format!("(?m){}", ways.join("|"))).expect("the pattern is valid")
});

pub(crate) struct Environment {
    pub variables: Vec<(String, OsString)>,
    /// What has to be visible in the sandbox.
    pub needs: Vec<PathBuf>,
    pub cache: Option<Cache>,
    /// The step lies in a project whose tests are compiled as they run.
    pub compiles: bool,
    /// The folder that the ids of Python's tests start from.
    pub python_home: String,
    /// `None` in a repository without Python.
    python: Option<Result<Arc<Interpreter>>>,
    pub(super) package: Package,
}

/// Sets up the environments of one plan, looking for each interpreter once.
pub(crate) struct Environments<'a> {
    host: &'a Host,
    python_home: String,
    interpreters: HashMap<(String, Option<String>), Result<Arc<Interpreter>>>,
}

impl<'a> Environments<'a> {
    pub fn new<'s>(host: &'a Host, steps: impl Iterator<Item = &'s Step>) -> Self {
        let runs_python_tests = |step: &&Step| {
            step.kind == StepKind::Tests && step.language.is_none_or(|it| it == Language::Python)
        };
        let folders: BTreeSet<&str> = steps
            .filter(runs_python_tests)
            .map(|step| step.folder.as_str())
            .collect();
        // Where there are several projects, an id starts with its project's folder.
        let python_home = folders
            .first()
            .filter(|_| folders.len() == 1)
            .copied()
            .unwrap_or_default()
            .into();
        Self {
            host,
            python_home,
            interpreters: HashMap::new(),
        }
    }

    pub fn for_step(&mut self, step: &Step) -> Environment {
        let host = self.host;
        let python = host.languages.contains(&Language::Python).then(|| {
            let key = (step.folder.clone(), named_interpreter(step));
            let find = |(folder, named): &(String, Option<String>)| {
                Interpreter::find(host, folder, named.as_deref()).map(Arc::new)
            };
            self.interpreters
                .entry(key)
                .or_insert_with_key(find)
                .clone()
        });
        let package = Package::read(host, &step.folder);
        let mut variables: Vec<(String, OsString)> = Vec::new();
        variables.extend(
            OFFLINE
                .iter()
                .filter(|_| !host.network)
                .map(|&(name, value)| (name.into(), value.into())),
        );
        let programs = ecosystem::programs()
            .map(|(program, _)| program)
            .chain(["node"]);
        let mut needs: Vec<PathBuf> = programs
            .filter_map(|program| host.env.which(program))
            .collect();
        needs.extend(package.node_modules.iter().cloned());
        if let Some(Ok(python)) = &python {
            variables.extend(python.variables.iter().cloned());
            needs.extend(python.needs.iter().cloned());
        }
        let is_in = |manifest: &str| host.nearest(&step.folder, manifest).is_some();
        let sharing = if matches!(step.tool, Some(Tool::Checker(_))) {
            Sharing::Writable
        } else {
            Sharing::Private
        };
        let cache = if is_in("go.mod") {
            Some(go::cache(host, sharing))
        } else {
            cargo::cache(host)
        };
        let compiles = ECOSYSTEMS
            .iter()
            .flat_map(|it| it.language.spec().files.manifests)
            .any(|name| is_in(name));
        Environment {
            variables,
            needs,
            cache,
            compiles,
            python_home: self.python_home.clone(),
            python,
            package,
        }
    }
}

/// The interpreter that a command picks by its path or its version.
fn named_interpreter(step: &Step) -> Option<String> {
    let program = words_of(&step.command)?.into_iter().next()?.value;
    match path::file_name(&program) {
        _ if program == "python" || program == "python3" || program.contains('$') => None,
        name if name.starts_with("python") => Some(program),
        "pytest" | "py.test" => program
            .rsplit_once('/')
            .map(|(folder, _)| format!("{folder}/python")),
        _ => None,
    }
}

impl Environment {
    pub(super) fn interpreter(&self) -> Option<&Interpreter> {
        self.python.as_ref()?.as_deref().ok()
    }

    /// Shell text that puts the project's tools first on `PATH`, as npm and an active environment would.
    pub fn activation(&self, workspace: &Workspace) -> String {
        let mut folders: Vec<PathBuf> = self
            .package
            .node_modules
            .iter()
            .map(|folder| folder.join(".bin"))
            .collect();
        folders.extend(self.interpreter().and_then(|python| python.bin.clone()));
        let first: String = folders.iter().map(|folder| quote(folder) + ":").collect();
        // Where only `python3` exists, `python` stands for it.
        let alias = self.python.as_ref().and_then(|_| {
            workspace
                .write_program("python", "#!/bin/sh\nexec python3 \"$@\"\n")
                .ok()
        });
        let last = alias
            .map(|folder| format!(":{}", quote(folder)))
            .unwrap_or_default();
        format!("PATH={first}$PATH{last}\n")
    }

    /// Why the step cannot run, as far as that shows from outside the sandbox.
    pub fn obstacle(&self, step: &Step, host: &Host) -> Option<Error> {
        if let Some(Err(why)) = self
            .python
            .as_ref()
            .filter(|_| language_of(step) == Some(Language::Python))
        {
            return Some(why.clone());
        }
        // Another version than the project's own would find other problems.
        let Some(Tool::Checker(checker)) = step.tool else {
            return None;
        };
        let is_the_projects_own = match checker.language {
            _ if host.in_image
                || step.launcher.is_some()
                || step.origin.requirement == Requirement::Required =>
            {
                true
            }
            Language::Python => self
                .interpreter()
                .is_none_or(|python| python.may_have(checker.name)),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.package.has_program(checker.name)
            }
            Language::Rust | Language::Go | Language::Java => true,
        };
        if !is_the_projects_own {
            return Some(self.not_installed(step, checker.name));
        }
        let (name, pinned) = (
            checker.name,
            step.version.as_ref().filter(|_| !host.in_image)?,
        );
        let installed = self
            .interpreter()
            .and_then(|python| python.version_of(name))
            .or_else(|| self.package.version_of(name))?;
        let cause = format!("the project pins {name} {pinned}, and {installed} is installed");
        (installed != *pinned).then(|| {
            Error::new(
                ErrorKind::Environment,
                cause,
                format!("Install {name} {pinned}."),
            )
        })
    }

    /// Set if a step failed because its program is not there.
    pub fn missing_tool(&self, step: &Step, exit_code: Option<i32>, output: &str) -> Option<Error> {
        let found = NOT_FOUND.captures(output);
        let name = found
            .as_ref()
            .and_then(|found| found.iter().skip(1).flatten().next())
            .map(|name| name.as_str());
        let is_its_own = |name: &&str| step.command.contains(name.trim_start_matches("cargo-"));
        match (exit_code, name) {
            (Some(127), Some(name)) => Some(self.not_installed(step, name)),
            (Some(126 | 127), _) => Some(Error::new(
                ErrorKind::Environment,
                format!(
                    "`{}` could not start: {}",
                    step.name(),
                    clip(output.trim(), 500)
                ),
                "Install what it needs, or correct the command.",
            )),
            _ if let Some(name) = name.filter(is_its_own) => Some(self.not_installed(step, name)),
            _ => (ecosystem::of(language_of(step)?)?.fault)(output),
        }
    }

    /// Set if a failure names a package that the project declares and that is not installed.
    pub fn missing_dependency(&self, output: &str) -> Option<Error> {
        self.package.lacks(output)
    }

    fn not_installed(&self, step: &Step, name: &str) -> Error {
        let with = |remedy: String| {
            Error::new(
                ErrorKind::Environment,
                format!("`{name}` is not installed"),
                remedy,
            )
        };
        match (name, language_of(step), step.tool) {
            ("node" | "npm" | "npx", ..) => {
                with("Install Node.js 20 or later, or name an --image that has it.".into())
            }
            _ if let Some(remedy) = ecosystem::how_to_install(name) => with(remedy.into()),
            ("nextest", ..) => {
                with("Install it with `cargo install cargo-nextest --locked`.".into())
            }
            (_, Some(Language::Python), _) if let Some(python) = self.interpreter() => {
                python.lacks(name)
            }
            (_, Some(language), _) if language.is_script() && self.package.declares(name) => {
                self.package.not_installed(name)
            }
            (_, _, Some(Tool::Checker(checker))) => {
                with(format!("Install it with {}.", checker.install))
            }
            (_, Some(language), _) if language.is_script() => self.package.not_installed(name),
            _ => with("Install it, or correct the command.".into()),
        }
    }
}

fn language_of(step: &Step) -> Option<Language> {
    step.tool.map(Tool::language).or(step.language)
}
