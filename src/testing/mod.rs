//! Runs a project's tests in the sandbox and reads their per-test results. One framework a module.

mod baseline;
mod bed;
mod cold;
#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the tests stand for the user's shell")]
mod conformance;
mod coverage;
mod detect;
pub(crate) mod instrument;
mod projects;
mod several;
pub(crate) mod shell_line;
pub(crate) mod stack;
mod suite;
pub(crate) mod switching;
pub(crate) mod tally;
mod worker;

use std::time::Duration;

pub(crate) use baseline::Baseline;
pub(crate) use bed::TestBed;
pub(crate) use coverage::{Coverage, Step};
pub(crate) use several::LeftOut;
pub(crate) use suite::{Outcome, Place, Suggestion, Suite, TestResult};
pub(crate) use worker::{Behaviour, Group, Plan, Screening, Splice, Subject, Survivor, Worker};

use crate::error::Result;
use crate::sandbox::Workspace;
use crate::lang::Language;

/// One test framework, set up for one project.
pub(crate) trait Runner: Send + Sync {
    /// For people: "pytest (.venv/bin/python)".
    fn describe(&self) -> String;

    /// The language of the code under test, if the framework has one.
    fn language(&self) -> Option<Language>;

    /// False for a command that only has an exit code, which can never prove a fix.
    fn reports_each_test(&self) -> bool {
        true
    }

    /// The projects of a monorepo whose tests cannot run. Complete after the first run.
    fn left_out(&self) -> Vec<LeftOut> {
        Vec::new()
    }

    /// Runs tests from files in a fresh process. Failing, hanging and unbuildable tests are all `Ok`.
    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite>;

    /// Starts a worker that beats a fresh process for each run, or gives the workspace back.
    /// It should return at once, and warm up in the background.
    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Unsupported(Box::new(workspace)))
    }
}

pub(crate) enum Warmed {
    Ready(Box<dyn Worker>),
    Unsupported(Box<Workspace>),
}

/// Which tests to run, and how. The default is the whole suite, as narrowed by `--select`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    /// Ids from an earlier [`Suite`]. One that no longer exists is left out of the result.
    pub tests: Option<Vec<String>>,
    /// Run them in the opposite of the usual order, where the framework can.
    pub reversed: bool,
    /// Record each test's lines, where the toolchain can.
    pub coverage: bool,
    /// If not empty, coverage may be left out for code that holds none of these lines.
    pub focus: Vec<Place>,
    /// A test that takes longer fails as hung.
    pub patience: Option<Duration>,
    /// Start no further test after this long. The suite is then incomplete.
    pub budget: Option<Duration>,
}

impl Request {
    pub fn only(tests: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tests: Some(tests.into_iter().map(Into::into).collect()), ..Self::default() }
    }
}
