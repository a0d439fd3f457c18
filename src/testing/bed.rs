//! A project's runner together with its sandbox: the one way that jobs run tests.

use std::sync::{Arc, Mutex};

use super::cold::ColdWorker;
use super::{Request, Runner, Suite, Warmed, Worker, detect};
use crate::error::Result;
use crate::git::Overlay;
use crate::job::Job;
use crate::sandbox::{Sandbox, Trust, Workspace};

pub(crate) struct TestBed {
    pub sandbox: Sandbox,
    pub runner: Arc<dyn Runner>,
    jobs: usize,
    /// Kept between runs, for their warm build caches.
    idle: Mutex<Vec<Workspace>>,
}

impl TestBed {
    /// Fails with [`ErrorKind::Environment`](crate::ErrorKind::Environment) when no runner is found.
    pub fn open(job: &Job, trust: Trust) -> Result<Self> {
        let runner = detect::runner(job)?;
        let sandbox = Sandbox::choose(job, trust)?;
        let jobs = if sandbox.shares_state() { 1 } else { job.parallelism() };
        Ok(Self { sandbox, runner, jobs, idle: Mutex::default() })
    }

    /// Whether the project has tests for [`Self::open`] to find, whether or not they can run.
    pub fn has_tests(job: &Job) -> Result<bool> {
        detect::has_tests(job)
    }

    /// How many runs may go at once. [`Self::run`] can be called from that many threads.
    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Runs tests on the working tree with `overlay` over it, from files, in a fresh process.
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
