//! Reads the project's plan from a snapshot, with the user's choices.

use std::path::Path;
use std::sync::Arc;

use crate::config::TestsConfig;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Repo, Snapshot};
use crate::plan::{Choices, Plan, Step};
use crate::report::{PlannedStep, StepKind};
use crate::secrets::Masker;

pub(crate) struct Planner<'a> {
    pub config: &'a TestsConfig,
    pub repo: &'a Arc<Repo>,
    /// The project's folder, as a repository path.
    pub project: &'a str,
    /// The old side of the change, whose plan is the one that judges it.
    pub base: &'a Snapshot,
    /// Where results are stored, and what keeps secrets out of them.
    pub state_dir: &'a Path,
    pub masker: &'a Masker,
}

impl Planner<'_> {
    pub(super) fn plan_of(&self, snapshot: &Snapshot) -> Result<Plan> {
        let config = self.config;
        if config.junit.is_some() && config.command.is_none() {
            return Err(Error::input(
                "--junit names a report, but nothing says what writes it",
                "Add --test CMD.",
            ));
        }
        if config.junit.is_some() && !config.select.is_empty() {
            return Err(Error::input(
                "--select cannot narrow this test command",
                "Name the tests in the command itself.",
            ));
        }
        let choices = Choices {
            folder: self.project,
            test: config.command.as_deref(),
            junit: config.junit.as_deref(),
            checks: &config.checks,
            no_checks: config.no_checks,
        };
        Plan::read(self.repo, snapshot, choices)
    }

    /// The plan of the working tree, for people.
    pub fn planned_steps(&self, masker: &Masker) -> Result<Vec<PlannedStep>> {
        let describe = |step: Step| PlannedStep {
            kind: step.kind,
            command: masker.mask(&step.command).into_owned(),
            folder: step.folder,
            origin: step.origin.description,
        };
        let plan = self.plan_of(&Snapshot::WorkTree)?;
        Ok(plan.steps.into_iter().map(describe).collect())
    }

    /// Whether the base or the working tree names tests, whether or not they can run.
    pub fn has_tests(&self) -> Result<bool> {
        for snapshot in [self.base, &Snapshot::WorkTree] {
            let plan = self.plan_of(snapshot)?;
            if plan.steps.iter().any(|step| step.kind == StepKind::Tests) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn no_tests(&self) -> Error {
        let cause = format!(
            "no tests and no test runner found in {}",
            self.repo.absolute(self.project).display()
        );
        let remedy = "Name the project's folder, or give the test command with --test CMD, and the JUnit XML \
            that it writes with --junit FILE.";
        Error::new(ErrorKind::Environment, cause, remedy)
    }
}
