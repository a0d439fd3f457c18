//! Tells a test that lacks something in its surroundings from one that shows a fault in the code.

use serde::Deserialize;

use super::interpreter::Interpreter;
use crate::error::{Error, ErrorKind};
use crate::git::path;
use crate::testing::Host;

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

impl Lack {
    /// `None` if the code, not its surroundings, may be at fault.
    pub fn explain(&self, host: &Host, interpreter: &Interpreter) -> Option<Error> {
        let python = &interpreter.name;
        let is_own_module = |name: &str| {
            let mut modules = host
                .files
                .iter()
                .filter_map(|file| file.strip_suffix(".py"));
            modules.any(|module| {
                [
                    path::file_name(module),
                    path::file_name(path::parent(module)),
                ]
                .contains(&name)
            })
        };
        let (cause, remedy) = match self {
            // `package.gone` was found up to its last part, so an import is wrong.
            Self::Module(name) if name.contains('.') => return None,
            Self::Module(name) if is_own_module(name) => (
                format!("the project's own module `{name}` cannot be imported by {python}"),
                format!(
                    "If it is installed from another checkout, give this one an environment of its own. {}",
                    interpreter.how_to_install("-e .")
                ),
            ),
            Self::Module(name) | Self::Distribution(name) => (
                format!("the tests need `{name}`, which is not installed for {python}"),
                format!(
                    "{} If it is a module that is yet to be written, add its file first.",
                    interpreter.how_to_install("PACKAGE")
                ),
            ),
            Self::Fixture(name) => (
                format!(
                    "the fixture `{name}` is not defined, so a pytest plug-in may be missing from {python}"
                ),
                interpreter.how_to_install("PLUGIN"),
            ),
            Self::Variable(name) if host.env.iter().any(|(set, _)| set == name.as_str()) => (
                format!("the tests read the variable {name}, and the sandbox passes on only a few"),
                format!("Pass it with --env {name}."),
            ),
            Self::Variable(name) if name.chars().all(|letter| !letter.is_lowercase()) => (
                format!("the tests read the variable {name}, which is not set"),
                format!("Set it with --env {name}=VALUE."),
            ),
            Self::Variable(_) => return None,
            Self::Network(_) if host.network => (
                "the tests could not reach a server".into(),
                "Start the server that they connect to.".into(),
            ),
            Self::Network(_) => (
                "the tests connect to a server, and the sandbox has no network".into(),
                "Allow it with --network, or excuse those tests with --known-failure ID.".into(),
            ),
            Self::Path(path) => (
                format!("the tests write to {path}, which the sandbox keeps read-only"),
                "Allow its folder with --bind PATH.".into(),
            ),
        };
        Some(Error::new(ErrorKind::Environment, cause, remedy))
    }
}
