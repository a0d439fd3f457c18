//! Runs a plan on a snapshot, in the sandbox, and compares two results.
//!
//! The run that decides is each step as the project wrote it, while listeners report its tests. Subsets,
//! coverage and warm workers go through a framework's [`Runner`], which is quicker and gives leads only.

mod baseline;
mod bed;
mod behaviour;
mod cold;
mod command;
mod comparison;
#[cfg(test)]
#[expect(
    clippy::disallowed_methods,
    reason = "the tests stand for the user's shell"
)]
mod conformance;
mod coverage;
mod exit;
mod host;
pub(crate) mod ids;
mod incremental;
pub(crate) mod instrument;
pub(crate) mod listening;
mod plan_runner;
mod planner;
mod problems;
mod request;
pub(crate) mod resume;
mod router;
mod schedule;
mod selection;
pub(crate) mod shell;
mod sparing;
pub(crate) mod stack;
mod step_runner;
mod stored;
mod suite;
pub(crate) mod switching;
pub(crate) mod tally;
mod trace;
mod whole_output;
mod worker;

pub(crate) use baseline::Baseline;
pub(crate) use bed::TestBed;
pub(crate) use behaviour::{Behaviour, Replay};
pub(crate) use command::StepCommand;
pub(crate) use comparison::Comparison;
pub(crate) use coverage::{Coverage, Edge};
pub(crate) use host::Host;
pub(crate) use incremental::{Incremental, Shortcuts};
pub(crate) use planner::Planner;
pub(crate) use request::Request;
pub(crate) use sparing::{Sample, Sparing, subject_of};
pub(crate) use suite::{Outcome, Place, ResultKind, StepResult, Suggestion, Suite, TestResult};
pub(crate) use trace::{Dependency, Trace};
pub(crate) use worker::{DecidingTests, Group, Screening, Splice, Subject, Survivor, Worker};

use crate::error::Result;
use crate::lang::Language;
use crate::sandbox::Workspace;

/// Something that runs tests: a whole plan, or one framework as one step starts it.
pub(crate) trait Runner: Send + Sync {
    /// For people: "pytest with .venv/bin/python".
    fn describe(&self) -> String;

    /// The language of the code under test, if there is just one.
    fn language(&self) -> Option<Language>;

    /// Compiles the tests under a build's limits, so that the step itself can run under a test's.
    /// Fails if the environment cannot build them.
    fn precompile(&self, _workspace: &mut Workspace) -> Result<Result<(), crate::Error>> {
        Ok(Ok(()))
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
