//! The programs that a step may start: test frameworks, linters, formatters, type checkers and compilers.

mod cargo;
pub(crate) mod checkers;
mod compiled;
mod ecosystem;
mod environment;
mod go;
mod java;
mod javascript;
pub(crate) mod junit;
mod libraries;
mod python;
mod reach;
mod recognition;
pub(crate) mod snapshots;
pub(crate) mod tap;

use std::sync::Arc;

pub(crate) use self::environment::{Environment, Environments};
pub(crate) use self::libraries::Libraries;
pub(crate) use self::reach::{Reach, Texts};
pub(crate) use self::recognition::{Framework, Tool, recognise};
use crate::lang::{Language, Role, role_of};
use crate::plan::words_of;
use crate::testing::listening::{Launch, Listener};
use crate::testing::{Runner, StepCommand};

pub(crate) const LISTENERS: [&Listener; 4] = [
    &python::LISTENER,
    &javascript::LISTENER,
    &cargo::LISTENER,
    &go::LISTENER,
];

/// The runner of the framework that a step's command names, if it names one.
pub(crate) fn runner_for_command(command: &Arc<StepCommand>) -> Option<Arc<dyn Runner>> {
    let words = words_of(&command.step.command).filter(|_| command.step.report.is_none())?;
    let values: Vec<String> = words.iter().map(|word| word.value.clone()).collect();
    let recognised = recognise(&values)?;
    let Tool::Framework(framework) = recognised.tool else {
        return None;
    };
    let words = words[recognised.position..]
        .iter()
        .map(|word| word.written.clone())
        .collect();
    runner(
        command,
        &Launch {
            framework,
            folder: command.step.folder.clone(),
            words,
        },
    )
}

/// The runner of the framework that a wrapper was heard to start, if it only ever starts it in one way.
pub(crate) fn runner_for_launches(
    command: &Arc<StepCommand>,
    launches: &[Launch],
) -> Option<Arc<dyn Runner>> {
    let (first, others) = launches.split_first()?;
    let is_the_same = |other: &Launch| {
        other == first || other.framework == first.framework && first.words.is_empty()
    };
    others
        .iter()
        .all(is_the_same)
        .then(|| runner(command, first))?
}

fn runner(command: &Arc<StepCommand>, launch: &Launch) -> Option<Arc<dyn Runner>> {
    let command = Arc::clone(command);
    Some(match launch.framework {
        Framework::Pytest | Framework::Unittest | Framework::Django => {
            Arc::new(python::PythonRunner::new(command, launch.framework))
        }
        Framework::Jest
        | Framework::Vitest
        | Framework::Mocha
        | Framework::NodeTest
        | Framework::Ava
        | Framework::Tape => Arc::new(javascript::JavaScriptRunner::new(command, launch.framework)),
        Framework::CargoTest | Framework::Nextest => {
            Arc::new(cargo::Cargo::runner(command, launch)?)
        }
        Framework::GoTest => Arc::new(go::Go::runner(command, launch)?),
        Framework::Maven => Arc::new(java::JavaRunner::maven(command)),
        Framework::Gradle => Arc::new(java::JavaRunner::gradle(command)),
    })
}

/// The project's own code in one language, anywhere in the repository, since packages use their siblings.
fn sources(files: &[String], wanted: impl Fn(Language) -> bool) -> Vec<String> {
    let is_foreign = |file: &str| {
        crate::git::path::file_name(file) == "build.rs"
            || file.ends_with(".d.ts")
            || file
                .split('/')
                .any(|part| ["vendor", "node_modules", "third_party"].contains(&part))
    };
    let is_source =
        |file: &&String| Language::of(file).is_some_and(&wanted) && role_of(file) == Role::Source;
    files
        .iter()
        .filter(is_source)
        .filter(|file| !is_foreign(file))
        .cloned()
        .collect()
}
