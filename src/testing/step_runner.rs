//! Runs one step, and says what its exit code, its tests and its problems add up to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::plan_runner::Share;
use super::resume::run_to_the_end;
use super::schedule::Presence;
use super::whole_output::WholeOutput;
use super::{Request, ResultKind, Runner, StepCommand, StepResult, Suite, exit, listening};
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::lang::Language;
use crate::plan::{Requirement, words_of};
use crate::report::{Problem, StepKind, StepStatus};
use crate::sandbox::Workspace;
use crate::text::{clip, count};
use crate::tools::{self, Tool};

pub(super) struct StepRunner {
    pub command: Arc<StepCommand>,
    pub presence: Presence,
    /// The index of the step that this one is a fallback of.
    pub stands_in_for: Option<usize>,
    /// From the command itself or, behind a wrapper, from what the first run was heard to start.
    framework: OnceLock<Arc<dyn Runner>>,
    /// Why it could not run the first time. Decided once, so that no patch can take a step out of force.
    first_obstacle: OnceLock<Option<Error>>,
    has_reported_tests: AtomicBool,
}

impl StepRunner {
    pub fn new(
        command: Arc<StepCommand>,
        presence: Presence,
        stands_in_for: Option<usize>,
    ) -> Self {
        let framework =
            tools::runner_for_command(&command).map_or_else(OnceLock::new, OnceLock::from);
        let first_obstacle = OnceLock::new();
        Self {
            command,
            presence,
            stands_in_for,
            framework,
            first_obstacle,
            has_reported_tests: false.into(),
        }
    }

