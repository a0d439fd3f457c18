//! The worker of a whole plan: it hands work to the worker of the step whose tests decide it.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use super::cold::ColdWorker;
use super::plan_runner::{PlanRunner, Share};
use super::{Behaviour, Group, Request, Screening, Suite, Survivor, Warmed, Worker};
use crate::error::Result;
use crate::git::Overlay;
use crate::sandbox::{Sandbox, Workspace};

/// The step whose framework does the work. With none, each run starts the plan's own commands.
type Route = Option<usize>;

pub(super) struct Router {
    plan: PlanRunner,
    sandbox: Sandbox,
    overlay: Overlay,
    /// The first worker gets this one, whose build caches are warm.
    spare: Option<Workspace>,
    workers: HashMap<Route, Box<dyn Worker>>,
}

impl Router {
    pub fn start(plan: PlanRunner, workspace: Workspace) -> Result<Self> {
        let (sandbox, overlay) = (workspace.sandbox().clone(), workspace.shown().clone());
        let mut router = Self {
            plan,
            sandbox,
            overlay,
            spare: Some(workspace),
            workers: HashMap::new(),
        };
        // Where there is no choice to wait for, the worker warms up at once.
        let steps: Vec<_> = router
            .plan
            .test_steps()
            .map(|step| (step.index(), step.is_known()))
            .collect();
        if let [(only, true)] = steps[..] {
            router.worker(Some(only))?;
        }
        Ok(router)
    }

    fn worker(&mut self, route: Route) -> Result<&mut Box<dyn Worker>> {
        let vacant = match self.workers.entry(route) {
            Entry::Occupied(worker) => return Ok(worker.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let mut workspace = self
            .spare
            .take()
            .map_or_else(|| self.sandbox.workspace(), Ok)?;
        workspace.show(&self.overlay)?;
        let warmed = match route {
            Some(step) => self.plan.step(step).framework().warm(workspace)?,
            None => Warmed::Unsupported(Box::new(workspace)),
        };
        Ok(vacant.insert(match warmed {
            Warmed::Ready(worker) => worker,
            Warmed::Unsupported(workspace) => Box::new(ColdWorker {
                runner: Arc::new(self.plan.clone()),
                workspace: *workspace,
                overlay: self.overlay.clone(),
                whole_suite: false,
            }),
        }))
    }

    fn route(&self, group: &Group) -> Route {
        let tests = &group.deciding;
        let deciding = tests.failing.first().or(tests.passing.first());
        deciding.and_then(|test| self.plan.framework_of(&test.id))
    }
}

impl Worker for Router {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        let plan = self.plan.clone();
        if request.is_whole() {
            return self.worker(None)?.run(request);
        }
        plan.run_part(request, |step, share| match share {
            Share::Tests(share) => Ok(step.stamp(self.worker(Some(step.index()))?.run(&share)?)),
            Share::WholeStep => self.worker(None)?.run(request),
        })
    }

    fn batch_size(&self) -> usize {
        let any_framework = self.plan.test_steps().any(|step| step.is_known());
        let unstarted = if any_framework { 400 } else { 1 };
        self.workers
            .values()
            .map(|worker| worker.batch_size())
            .max()
            .unwrap_or(unstarted)
    }

    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening> {
        let mut routes = BTreeMap::<Route, Vec<usize>>::new();
        for (index, group) in batch.iter().enumerate() {
            routes.entry(self.route(group)).or_default().push(index);
        }
        let mut whole = Screening::default();
        for (route, indices) in routes {
            let groups: Vec<Group> = indices.iter().map(|&index| batch[index].clone()).collect();
            let part = self.worker(route)?.screen(&groups, deadline)?;
            let restore = |survivor: Survivor| Survivor {
                group: indices[survivor.group],
                ..survivor
            };
            whole.tried += part.tried;
            whole
                .survivors
                .extend(part.survivors.into_iter().map(restore));
            whole
                .near_misses
                .extend(part.near_misses.into_iter().map(restore));
            let in_batch = |(group, splice): (usize, usize)| (indices[group], splice);
            whole
                .declined
                .extend(part.declined.into_iter().map(in_batch));
            whole
                .unconfirmed
                .extend(part.unconfirmed.into_iter().map(in_batch));
        }
        Ok(whole)
    }

    fn observe(&mut self, batch: &[Group]) -> Result<Option<Vec<Behaviour>>> {
        match batch.first().map(|group| self.route(group)) {
            Some(route) if batch.iter().all(|group| self.route(group) == route) => {
                self.worker(route)?.observe(batch)
            }
            _ => Ok(None),
        }
    }
}
