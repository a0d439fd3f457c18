//! Runs the steps of a plan in order, or just those that hold the tests asked for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use super::router::Router;
use super::schedule::{Presence, Scheduled};
use super::step_runner::StepRunner;
use super::{Host, Request, ResultKind, Runner, StepCommand, Suite, TestResult, Warmed};
use crate::error::{Error, ErrorKind, Result};
use crate::lang::Language;
use crate::plan::{Requirement, Step};
use crate::report::{StepKind, StepStatus};
use crate::sandbox::Workspace;
use crate::tools::{Environments, Reach, Tool};

#[derive(Clone)]
pub(super) struct PlanRunner {
    /// By index. A fallback follows the step that it stands in for.
    steps: Arc<[StepRunner]>,
    /// The step that reported each id so far, and what the id stands for.
    owners: Arc<Mutex<HashMap<String, (usize, ResultKind)>>>,
    is_for_base: bool,
    /// Whether two steps may run at once.
    is_parallel: bool,
}

impl PlanRunner {
    pub fn new(host: &Arc<Host>, scheduled: Vec<Scheduled>, is_parallel: bool) -> Self {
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
            is_parallel,
        }
    }

    pub fn for_base(&self) -> Self {
        Self {
            is_for_base: true,
            ..self.clone()
        }
    }

    pub fn is_for_base(&self) -> bool {
        self.is_for_base
    }

    /// All that a run depends on of the plan, as text for a key.
    pub fn identity(&self) -> String {
        let describe = |runner: &StepRunner| {
            let (command, step) = (&runner.command, &runner.command.step);
            let presence = (!self.is_for_base).then_some(runner.presence);
            let how = (
                &step.command,
                &step.folder,
                &step.variables,
                &step.launcher,
                &step.report,
            );
            let when = (
                step.chain,
                &step.files,
                &step.inputs,
                command.is_stale,
                &step.version,
            );
            let role = (step.kind, step.origin.requirement, runner.stands_in_for);
            let presence = presence.unwrap_or(Presence::Both);
            let variables = &command.environment.variables;
            format!(
                "{} {how:?} {when:?} {role:?} {presence:?} {variables:?}\n",
                command.index
            )
        };
        self.on_this_side().map(describe).collect()
    }

    /// The programs and installations that the steps use.
    pub fn tools(&self) -> BTreeSet<PathBuf> {
        let needs = self
            .steps
            .iter()
            .flat_map(|it| &it.command.environment.needs);
        needs.cloned().collect()
    }

    /// How to tell what an edit reaches, if all the tests are of one framework for which imports tell that.
    pub fn reach_by_imports(&self) -> Option<Reach> {
        let steps = self.on_this_side().map(|runner| &runner.command.step);
        let mut tools = steps
            .filter(|it| it.kind == StepKind::Tests)
            .map(|it| it.tool);
        match tools.next()? {
            first @ Some(Tool::Framework(it)) if tools.all(|other| other == first) => {
                it.reach_by_imports()
            }
            _ => None,
        }
    }

    /// False if a build or a script may make something of the files that the tests then use.
    pub fn only_runs_known_tools(&self) -> bool {
        let mut steps = self.on_this_side().map(|runner| &runner.command.step);
        steps.all(|step| match step.kind {
            StepKind::Tests => step.tool.is_some(),
            StepKind::Types | StepKind::Lint | StepKind::Format => true,
            StepKind::Build | StepKind::Other => false,
        })
    }

    fn on_this_side(&self) -> impl Iterator<Item = &StepRunner> {
        let steps = self.steps.iter();
        steps.filter(|step| !self.is_for_base || step.presence != Presence::ChangeOnly)
    }

    pub fn step(&self, index: usize) -> &StepRunner {
        &self.steps[index]
    }

    /// The steps that are in force now. That of a fallback depends on how the step before it went.
    fn in_force(&self) -> impl Iterator<Item = &StepRunner> {
        self.on_this_side().filter(|step| {
            step.stands_in_for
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

    /// The checks that need nothing from another step, and no build cache of the tests'.
    fn independent_checks(&self) -> Vec<&StepRunner> {
        let may_make_files =
            |it: &&StepRunner| matches!(it.command.step.kind, StepKind::Build | StepKind::Other);
        let is_independent = |runner: &&StepRunner| {
            let (command, step) = (&runner.command, &runner.command.step);
            matches!(step.tool, Some(Tool::Checker(_)))
                && !command.environment.compiles
                && runner.stands_in_for.is_none()
                && step.fallback.is_empty()
        };
        let steps = self.on_this_side().take_while(|it| !may_make_files(it));
        steps.filter(is_independent).collect()
    }

    /// Runs the checks beside the other steps, where it can. The results keep the plan's order.
    fn run_steps(&self, workspace: &mut Workspace, request: &Request) -> Result<Vec<Suite>> {
        let checks = match self.is_parallel {
            true => self.independent_checks(),
            false => Vec::new(),
        };
        let is_a_check = |runner: &StepRunner| checks.iter().any(|it| it.index() == runner.index());
        let (sandbox, overlay) = (workspace.sandbox().clone(), workspace.shown().clone());
        let run_checks = || {
            let mut own = sandbox.workspace()?;
            own.show(&overlay)?;
            self.run_in_turn(checks.iter().copied(), &mut own, request)
        };
        let mut parts = thread::scope(|scope| {
            let beside = (!checks.is_empty()).then(|| scope.spawn(run_checks));
            let others = self.in_force().filter(|it| !is_a_check(it));
            let mut parts = self.run_in_turn(others, workspace, request)?;
            if let Some(thread) = beside {
                parts.extend(thread.join().expect("a check does not panic")?);
            }
            Ok::<_, Error>(parts)
        })?;
        parts.sort_by_key(|(index, _)| *index);
        Ok(parts.into_iter().map(|(_, part)| part).collect())
    }

    fn run_in_turn<'a>(
        &self,
        steps: impl Iterator<Item = &'a StepRunner>,
        workspace: &mut Workspace,
        request: &Request,
    ) -> Result<Vec<(usize, Suite)>> {
        let (mut parts, mut failed_builds) = (Vec::new(), HashMap::<usize, String>::new());
        for runner in steps {
            let step = &runner.command.step;
            if !runner.applies_to(workspace) {
                continue;
            }
            if request.is_overdue() {
                parts.push((runner.index(), Suite::default()));
                break;
            }
            let needs_the_build = matches!(step.kind, StepKind::Tests | StepKind::Other);
            let part = match failed_builds.get(&step.chain).filter(|_| needs_the_build) {
                Some(build) => runner.not_run(after_failed_build(build)),
                None if !self.is_for_base && runner.has_lost_a_file(workspace) => runner.replaced(),
                None => self.decide(runner, workspace, request)?,
            };
            if step.kind == StepKind::Build && part.failing().next().is_some() {
                failed_builds
                    .entry(step.chain)
                    .or_insert_with(|| step.name());
            }
            parts.push((runner.index(), part));
        }
        Ok(parts)
    }

    /// Has a step that cannot list its known tests leave them out, and lists them in its place.
    fn decide(
        &self,
        runner: &StepRunner,
        workspace: &mut Workspace,
        request: &Request,
    ) -> Result<Suite> {
        let is_its = |id: &&String| self.framework_of(id) == Some(runner.index());
        let known = request.sparing.known.iter().filter(is_its);
        let done: Vec<String> = known.cloned().collect();
        if done.is_empty() || !runner.spares_without_listing() {
            return runner.decide(workspace, request);
        }
        let request = Request {
            done,
            ..request.clone()
        };
        let mut suite = runner.decide(workspace, &request)?;
        let reported = suite.by_id();
        let spared = request
            .done
            .iter()
            .filter(|id| !reported.contains_key(id.as_str()));
        let spared: Vec<_> = spared
            .map(|id| TestResult::listed(id.clone(), None))
            .collect();
        suite.tests.extend(spared);
        Ok(runner.stamp(suite))
    }

    fn run_whole(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let mut whole = Suite::empty();
        for part in self.run_steps(workspace, request)? {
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
        self.remember_owners(&whole.tests);
        Ok(whole)
    }

    fn share_of(&self, runner: &StepRunner, request: &Request) -> Option<Share> {
        let Some(ids) = &request.tests else {
            return runner
                .has_tests()
                .then(|| Share::Tests(Box::new(request.clone())));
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
            Share::Tests(Box::new(Request {
                tests: Some(own),
                ..request.clone()
            }))
        })
    }

    pub fn remember_owners(&self, results: &[TestResult]) {
        let mut owners = self.owners.lock().expect("no holder panics");
        for test in results {
            owners.insert(test.id.clone(), (test.step, test.kind));
            if test.is_test() {
                self.steps[test.step].note_tests();
            }
        }
    }
}

/// What one step has to do for a request.
pub(super) enum Share {
    /// One of its own failures is asked for, which only the step as it is written can show.
    WholeStep,
    Tests(Box<Request>),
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
        self.remember_owners(&suite.tests);
        Ok(suite)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(Router::start(
            self.clone(),
            workspace,
        )?)))
    }
}
