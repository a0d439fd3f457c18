//! The project's own commands as plain data: what has to pass for a change to be green.
//!
//! A [source](sources) finds a command line in the project's files. [`expansion`] takes the line apart, and
//! follows each call of a [task runner](runners) into the task's own commands. [`kinds`] makes steps of those.

mod ci;
#[cfg(test)]
mod examples;
mod expansion;
mod fixing;
mod flake8;
mod kinds;
mod network;
mod projects;
mod runners;
mod scope;
mod shell;
mod sources;
mod step;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub(crate) use self::step::{BuildInputs, FileFilter, Origin, Requirement, Step};
use self::tree::Tree;
pub(crate) use self::words::words_of;
use crate::error::Result;
use crate::git::{Repo, Snapshot};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Plan {
    /// In the order in which they run.
    pub steps: Vec<Step>,
    /// What could not be read and so gave no steps, a sentence each.
    pub notes: Vec<String>,
}

/// What flags and config say about the plan.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Choices<'a> {
    /// The folder that the job was started in, as a repository path.
    pub folder: &'a str,
    /// The test command, instead of the one that the project's files name.
    pub test: Option<&'a str>,
    /// The JUnit XML that `test` writes.
    pub junit: Option<&'a str>,
    pub checks: &'a [String],
    /// Leave out the checks that are only named in CI files, the pre-commit config and task runners' other tasks.
    pub no_checks: bool,
}

impl Plan {
    /// Reads nothing but `snapshot`, and runs nothing. A project with no tests has no step of that kind.
    pub fn read(repo: &Repo, snapshot: &Snapshot, choices: Choices<'_>) -> Result<Self> {
        Self::from_tree(Tree::of_snapshot(repo, snapshot)?, choices)
    }

    fn from_tree(tree: Tree, choices: Choices<'_>) -> Result<Self> {
        let mut chains = Vec::new();
        for source in sources::chosen(choices) {
            let mut found = source(&tree, choices, &chains)?;
            // The projects of several languages may share one `make test`.
            found.retain(|chain| !chain.iter().all(|step| is_among(step, &chains)));
            chains.extend(found);
        }
        let mut steps = Vec::new();
        for (number, mut chain) in chains.into_iter().enumerate() {
            set_chain(&mut chain, number);
            steps.extend(chain);
        }
        steps
            .iter_mut()
            .for_each(|step| flake8::name_own_folders(&tree, step));
        Ok(Self {
            steps,
            notes: tree.into_notes()?,
        })
    }
}

fn is_among(step: &Step, chains: &[Vec<Step>]) -> bool {
    let is_same = |other: &Step| {
        (
            &other.command,
            &other.folder,
            &other.variables,
            &other.files,
            other.origin.requirement,
        ) == (
            &step.command,
            &step.folder,
            &step.variables,
            &step.files,
            step.origin.requirement,
        )
    };
    chains.iter().flatten().any(is_same)
}

fn set_chain(steps: &mut [Step], number: usize) {
    for step in steps {
        step.chain = number;
        set_chain(&mut step.fallback, number);
    }
}
