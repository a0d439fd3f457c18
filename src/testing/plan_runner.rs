//! Runs the steps of a plan in order, or just those that hold the tests asked for.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::router::Router;
use super::schedule::{Presence, Scheduled};
use super::step_runner::StepRunner;
use super::{Host, Request, ResultKind, Runner, StepCommand, Suite, Warmed};
use crate::error::{Error, ErrorKind, Result};
use crate::lang::Language;
use crate::plan::{Requirement, Step};
use crate::report::{StepKind, StepStatus};
use crate::sandbox::Workspace;
use crate::tools::Environments;

#[derive(Clone)]
pub(super) struct PlanRunner {
    /// By index. A fallback follows the step that it stands in for.
    steps: Arc<[StepRunner]>,
    /// The step that reported each id so far, and what the id stands for.
    owners: Arc<Mutex<HashMap<String, (usize, ResultKind)>>>,
    is_for_base: bool,
}

impl PlanRunner {
    pub fn new(host: &Arc<Host>, scheduled: Vec<Scheduled>) -> Self {
        let mut environments = Environments::new(host, scheduled.iter().map(|it| &it.step));
        let mut steps = Vec::new();
        for Scheduled {
            step,
            presence,
            is_stale,
        } in scheduled
        {
            let mut pending = vec![(step, None)];
            while let Some((step, stands_in_for)) = pending.pop() {
                let index = steps.len();
                pending.extend(
                    step.fallback
                        .iter()
                        .rev()
                        .map(|fallback| (fallback.clone(), Some(index))),
                );
                let preparations = preparations_for(&step, &steps);
                let environment = environments.for_step(&step);
                let command = StepCommand::new(
                    index,
                    step,
                    is_stale,
                    preparations,
                    environment,
                    Arc::clone(host),
                );
                steps.push(StepRunner::new(Arc::new(command), presence, stands_in_for));
            }
        }
        Self {
            steps: steps.into(),
            owners: Arc::default(),
            is_for_base: false,
        }
    }

    pub fn for_base(&self) -> Self {
        Self {
            is_for_base: true,
            ..self.clone()
        }
    }

    pub fn step(&self, index: usize) -> &StepRunner {
        &self.steps[index]
    }

    /// The steps that are in force now. That of a fallback depends on how the step before it went.
    fn in_force(&self) -> impl Iterator<Item = &StepRunner> {
        self.steps.iter().filter(|step| {
            let is_on_this_side = !self.is_for_base || step.presence != Presence::ChangeOnly;
            is_on_this_side
                && step
                    .stands_in_for
                    .is_none_or(|other| self.steps[other].is_missing())
        })
    }

    pub fn test_steps(&self) -> impl Iterator<Item = &StepRunner> {
        self.in_force()
            .filter(|step| step.has_tests() && !step.is_missing())
    }

    /// The step whose framework can run this test alone.
    pub fn framework_of(&self, id: &str) -> Option<usize> {
        let owner = self
            .owners
            .lock()
            .expect("no holder panics")
            .get(id)
            .copied();
        owner
            .filter(|(_, kind)| matches!(kind, ResultKind::Test | ResultKind::LoadError))
            .map(|(step, _)| step)
    }

    fn run_whole(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let (mut whole, mut failed_builds) = (Suite::empty(), HashMap::<usize, String>::new());
        for runner in self.in_force() {
            let step = &runner.command.step;
            if !runner.applies_to(workspace) {
                continue;
            }
            let needs_the_build = matches!(step.kind, StepKind::Tests | StepKind::Other);
            let part = match failed_builds.get(&step.chain).filter(|_| needs_the_build) {
                Some(build) => runner.not_run(after_failed_build(build)),
                None if !self.is_for_base && runner.has_lost_a_file(workspace) => runner.replaced(),
                None => runner.decide(workspace, request)?,
            };
            if step.kind == StepKind::Build && part.failing().next().is_some() {
                failed_builds
                    .entry(step.chain)
                    .or_insert_with(|| step.name());
            }
            whole.absorb(part);
        }
        self.forgive_replaced_steps(&mut whole);
        let ran_tests = |it: &super::StepResult| {
            it.step.kind == StepKind::Tests && it.status != StepStatus::NotRun
        };
        if !whole.steps.iter().any(ran_tests)
            && whole.failing().all(|failure| !failure.may_hide_tests())
        {
            let of_tests = whole
                .obstacles()
                .find(|(step, _)| step.kind == StepKind::Tests);
            whole.environment_fault = of_tests
                .map(|(_, why)| why.clone())
                .or(whole.environment_fault);
            whole.complete &= whole.environment_fault.is_none();
        }
        Ok(whole)
    }

