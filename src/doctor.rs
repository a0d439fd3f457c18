//! `doctor`: what regreen detects in a project, what works, and how to mend the rest.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::config::Options;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Overlay, Snapshot};
use crate::job::Job;

use crate::report::{PlannedStep, StepKind, StepStatus};
use crate::sandbox::{Sandbox, Trust};
use crate::testing::{Baseline, StepResult, TestResult};
use crate::text::clip;

/// What was checked, in order.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Checkup {
    /// No check found a problem.
    pub healthy: bool,
    pub checks: Vec<Check>,
    /// The commands that decide whether a change is green.
    pub plan: Vec<PlannedStep>,
    /// Why the checks could not be made.
    pub errors: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Check {
    /// `repository`, `config`, `base`, `state`, `sandbox`, `runner`, `tests`, `step` or `model`.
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
type Found = (String, Option<String>);

impl Checkup {
    /// Returns whether the check found no problem.
    fn add(&mut self, name: &'static str, outcome: Result<Found>) -> Result<bool> {
        let (state, detail, remedy) = match outcome {
            Ok((detail, None)) => (State::Ok, detail, None),
            Ok((detail, Some(remedy))) => (State::Limited, detail, Some(remedy)),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => (
                State::Problem,
                error.cause().into(),
                Some(error.remedy().into()),
            ),
        };
        self.checks.push(Check {
            name,
            state,
            detail,
            remedy,
        });
        self.healthy = self
            .checks
            .iter()
            .all(|check| check.state != State::Problem);
        Ok(state != State::Problem)
    }
}

/// Sends nothing to a model, and changes nothing in the tree.
pub(crate) fn examine(options: &Options, run_tests: bool) -> Result<Checkup> {
    Job::open(options).map_or_else(
        |error| {
            let mut checkup = Checkup::default();
            let name = match error.kind() {
                ErrorKind::Config => "config",
                _ => "repository",
            };
            checkup.add(name, Err(error)).map(|_| checkup)
        },
        |job| examine_job(job, run_tests),
    )
}

pub(crate) fn examine_job(job: Job, run_tests: bool) -> Result<Checkup> {
    let mut checkup = Checkup::default();
    let git = job.repo.ask(&["--version"]).unwrap_or_default();
    checkup.add(
        "repository",
        job.repo
            .require_no_conflicts()
            .map(|()| (format!("{} ({git})", job.repo.root.display()), None)),
    )?;
    // The other checks go on without a file that cannot be read.
    let (job, config) = match job.clone().trusting(&Snapshot::WorkTree) {
        Ok(job) => (job, Ok(("every setting is understood".into(), None))),
        Err(error) => (job, Err(error)),
    };
    checkup.add("config", config)?;
    checkup.add("base", base(&job))?;
    checkup.add("state", state(&job.state_dir))?;
    if checkup.add("sandbox", sandbox(&job))? {
        // A plan that cannot be read is reported with the runner.
        checkup.plan = job.planner().planned_steps(&job.masker).unwrap_or_default();
        examine_plan(&job, run_tests, &mut checkup)?;
    }
    checkup.add("model", model(&job))?;
    for check in &mut checkup.checks {
        check.detail = job.masker.mask(&check.detail).into_owned();
    }
    Ok(checkup)
}

fn base(job: &Job) -> Result<Found> {
    Ok(match job.base() {
        Some(base) => (
            format!(
                "{base}, which this branch left at {:.10}",
                job.repo.fork_point(&base)?
            ),
            None,
        ),
        None => (
            "there is no main or master branch".into(),
            Some("Name what changes start from with --base or REGREEN_BASE.".into()),
        ),
    })
}

fn state(state_dir: &Path) -> Result<Found> {
    let nearest = state_dir
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(state_dir);
    tempfile::tempfile_in(nearest)
        .map_err(|error| Error::io(format!("write in {}", nearest.display()), &error))?;
    Ok((state_dir.display().to_string(), None))
}

fn sandbox(job: &Job) -> Result<Found> {
    let sandbox = Sandbox::choose(&job.sandbox_setup(), Trust::OwnCheckout)?;
    let weak = (sandbox.kind() == crate::SandboxKind::Local)
        .then(|| "Search runs in safe mode. For full isolation install bubblewrap, or name a Docker image with --image.".into());
    Ok((
        format!("{}: {}", sandbox.describe(), sandbox.enforced().join(", ")),
        weak,
    ))
}

fn examine_plan(job: &Job, run_tests: bool, checkup: &mut Checkup) -> Result<()> {
    let bed = match job.test_bed(Trust::OwnCheckout, &Snapshot::WorkTree) {
        Ok(bed) if run_tests => bed,
        other => {
            return checkup
                .add("runner", other.map(|bed| (bed.runner.describe(), None)))
                .map(drop);
        }
    };
    job.events
        .stage("Running the plan (--quick leaves this out)");
    let baseline = Baseline::first_run(&bed, &Overlay::new());
    let steps = baseline
        .as_ref()
        .map_or(&[][..], |baseline| &baseline.suite.steps);
    let opaque = steps.iter().any(StepResult::is_opaque);
    let advice = opaque.then(|| {
        "Patches can only be suggested. Name the command's JUnit report with --junit.".into()
    });
    // After the run, which shows what a wrapper starts.
    let runner = Some(bed.runner.describe()).filter(|it| !it.is_empty());
    checkup.add(
        "runner",
        Ok((
            runner.unwrap_or_else(|| "none that can start".into()),
            advice,
        )),
    )?;
    if checkup.add(
        "tests",
        baseline.clone().and_then(|baseline| tests(&baseline)),
    )? {
        steps
            .iter()
            .filter_map(step)
            .try_for_each(|found| checkup.add("step", Ok(found)).map(drop))?;
    }
    Ok(())
}

fn tests(baseline: &Baseline) -> Result<Found> {
    baseline.require_tests_that_can_run()?;
    let (suite, report) = (&baseline.suite, baseline.suite.to_report());
    if let Some(lack) = baseline
        .target_results()
        .find_map(|test| test.lacks.clone())
    {
        return Err(lack);
    }
    let does_not_load = |failure: &&TestResult| !failure.is_test() || suite.failing().count() > 1;
    if let Some(failure) = baseline
        .target_results()
        .find(does_not_load)
        .filter(|_| !suite.has_a_pass())
    {
        let cause = format!(
            "no test passes ({}). {}: {}",
            report.message,
            failure.id,
            clip(&failure.message, 600)
        );
        return Err(Error::new(
            ErrorKind::Environment,
            cause,
            "Mend that, or name the right command with --test.",
        ));
    }
    let advice = (suite.seconds() > 60.0)
        .then(|| "Each patch is proven on the whole suite; --select narrows it.".into());
    Ok((
        format!("they run in the sandbox: {}", report.message),
        advice,
    ))
}

/// `None` for a step that leaves nothing to say.
fn step(result: &StepResult) -> Option<Found> {
    let name = result.step.name();
    match (&result.obstacle, result.status) {
        (Some(why), _) => Some((
            format!("`{name}` did not run: {}", why.cause()),
            Some(why.remedy().into()),
        )),
        (None, StepStatus::Failed) if result.step.kind != StepKind::Tests => {
            let reason = clip(result.reason.as_deref().unwrap_or_default(), 300);
            Some((
                format!("`{name}` fails: {reason}"),
                Some("Only problems that a change brings are held against it.".into()),
            ))
        }
        (None, _) => None,
    }
}

fn model(job: &Job) -> Result<Found> {
    Ok(match job.open_llm()? {
        Some(llm) => (format!("{} (no request was sent)", llm.name()), None),
        None => (
            "none".into(),
            Some(
                "Search and the checks need none. For the agent, reviews and gates, set a provider's key or --model.".into(),
            ),
        ),
    })
}
