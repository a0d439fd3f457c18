//! The project's own commands as plain data: what has to pass for a change to be green.

mod step;

pub(crate) use self::step::{BuildInputs, FileFilter, Origin, Requirement, Step};
use crate::error::Result;
use crate::git::{Repo, Snapshot};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Plan {
    /// In the order in which they run.
    pub steps: Vec<Step>,
}

/// What flags and config say about the plan.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Choices<'a> {
    /// The folder that the job was started in, as a repository path.
    pub folder: &'a str,
    /// The test command, instead of the one that the project's files name.
    pub test: Option<&'a str>,
    pub checks: &'a [String],
    /// Leave out the checks that are only named in CI files, the pre-commit config and task runners' other tasks.
    pub no_checks: bool,
}

impl Plan {
    /// Reads nothing but `snapshot`, and runs nothing. A project with no tests has no step of that kind.
    pub fn read(_repo: &Repo, _snapshot: &Snapshot, _choices: Choices<'_>) -> Result<Self> {
        Ok(Self::default())
    }
}
