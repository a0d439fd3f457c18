//! pytest, unittest and the runners built on it, such as Django's: heard from inside the project's own interpreter.

mod interpreter;
mod lacking;
mod session;
mod worker;

use std::sync::Arc;

pub(super) use self::interpreter::Interpreter;
use super::Framework;
use crate::error::Result;
use crate::lang::Language;
use crate::sandbox::Workspace;
use crate::testing::listening::Listener;
use crate::testing::{Request, Runner, StepCommand, Suite, Warmed};

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!($name))),*] };
}

pub(super) const LISTENER: Listener = Listener {
    name: "python",
    hears: |language| language == Language::Python,
    files: files![
        "sitecustomize.py",
        "regreen_driver/__init__.py",
        "regreen_driver/children.py",
        "regreen_driver/dependencies.py",
        "regreen_driver/details.py",
        "regreen_driver/forks.py",
        "regreen_driver/hooks.py",
        "regreen_driver/ids.py",
        "regreen_driver/installed.py",
        "regreen_driver/live.py",
        "regreen_driver/observing.py",
        "regreen_driver/project.py",
        "regreen_driver/recorder.py",
        "regreen_driver/screening.py",
        "regreen_driver/server.py",
        "regreen_driver/sessions.py",
        "regreen_driver/single_tests.py",
        "regreen_driver/sparing.py",
        "regreen_driver/state.py",
        "regreen_driver/swap.py",
        "regreen_driver/timers.py",
        "regreen_driver/tracing.py",
        "regreen_driver/variation.py",
        "regreen_driver/with_pytest.py",
        "regreen_driver/with_unittest.py",
    ],
    activation: r#"case $PYTHONPATH in
  "$REGREEN_HOOKS/python"*) ;;
  *) export PYTHONPATH="$REGREEN_HOOKS/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
"#,
    // For scripts that set PYTHONPATH themselves.
    shims: (&["python", "python3", "pytest"], r#"exec "$real" "$@""#),
    readers: &[("python", || Box::<session::Reader>::default())],
};

#[derive(Clone)]
pub(super) struct PythonRunner {
    command: Arc<StepCommand>,
    framework: Framework,
}

impl PythonRunner {
    pub fn new(command: Arc<StepCommand>, framework: Framework) -> Self {
        Self { command, framework }
    }
}

impl Runner for PythonRunner {
    fn describe(&self) -> String {
        let python = self
            .command
            .environment
            .interpreter()
            .map_or("Python", |python| &python.name);
        format!("{} with {python}", self.framework.name())
    }

    fn language(&self) -> Option<Language> {
        Some(Language::Python)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        self.command.run(workspace, request)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(worker::ForkingWorker::start(
            self.clone(),
            workspace,
        )?)))
    }
}
