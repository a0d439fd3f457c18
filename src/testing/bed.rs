//! A project's plan together with its sandbox: the one way that jobs run tests and checks.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::cold::ColdWorker;
use super::plan_runner::PlanRunner;
use super::stored::{Detail, Extent, Record, StoredResults};
use super::{Host, Planner, Request, Runner, Suite, Warmed, Worker, ids, schedule};
use crate::error::Result;
use crate::git::{Overlay, Snapshot};
use crate::report::StepKind;
use crate::sandbox::{Sandbox, SandboxSetup, Trust, Workspace};
use crate::tools::Libraries;

/// A quicker run is made again sooner than it is looked up.
const WORTH_STORING: Duration = Duration::from_secs(2);

pub(crate) struct TestBed {
    pub sandbox: Sandbox,
    pub runner: Arc<dyn Runner>,
    pub(super) plan: PlanRunner,
    pub(super) stored: Arc<StoredResults>,
    jobs: usize,
    known_failures: Vec<String>,
    /// Kept between runs, for their warm build caches.
    idle: Arc<Mutex<Vec<Workspace>>>,
}

impl TestBed {
    /// For the change from the planner's base to `changed`. Fails when the plan has no tests.
    pub fn open(
        planner: &Planner<'_>,
        setup: &SandboxSetup<'_>,
        trust: Trust,
        changed: &Snapshot,
    ) -> Result<Self> {
        let opened = planner.repo.listed_since();
        let steps = schedule::steps(planner, setup.events, changed)?;
        if !steps.iter().any(|it| it.step.kind == StepKind::Tests) {
            return Err(planner.no_tests());
        }
        let host = Arc::new(Host::new(planner, setup)?);
        let sandbox = Sandbox::choose(setup, trust)?;
        let jobs = if sandbox.shares_state() {
            1
        } else {
            planner.config.jobs
        };
        let plan = PlanRunner::new(&host, steps, jobs > 1);
        Ok(Self {
            stored: Arc::new(StoredResults::new(planner, host, &sandbox, opened)),
            sandbox,
            runner: Arc::new(plan.clone()),
            plan,
            jobs,
            known_failures: planner.config.known_failures.clone(),
            idle: Arc::default(),
        })
    }

    /// `--known-failure` names a test, or the file, class or parametrised test that holds it.
    pub fn is_excused(&self, id: &str) -> bool {
        let holds = |known: &str| {
            id.strip_prefix(known)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '[', '/', '.']))
        };
        self.known_failures
            .iter()
            .any(|known| holds(known) || holds(&ids::stable(known, |_| false)))
    }

    /// The same sandbox, with only the steps that the base has.
    pub fn for_base(&self) -> Self {
        let plan = self.plan.for_base();
        let (sandbox, idle) = (self.sandbox.clone(), Arc::clone(&self.idle));
        Self {
            sandbox,
            runner: Arc::new(plan.clone()),
            plan,
            stored: Arc::clone(&self.stored),
            jobs: self.jobs,
            known_failures: self.known_failures.clone(),
            idle,
        }
    }

    /// The dependencies that are installed for its tests.
    pub fn libraries(&self) -> Libraries {
        let mut libraries = Libraries::default();
        for command in self.plan.test_steps().map(|step| &step.command) {
            libraries.add(&command.host, &command.step.folder, &command.environment);
        }
        libraries
    }

    /// How many runs may go at once. [`Self::run`] can be called from that many threads.
    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Runs the plan on the working tree with `overlay` over it, from files, in a fresh process.
    pub fn run(&self, overlay: &Overlay, request: &Request) -> Result<Suite> {
        let mut workspace = self.workspace(overlay)?;
        let started = Instant::now();
        let suite = self.runner.run(&mut workspace, request)?;
        self.idle.lock().expect("no holder panics").push(workspace);
        // Whoever asks for a trace stores the run with it.
        let is_plain = request.is_whole() && !request.sparing.trace;
        if is_plain
            && started.elapsed() > WORTH_STORING
            && suite.is_repeatable()
            && !suite.has_gaps()
            && let Ok(tree) = self.stored.tree(overlay, Detail::Digests)
        {
            let record = Record::new(tree, Extent::Whole, &suite, &self.plan);
            self.stored.keep(&self.plan, record);
        }
        Ok(suite)
    }

    /// An earlier run of the whole plan on the same files. It must never stand for a change's own pass.
    pub fn recall(&self, overlay: &Overlay) -> Option<Suite> {
        if self.stored.is_empty() {
            return None;
        }
        let tree = self.stored.tree(overlay, Detail::Digests).ok()?;
        let mut records = self.stored.near(&self.plan, &tree, Detail::Digests);
        let (record, _) =
            records.find(|(it, edits)| it.extent == Extent::Whole && edits.is_empty())?;
        Some(record.replay(&self.plan))
    }

    /// Runs `command` in place of a step's own, and returns those of `files` that it has changed.
    pub fn rewrite<'f>(
        &self,
        overlay: &Overlay,
        step: usize,
        command: &str,
        files: impl IntoIterator<Item = &'f str>,
    ) -> Result<Overlay> {
        let mut workspace = self.workspace(overlay)?;
        let step = &self.plan.step(step).command;
        step.run_variant(command, &mut workspace)?;
        let changed = |file: &str| Some((file.to_owned(), Some(workspace.rewritten(file)?)));
        let rewritten = files.into_iter().filter_map(changed).collect();
        self.idle.lock().expect("no holder panics").push(workspace);
        Ok(rewritten)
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
