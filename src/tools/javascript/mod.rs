//! jest, vitest, mocha, node:test, ava and tape: heard through a file that Node.js loads before each program.

mod package;
mod reach;
mod screening;
mod session;

use std::sync::Arc;

pub(super) use self::package::Package;
pub(super) use self::reach::unreached;
use super::{Framework, sources};
use crate::error::Result;
use crate::lang::Language;
use crate::sandbox::Workspace;
use crate::testing::instrument::Probes;
use crate::testing::listening::Listener;
use crate::testing::switching::SwitchingWorker;
use crate::testing::{Outcome, Request, Runner, StepCommand, Suite, Warmed};

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("driver/", $name)))),*] };
}

pub(super) const LISTENER: Listener = Listener {
    name: "javascript",
    hears: Language::is_script,
    files: files![
        "preload.cjs",
        "arguments.cjs",
        "details.cjs",
        "regreen.cjs",
        "screen.cjs",
        "ava.cjs",
        "jest.cjs",
        "jest-reporter.cjs",
        "mocha.cjs",
        "node.cjs",
        "node-reporter.cjs",
        "vitest.mjs",
        "vitest-setup.mjs",
        "vitest-tasks.cjs",
    ],
    activation: r#"case $NODE_OPTIONS in
  *"$REGREEN_HOOKS"*) ;;
  *) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$REGREEN_HOOKS/javascript/preload.cjs\"" ;;
esac
"#,
    shims: (&["node", "tsx"], include_str!("driver/node.sh")),
    readers: &[
        ("javascript", || Box::<session::Reader>::default()),
        ("tap", || Box::<super::tap::Stream>::default()),
    ],
};

#[derive(Clone)]
pub(super) struct JavaScriptRunner {
    command: Arc<StepCommand>,
    framework: Framework,
}

impl JavaScriptRunner {
    pub fn new(command: Arc<StepCommand>, framework: Framework) -> Self {
        Self { command, framework }
    }

    /// ava runs a file's tests at the same time, so nothing tells which of them reached a line.
    fn runs_one_test_at_a_time(&self) -> bool {
        self.framework != Framework::Ava
    }

    fn run_with_coverage(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let base = workspace.shown().clone();
        let probes = Probes::new(
            workspace,
            &sources(&self.command.host.files, Language::is_script),
            &request.focus,
        );
        workspace.show(
            &base
                .clone()
                .into_iter()
                .chain(probes.overlay.clone())
                .collect(),
        )?;
        let mut suite = self.command.run(workspace, request)?;
        workspace.show(&base)?;
        let mut reached = std::mem::take(&mut suite.probes);
        // The probes themselves may be what does not load.
        if suite.failing().any(|test| !test.is_test()) {
            suite = self.command.run(workspace, request)?;
        }
        // Behind a launcher that hides the framework nobody hears them, which does not show that no line ran.
        if reached.is_empty() {
            return Ok(suite);
        }
        let mut coverage = probes.coverage();
        coverage.loading = probes.steps(reached.remove(&None).unwrap_or_default());
        for test in suite
            .tests
            .iter()
            .filter(|test| test.is_test() && test.outcome != Outcome::Skipped)
        {
            let numbers = reached.remove(&Some(test.id.clone())).unwrap_or_default();
            coverage
                .tests
                .insert(test.id.clone(), probes.steps(numbers));
        }
        Ok(Suite {
            coverage: Some(coverage),
            ..suite
        })
    }
}

impl Runner for JavaScriptRunner {
    fn describe(&self) -> String {
        let (name, folder) = (self.framework.name(), &self.command.step.folder);
        if folder.is_empty() {
            name.into()
        } else {
            format!("{name} in {folder}")
        }
    }

    fn language(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        if request.coverage && self.runs_one_test_at_a_time() {
            return self.run_with_coverage(workspace, request);
        }
        self.command.run(workspace, request)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        // Of tape, only the output is heard.
        if !self.runs_one_test_at_a_time() || self.framework == Framework::Tape {
            return Ok(Warmed::Unsupported(Box::new(workspace)));
        }
        Ok(Warmed::Ready(Box::new(SwitchingWorker::new(
            self.clone(),
            workspace,
        ))))
    }
}
