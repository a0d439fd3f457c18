//! `doctor`: what regreen detects in a project, what works, and how to mend the rest.

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Options;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Overlay, Snapshot};
use crate::job::Job;
use crate::llm::Llm;
use crate::testing::{Baseline, TestBed};
use crate::sandbox::{Sandbox, Trust};

/// What was checked, in order.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Checkup {
    /// No check found a problem.
    pub healthy: bool,
    pub checks: Vec<Check>,
    /// Why the checks could not be made.
    pub errors: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Check {
    /// `repository`, `config`, `base`, `state`, `sandbox`, `runner`, `tests` or `model`.
    pub name: &'static str,
    pub state: State,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Ok,
    /// regreen works, with less than it could have.
    Limited,
    Problem,
}

/// What was found, and if that is less than it could be, how to get more.
type Found = (String, Option<&'static str>);

impl Checkup {
    /// Returns whether the check found no problem.
    fn add(&mut self, name: &'static str, outcome: Result<Found>) -> Result<bool> {
        let (state, detail, remedy) = match outcome {
            Ok((detail, None)) => (State::Ok, detail, None),
            Ok((detail, Some(remedy))) => (State::Limited, detail, Some(remedy.into())),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => (State::Problem, error.cause().into(), Some(error.remedy().into())),
        };
        self.checks.push(Check { name, state, detail, remedy });
        self.healthy = self.checks.iter().all(|check| check.state != State::Problem);
        Ok(state != State::Problem)
    }
}

/// Sends nothing to a model, and changes nothing in the tree.
pub(crate) fn examine(options: &Options, run_tests: bool) -> Result<Checkup> {
    let mut checkup = Checkup::default();
    let mut job = match Job::open(options) {
        Ok(job) => job,
        Err(error) => {
            checkup
                .add(if error.kind() == ErrorKind::Config { "config" } else { "repository" }, Err(error))?;
            return Ok(checkup);
        }
    };
    let git = job.repo.ask(&["--version"]).unwrap_or_default();
    checkup.add(
        "repository",
        job.repo.require_no_conflicts().map(|()| (format!("{} ({git})", job.repo.root.display()), None)),
    )?;
    checkup.add(
        "config",
        job.trust_config_in(&Snapshot::WorkTree).map(|()| ("every setting is understood".into(), None)),
    )?;
    checkup.add("base", base(&job))?;
    checkup.add("state", state(&job))?;
    if checkup.add("sandbox", sandbox(&job))? {
        let bed = TestBed::open(&job, Trust::OwnCheckout);
        let tests = bed.as_ref().ok().filter(|_| run_tests).map(|bed| tests(&job, bed));
        // After the run, which tells the runner what it is.
        checkup.add("runner", bed.map(|bed| runner(&bed)))?;
        tests.map(|outcome| checkup.add("tests", outcome)).transpose()?;
    }
    checkup.add("model", model(&job))?;
    for check in &mut checkup.checks {
        check.detail = job.masker.mask(&check.detail).into_owned();
    }
    Ok(checkup)
}

fn base(job: &Job) -> Result<Found> {
    Ok(match job.base() {
        Some(base) => {
            (format!("{base}, which this branch left at {:.10}", job.repo.merge_base(&base, "HEAD")?), None)
        }
        None => (
            "there is no main or master branch".into(),
            Some("Name what changes start from with --base or REGREEN_BASE."),
        ),
    })
}

fn state(job: &Job) -> Result<Found> {
    let nearest = job.state_dir.ancestors().find(|folder| folder.exists()).unwrap_or(&job.state_dir);
    tempfile::tempfile_in(nearest)
        .map_err(|error| Error::io(format!("write in {}", nearest.display()), &error))?;
    Ok((job.state_dir.display().to_string(), None))
}

fn sandbox(job: &Job) -> Result<Found> {
    let sandbox = Sandbox::choose(job, Trust::OwnCheckout)?;
    let weak = (sandbox.kind() == crate::SandboxKind::Local)
        .then_some("Search runs in safe mode. For full isolation install bubblewrap, or name a Docker image with --image.");
    Ok((format!("{}: {}", sandbox.describe(), sandbox.enforced().join(", ")), weak))
}

fn runner(bed: &TestBed) -> Found {
    let blind = (!bed.runner.reports_each_test())
        .then_some("Patches can only be suggested. Name the command's JUnit report with --junit.");
    (bed.runner.describe(), blind)
}

fn tests(job: &Job, bed: &TestBed) -> Result<Found> {
    job.events.stage("Running the tests (--quick leaves this out)");
    let baseline = Baseline::first_run(job, bed, &Overlay::new())?;
    baseline.require_tests_that_can_run()?;
    if let Some(lack) = baseline.target_results().find_map(|test| test.lacks.clone()) {
        return Err(lack);
    }
    let is_slow = baseline.suite.seconds() > 60.0;
    let advice = is_slow.then_some("Each patch is proven on the whole suite; --select narrows it.");
    Ok((format!("they run in the sandbox: {}", baseline.suite.to_report().message), advice))
}

fn model(job: &Job) -> Result<Found> {
    Ok(match Llm::open(job)? {
        Some(llm) => (format!("{} (no request was sent)", llm.name()), None),
        None => (
            "none".into(),
            Some(
                "Search and the checks need none. For the agent, reviews and gates, set a provider's key or --model.",
            ),
        ),
    })
}
