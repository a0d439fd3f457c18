//! A project's plan together with its sandbox: the one way that jobs run tests and checks.

use std::sync::{Arc, Mutex};

use super::cold::ColdWorker;
use super::plan_runner::PlanRunner;
use super::{Host, Request, Runner, Suite, Warmed, Worker, schedule};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Overlay, Snapshot};
use crate::job::Job;
use crate::report::StepKind;
use crate::sandbox::{Sandbox, Trust, Workspace};

pub(crate) struct TestBed {
    pub sandbox: Sandbox,
    pub runner: Arc<dyn Runner>,
    plan: PlanRunner,
    jobs: usize,
    /// Kept between runs, for their warm build caches.
    idle: Arc<Mutex<Vec<Workspace>>>,
}

impl TestBed {
    /// For the working tree. Fails with [`ErrorKind::Environment`] when the plan has no tests.
    pub fn open(job: &Job, trust: Trust) -> Result<Self> {
        Self::for_change(job, trust, &Snapshot::WorkTree)
    }

    /// For the change from where the job's settings came from to `changed`.
    pub fn for_change(job: &Job, trust: Trust, changed: &Snapshot) -> Result<Self> {
        let steps = schedule::steps(job, changed)?;
        if !steps.iter().any(|it| it.step.kind == StepKind::Tests) {
            return Err(Self::no_tests(job));
        }
        let plan = PlanRunner::new(&Arc::new(Host::new(job)?), steps);
        let sandbox = Sandbox::choose(job, trust)?;
        let jobs = if sandbox.shares_state() {
            1
        } else {
            job.parallelism()
        };
        Ok(Self {
            sandbox,
            runner: Arc::new(plan.clone()),
            plan,
            jobs,
            idle: Arc::default(),
        })
    }

    /// Whether the base or the working tree names tests, whether or not they can run.
    pub fn has_tests(job: &Job) -> Result<bool> {
        for snapshot in [&job.trusted, &Snapshot::WorkTree] {
            if schedule::plan_of(job, snapshot)?
                .steps
                .iter()
                .any(|step| step.kind == StepKind::Tests)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn no_tests(job: &Job) -> Error {
        let cause = format!(
            "no tests and no test runner found in {}",
            job.repo.absolute(&job.project).display()
        );
        let remedy = "Name the project's folder, or give the test command with --test CMD, and the JUnit XML \
                      that it writes with --junit FILE.";
        Error::new(ErrorKind::Environment, cause, remedy)
    }

    /// The same sandbox, with only the steps that the base has.
    pub fn for_base(&self) -> Self {
        let plan = self.plan.for_base();
        let (sandbox, idle) = (self.sandbox.clone(), Arc::clone(&self.idle));
        Self {
            sandbox,
            runner: Arc::new(plan.clone()),
            plan,
            jobs: self.jobs,
            idle,
        }
    }

    /// How many runs may go at once. [`Self::run`] can be called from that many threads.
    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Runs the plan on the working tree with `overlay` over it, from files, in a fresh process.
    pub fn run(&self, overlay: &Overlay, request: &Request) -> Result<Suite> {
        let mut workspace = self.workspace(overlay)?;
        let suite = self.runner.run(&mut workspace, request)?;
        self.idle.lock().expect("no holder panics").push(workspace);
        Ok(suite)
    }

    /// The fastest worker that the runner has for the working tree with `overlay` over it.
    pub fn worker(&self, overlay: &Overlay) -> Result<Box<dyn Worker>> {
        let workspace = self.workspace(overlay)?;
        // Forks would share the connections of tests that reach a real database.
        if self.sandbox.shares_state() {
            return Ok(self.cold(workspace, overlay, false));
        }
        Ok(match self.runner.warm(workspace)? {
            Warmed::Ready(worker) => worker,
            Warmed::Unsupported(workspace) => self.cold(*workspace, overlay, false),
        })
    }

    /// A worker that takes no short cut, for failures that a warm one cannot reproduce.
    pub fn cold_worker(&self, overlay: &Overlay, whole_suite: bool) -> Result<Box<dyn Worker>> {
        Ok(self.cold(self.workspace(overlay)?, overlay, whole_suite))
    }

    fn cold(&self, workspace: Workspace, overlay: &Overlay, whole_suite: bool) -> Box<dyn Worker> {
        Box::new(ColdWorker {
            runner: Arc::clone(&self.runner),
            workspace,
            overlay: overlay.clone(),
            whole_suite,
        })
    }

    fn workspace(&self, overlay: &Overlay) -> Result<Workspace> {
        let idle = self.idle.lock().expect("no holder panics").pop();
        let mut workspace = idle.map_or_else(|| self.sandbox.workspace(), Ok)?;
        workspace.show(overlay)?;
        Ok(workspace)
    }
}
