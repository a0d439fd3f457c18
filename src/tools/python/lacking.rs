//! Tells a test that lacks something in its surroundings from one that shows a fault in the code.

use std::collections::HashSet;

use serde::Deserialize;

use super::interpreter::Interpreter;
use crate::error::{Error, ErrorKind};
use crate::git::path;
use crate::job::Job;

/// What a test's exception says is missing.
#[derive(Debug, Deserialize)]
#[serde(tag = "what", content = "name", rename_all = "snake_case")]
pub(super) enum Lack {
    Module(String),
    Distribution(String),
    Fixture(String),
    Variable(String),
    Network(serde::de::IgnoredAny),
    Path(String),
}

pub(super) struct Surroundings {
    /// Every folder and module name in the repository's Python files.
    own_names: HashSet<String>,
    /// Variables that the user has and the tests were not given.
    users_variables: HashSet<String>,
    network: bool,
    python: String,
    installer: Option<&'static str>,
}

impl Surroundings {
    pub fn new(job: &Job, files: &[String], interpreter: &Interpreter) -> Self {
        let modules = files.iter().filter_map(|file| file.strip_suffix(".py"));
        let own_names: HashSet<&str> = modules
            .flat_map(|module| [path::file_name(module), path::file_name(path::parent(module))])
            .collect();
        Self {
            own_names: own_names.into_iter().map(Into::into).collect(),
            users_variables: job.env.iter().filter_map(|(name, _)| Some(name.to_str()?.into())).collect(),
            network: job.settings.network == Some(true),
            python: interpreter.name.clone(),
            installer: interpreter.installer,
        }
    }

    /// `None` if the code, not its surroundings, may be at fault.
    pub fn explain(&self, lack: &Lack) -> Option<Error> {
        let python = &self.python;
        let (cause, remedy) = match lack {
            // `package.gone` was found up to its last part, so an import is wrong.
            Lack::Module(name) if name.contains('.') => return None,
            Lack::Module(name) if self.own_names.contains(name) => (
                format!("the project's own module `{name}` cannot be imported by {python}"),
                format!(
                    "If it is installed from another checkout, give this one an environment of its own. {}",
                    self.install("-e .")
                ),
            ),
            Lack::Module(name) | Lack::Distribution(name) => (
                format!("the tests need `{name}`, which is not installed for {python}"),
                format!(
                    "{} If it is a module that is yet to be written, add its file first.",
                    self.install("PACKAGE")
                ),
            ),
            Lack::Fixture(name) => (
                format!(
                    "the fixture `{name}` is not defined, so a pytest plug-in may be missing from {python}"
                ),
                self.install("PLUGIN"),
            ),
            Lack::Variable(name) if self.users_variables.contains(name) => (
                format!("the tests read the variable {name}, and the sandbox passes on only a few"),
                format!("Pass it with --env {name}."),
            ),
            Lack::Variable(name) if name.chars().all(|letter| !letter.is_lowercase()) => (
                format!("the tests read the variable {name}, which is not set"),
                format!("Set it with --env {name}=VALUE."),
            ),
            Lack::Variable(_) => return None,
            Lack::Network(_) if self.network => {
                ("the tests could not reach a server".into(), "Start the server that they connect to.".into())
            }
            Lack::Network(_) => (
                "the tests connect to a server, and the sandbox has no network".into(),
                "Allow it with --network, or excuse those tests with --known-failure ID.".into(),
            ),
            Lack::Path(path) => (
                format!("the tests write to {path}, which the sandbox keeps read-only"),
                "Allow its folder with --bind PATH.".into(),
            ),
        };
        Some(Error::new(ErrorKind::Environment, cause, remedy))
    }

    /// `why` is the driver's word for an interpreter that cannot run the tests at all.
    pub fn unusable(&self, why: &str) -> Error {
        let (cause, remedy) = match why {
            "no_pytest" => (
                format!("the tests need pytest, which is not installed for {}", self.python),
                self.install("pytest"),
            ),
            _ => (
                format!("{} is older than Python 3.9", self.python),
                "Use an environment with a newer Python.".into(),
            ),
        };
        Error::new(ErrorKind::Environment, cause, remedy)
    }

    fn install(&self, what: &str) -> String {
        let command =
            self.installer.map_or_else(|| format!("{} -m pip install {what}", self.python), Into::into);
        format!("Install it with `{command}`, or activate the environment that has it.")
    }
}