    pub fn index(&self) -> usize {
        self.command.index
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.first_obstacle.get(), Some(Some(_)))
    }

    pub fn why_missing(&self) -> Option<Error> {
        self.first_obstacle.get().cloned().flatten()
    }

    /// For a first run that is stored, and not made.
    pub fn note_first_obstacle(&self, obstacle: Option<Error>) {
        self.first_obstacle.get_or_init(|| obstacle);
    }

    pub fn note_tests(&self) {
        self.has_reported_tests.store(true, Ordering::Relaxed);
    }

    /// Whether it can leave out tests, but only Python's listener also lists them. A wrapper does neither.
    pub fn spares_without_listing(&self) -> bool {
        let Some(Tool::Framework(framework)) = self.command.step.tool else {
            return false;
        };
        self.is_known()
            && framework.language() != Language::Python
            && !framework.reports_to_its_runner()
    }

    pub fn is_known(&self) -> bool {
        self.framework.get().is_some()
    }

    pub fn has_reported_tests(&self) -> bool {
        self.has_reported_tests.load(Ordering::Relaxed)
    }

    pub fn has_tests(&self) -> bool {
        self.command.step.kind == StepKind::Tests || self.has_reported_tests()
    }

    /// The quickest way to run some of its tests.
    pub fn framework(&self) -> Arc<dyn Runner> {
        self.framework
            .get()
            .cloned()
            .unwrap_or_else(|| self.command.clone())
    }

    pub fn describe(&self) -> String {
        self.framework().describe()
    }

    pub fn language(&self) -> Option<Language> {
        self.framework().language()
    }

    /// A required step that the change still names has to run, and to fail, where its folder is gone.
    pub fn applies_to(&self, workspace: &Workspace) -> bool {
        let step = &self.command.step;
        let is_unconditional = step.inputs.is_none() && step.files.is_none();
        let is_still_named =
            self.presence != Presence::BaseOnly && step.origin.requirement == Requirement::Required;
        is_unconditional && is_still_named || self.command.applies_to(workspace)
    }

    /// Whether the change has replaced this step, and deleted a file that the step names.
    pub fn has_lost_a_file(&self, workspace: &Workspace) -> bool {
        if self.presence != Presence::BaseOnly {
            return false;
        }
        let step = &self.command.step;
        let words = words_of(&step.command).unwrap_or_default();
        let mut named = words
            .iter()
            .filter_map(|word| path::normalize(&path::join(&step.folder, &word.value)));
        named.any(|file| self.command.was_deleted(&file, workspace))
    }

    /// Runs the step as the project wrote it.
    pub fn decide(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        if let Some(Some(obstacle)) = self.first_obstacle.get() {
            return Ok(self.not_run(obstacle.clone()));
        }
        let (mut suite, problems) = match (self.command.obstacle(), self.command.step.kind) {
            (Some(obstacle), _) => (
                Suite {
                    environment_fault: Some(obstacle),
                    ..Suite::default()
                },
                Vec::new(),
            ),
            (None, StepKind::Tests | StepKind::Other) => self.run_tests(workspace, request)?,
            (None, _) => self.command.run_plainly(workspace)?,
        };
        let obstacle = self.first_obstacle.get_or_init(|| {
            suite
                .environment_fault
                .clone()
                .or_else(|| self.refusal(&suite))
        });
        let is_optional = self.command.step.origin.requirement == Requirement::Optional;
        if let Some(obstacle) = obstacle
            .as_ref()
            .or(suite.environment_fault.as_ref().filter(|_| is_optional))
        {
            return Ok(self.not_run(obstacle.clone()));
        }
        suite.steps = vec![self.result_of(&suite, problems)];
        Ok(self.stamp(suite))
    }

    /// Set where a failure more likely shows that the tool does not work here than that the code is at fault.
    fn refusal(&self, suite: &Suite) -> Option<Error> {
        let step = &self.command.step;
        let failure = suite
            .failing()
            .find(|failure| matches!(failure.kind, ResultKind::Step(_)))?;
        if step.origin.requirement == Requirement::Optional
            && matches!(step.tool, Some(Tool::Checker(_)))
        {
            let cause = format!(
                "`{}` fails here and names no problem: {}",
                step.name(),
                clip(&failure.message, 400)
            );
            return Some(Error::new(
                ErrorKind::Environment,
                cause,
                "Make it run by hand, or pass --no-checks.",
            ));
        }
        // What a task runner would have installed may be a plug-in, without which a framework does not start.
        failure.lacks.clone().filter(|_| !step.fallback.is_empty())
    }

    fn run_tests(
        &self,
        workspace: &mut Workspace,
        request: &Request,
    ) -> Result<(Suite, Vec<Problem>)> {
        let is_narrowed = self.has_tests() && !self.command.host.select.is_empty();
        let needs_its_runner = matches!(self.command.step.tool, Some(Tool::Framework(it)) if it.reports_to_its_runner());
        if is_narrowed || needs_its_runner {
            let mut suite = self.framework().run(workspace, request)?;
            // A floor of coverage, for one, cannot hold for a part of the tests.
            let problems = if is_narrowed {
                Vec::new()
            } else {
                exit::explain(&self.command, workspace, &mut suite, None)
            };
            return Ok((suite, problems));
        }
        if let Err(fault) = self.framework().precompile(workspace)? {
            return Ok((
                Suite {
                    environment_fault: Some(fault),
                    ..Suite::default()
                },
                Vec::new(),
            ));
        }
        let mut output = WholeOutput::default();
        let mut suite = run_to_the_end(request, workspace.timeout(), |request| {
            if !request.is_whole() {
                return self.framework().run(workspace, request);
            }
            let heard = listening::listen(&self.command, workspace, request, &mut output)?;
            if let Some(runner) = tools::runner_for_launches(&self.command, &heard.launches) {
                self.framework.get_or_init(|| runner);
            }
            Ok(heard.suite)
        })?;
        let problems = exit::explain(&self.command, workspace, &mut suite, output.text());
        Ok((suite, problems))
    }

    pub fn run_share(
        &self,
        workspace: &mut Workspace,
        share: Share,
        request: &Request,
    ) -> Result<Suite> {
        if !self.command.applies_to(workspace) {
            return Ok(Suite::empty());
        }
        match share {
            Share::Tests(request) => Ok(self.stamp(self.framework().run(workspace, &request)?)),
            Share::WholeStep => match self.command.prepare(workspace)? {
                Some(failed) => Ok(failed),
                None => self.decide(
                    workspace,
                    &Request {
                        patience: request.patience,
                        ..Request::default()
                    },
                ),
            },
        }
    }

    /// Marks its framework's results as this step's.
    pub fn stamp(&self, mut suite: Suite) -> Suite {
        for test in suite
            .tests
            .iter_mut()
            .filter(|test| test.is_test() || test.is_load_error())
        {
            test.step = self.index();
            self.note_tests();
        }
        suite
    }

    fn result_of(&self, suite: &Suite, problems: Vec<Problem>) -> StepResult {
        let failing_tests = suite
            .failing()
            .filter(|test| test.is_test() || test.is_load_error())
            .count();
        let reason = match (suite.limit, suite.exit_code) {
            _ if !problems.is_empty() => {
                Some(format!("It reports {}.", count(problems.len(), "problem")))
            }
            _ if failing_tests > 0 => Some(format!("{} failed.", count(failing_tests, "test"))),
            (Some(limit), _) => Some(format!("It was stopped by {limit}.")),
            _ if let Some(fault) = &suite.environment_fault => Some(fault.to_string()),
            _ if let Some(failure) = suite.failing().next() => Some(failure.message.clone()),
            _ if !suite.complete => Some("It stopped before the end of its report.".into()),
            _ => None,
        };
        StepResult {
            status: if reason.is_none() {
                StepStatus::Passed
            } else {
                StepStatus::Failed
            },
            reason,
            problems,
            reports_each_test: suite.has_report,
            ignores_failures: suite.exit_code == Some(0) && failing_tests > 0,
            ..self.unrun()
        }
    }

    pub fn not_run(&self, why: Error) -> Suite {
        let has_fallback = self.is_missing() && !self.command.step.fallback.is_empty();
        let result = match has_fallback {
            true => StepResult {
                reason: Some(format!("Its fallback ran instead: {}.", why.cause())),
                ..self.unrun()
            },
            false => StepResult {
                reason: Some(why.to_string()),
                obstacle: Some(why),
                ..self.unrun()
            },
        };
        Suite {
            steps: vec![result],
            ..Suite::empty()
        }
    }

    pub fn replaced(&self) -> Suite {
        let result = StepResult {
            reason: Some("The change has replaced it.".into()),
            ..self.unrun()
        };
        Suite {
            steps: vec![result],
            ..Suite::empty()
        }
    }

    fn unrun(&self) -> StepResult {
        StepResult {
            index: self.index(),
            step: Arc::clone(&self.command.step),
            status: StepStatus::NotRun,
            reason: None,
            obstacle: None,
            problems: Vec::new(),
            reports_each_test: false,
            ignores_failures: false,
        }
    }
}