    /// A change may move its tests to another command. The old one then finds none, and what tells whether
    /// any was lost is the comparison of the tests themselves.
    fn forgive_replaced_steps(&self, suite: &mut Suite) {
        let has_tests = |suite: &Suite, step: usize| {
            suite
                .tests
                .iter()
                .any(|test| test.step == step && test.is_test())
        };
        let has_new_tests = self
            .in_force()
            .any(|step| step.presence == Presence::ChangeOnly && has_tests(suite, step.index()));
        if !has_new_tests {
            return;
        }
        for runner in self
            .in_force()
            .filter(|step| step.presence == Presence::BaseOnly && step.has_reported_tests())
        {
            if !has_tests(suite, runner.index()) {
                suite.tests.retain(|test| test.step != runner.index());
                suite.steps.retain(|step| step.index != runner.index());
                suite.steps.extend(runner.replaced().steps);
            }
        }
    }

    /// Gives each step its share of the ids. One that nobody has reported yet is offered to all that run tests.
    pub fn run_part(
        &self,
        request: &Request,
        mut run: impl FnMut(&StepRunner, Share) -> Result<Suite>,
    ) -> Result<Suite> {
        let mut whole = Suite::empty();
        for runner in self.in_force().filter(|step| !step.is_missing()) {
            if let Some(share) = self.share_of(runner, request) {
                whole.absorb(run(runner, share)?);
            }
        }
        self.remember_owners(&whole);
        Ok(whole)
    }

    fn share_of(&self, runner: &StepRunner, request: &Request) -> Option<Share> {
        let Some(ids) = &request.tests else {
            return runner.has_tests().then(|| Share::Tests(request.clone()));
        };
        let (owners, mut own) = (self.owners.lock().expect("no holder panics"), Vec::new());
        for id in ids {
            match owners.get(id) {
                Some((step, _)) if *step != runner.index() => {}
                Some((_, ResultKind::Step(_) | ResultKind::Problem(_))) => {
                    return Some(Share::WholeStep);
                }
                Some(_) => own.push(id.clone()),
                None if runner.has_tests() => own.push(id.clone()),
                None => {}
            }
        }
        (!own.is_empty()).then(|| {
            Share::Tests(Request {
                tests: Some(own),
                ..request.clone()
            })
        })
    }

    fn remember_owners(&self, suite: &Suite) {
        let mut owners = self.owners.lock().expect("no holder panics");
        owners.extend(
            suite
                .tests
                .iter()
                .map(|test| (test.id.clone(), (test.step, test.kind))),
        );
    }
}

/// What one step has to do for a request.
pub(super) enum Share {
    /// One of its own failures is asked for, which only the step as it is written can show.
    WholeStep,
    Tests(Request),
}

/// The earlier steps that a run of `step` alone cannot do without.
fn preparations_for(step: &Step, earlier: &[StepRunner]) -> Vec<Arc<StepCommand>> {
    let prepares = |other: &Step| match other.kind {
        StepKind::Build => other.chain == step.chain || other.inputs.is_some(),
        StepKind::Other => other.chain == step.chain && other.folder == step.folder,
        _ => false,
    };
    let needed = earlier
        .iter()
        .filter(|other| other.stands_in_for.is_none() && prepares(&other.command.step));
    let required =
        needed.filter(|other| other.command.step.origin.requirement == Requirement::Required);
    required.map(|other| Arc::clone(&other.command)).collect()
}

fn after_failed_build(build: &str) -> Error {
    Error::new(
        ErrorKind::Environment,
        format!("`{build}` failed before it"),
        "Mend the build.",
    )
}

impl Runner for PlanRunner {
    fn describe(&self) -> String {
        let mut seen = HashSet::new();
        let names = self
            .test_steps()
            .map(StepRunner::describe)
            .filter(|name| seen.insert(name.clone()));
        names.collect::<Vec<_>>().join(", ")
    }

    fn language(&self) -> Option<Language> {
        let mut languages = self.test_steps().map(StepRunner::language);
        let first = languages.next()??;
        languages.all(|other| other == Some(first)).then_some(first)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        if !request.is_whole() {
            return self.run_part(request, |step, share| {
                step.run_share(workspace, share, request)
            });
        }
        let suite = self.run_whole(workspace, request)?;
        self.remember_owners(&suite);
        Ok(suite)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(Router::start(
            self.clone(),
            workspace,
        )?)))
    }
}
