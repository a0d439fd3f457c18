//! pytest and unittest, run by a small driver in the project's own interpreter.

mod command;
mod driver;
mod interpreter;
mod lacking;
mod project;
mod report;
mod worker;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};

use self::command::{Framework, TestCommand};
use self::interpreter::Interpreter;
use self::lacking::Surroundings;
pub(crate) use self::project::Project;
use crate::testing::{Request, Runner, Suite, Warmed};
use crate::error::Result;
use crate::events::Events;
use crate::job::Job;
use crate::sandbox::{Invocation, Workspace};
use crate::lang::Language;

#[derive(Clone)]
pub(crate) struct PythonRunner(Arc<Setup>);

struct Setup {
    project: Project,
    command: TestCommand,
    interpreter: Interpreter,
    surroundings: Surroundings,
    select: Vec<String>,
    only_files: Option<Vec<String>>,
    original_root: PathBuf,
    events: Events,
    timeout: Duration,
    /// Which framework the driver found, once it has run.
    framework: OnceLock<String>,
}

impl PythonRunner {
    pub fn new(job: &Job, project: Project, files: &[String]) -> Result<Self> {
        let command = project.command.clone();
        let interpreter = Interpreter::find(job, &project.folder, command.python.as_deref())?;
        Ok(Self(Arc::new(Setup {
            surroundings: Surroundings::new(job, files, &interpreter),
            select: job.settings.select.clone(),
            only_files: job.only_files.clone(),
            original_root: job.repo.root.clone(),
            events: job.events.clone(),
            timeout: job.settings.timeout.unwrap_or(Duration::from_secs(600)),
            framework: OnceLock::new(),
            project,
            command,
            interpreter,
        })))
    }

    /// What the driver is told: see `regreen_driver/main.py`.
    fn orders(
        &self,
        workspace: &Workspace,
        request: &Request,
        report: &std::path::Path,
        serve: bool,
    ) -> Value {
        let setup = &self.0;
        let mut focus = std::collections::BTreeMap::<&str, Vec<usize>>::new();
        for place in &request.focus {
            focus.entry(&place.file).or_default().push(place.line);
        }
        let framework = match setup.command.framework.or(setup.project.framework) {
            Some(Framework::Pytest) => "pytest",
            Some(Framework::Unittest) => "unittest",
            None => "either",
        };
        json!({
            "root": workspace.root().to_string_lossy(),
            "original_root": setup.original_root.to_string_lossy(),
            "report": report.to_string_lossy(),
            "serve": serve,
            "framework": framework,
            "args": setup.command.args,
            "select": setup.select,
            "only_files": setup.only_files,
            "test_files": setup.project.test_files,
            "tests": request.tests,
            "reversed": request.reversed,
            "coverage": request.coverage,
            "focus": focus,
            "patience": request.patience.map(|time| time.as_secs_f64()),
            "budget": request.budget.map(|time| time.as_secs_f64()),
        })
    }

    fn invocation(&self, workspace: &Workspace, orders: &Value) -> Result<Invocation> {
        let setup = &self.0;
        let installed = driver::install(workspace.exchange(), orders)?;
        let mut env = setup.interpreter.variables.clone();
        env.extend(setup.command.variables.iter().map(|(name, value)| (name.clone(), value.into())));
        let argv: Vec<OsString> = match &setup.command.through_shell {
            Some(line) => {
                env.extend(installed.plugin_variables());
                vec!["sh".into(), "-c".into(), line.into()]
            }
            None => {
                [setup.interpreter.program.clone().into()].into_iter().chain(installed.arguments()).collect()
            }
        };
        let (dir, needs) = (setup.project.folder.clone(), setup.interpreter.needs.clone());
        Ok(Invocation { argv, dir, env, needs, ..Invocation::default() })
    }
}

impl Runner for PythonRunner {
    fn describe(&self) -> String {
        let framework = self.0.framework.get().map_or("Python tests", String::as_str);
        format!("{framework} with {}", self.0.interpreter.name)
    }

    fn language(&self) -> Option<Language> {
        Some(Language::Python)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let report = driver::new_report(workspace.exchange());
        let mut invocation = self.invocation(workspace, &self.orders(workspace, request, &report, false))?;
        // Patience only starts with the first test, and an import can hang too.
        let waits = request.tests.as_ref().zip(request.patience);
        invocation.timeout = waits.map(|(tests, patience)| patience * (tests.len() as u32 + 10));
        let finished =
            report::while_showing_progress(&report, &self.0.events, || workspace.run(&invocation))?;
        report::read(&report, Suite::after(finished), &self.0)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(match self.0.command.through_shell {
            Some(_) => Warmed::Unsupported(Box::new(workspace)),
            None => Warmed::Ready(Box::new(worker::ForkingWorker::start(self.clone(), workspace)?)),
        })
    }
}
