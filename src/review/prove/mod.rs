//! `--prove`: findings that come from running the tests in the sandbox.

mod broken;
mod mutants;
mod reproduce;
mod unrun;

use std::time::Duration;

use super::scope::{Depth, Scoped};
use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};
use crate::events::Events;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::lang::{Language, Role, role_of};
use crate::report::{Evidence, Finding};
use crate::sandbox::{SandboxSetup, Trust};
use crate::secrets::Masker;
use crate::testing::{Baseline, Place, Planner, Request, TestBed};

pub(super) struct Prover<'a> {
    repo: &'a Repo,
    events: &'a Events,
    cancel: &'a Cancel,
    masker: &'a Masker,
    mutation_budget: Duration,
    change: &'a ChangeSet,
    bed: TestBed,
    /// Makes the working tree show the change's new side.
    overlay: Overlay,
    baseline: Baseline,
    /// What was run, a sentence each.
    pub notes: Vec<String>,
}

impl<'a> Prover<'a> {
    /// Runs the suite on the change.
    pub fn start(
        planner: &Planner<'a>,
        sandbox: &SandboxSetup<'a>,
        masker: &'a Masker,
        mutation_budget: Duration,
        change: &'a ChangeSet,
    ) -> Result<Self> {
        let SandboxSetup {
            repo,
            events,
            cancel,
            ..
        } = *sandbox;
        let foreign =
            matches!(&change.new, Snapshot::Commit(id) if repo.head().as_ref() != Some(id));
        let bed = TestBed::open(
            planner,
            sandbox,
            if foreign {
                Trust::Foreign
            } else {
                Trust::OwnCheckout
            },
            &change.new,
        )?;
        events.stage("Running the tests");
        let overlay = repo.overlay_for(&change.new)?;
        let baseline = Baseline::establish(&bed, &overlay)?;
        if !baseline.suite.has_a_pass() && baseline.targets.is_empty() {
            return Err(Error::new(
                ErrorKind::Environment,
                "no tests ran",
                "Name the test command with --test, or drop --prove.",
            ));
        }
        let notes = vec![format!(
            "Tests ({}): {}.",
            bed.sandbox.kind(),
            baseline.suite.to_report().message
        )];
        Ok(Self {
            repo,
            events,
            cancel,
            masker,
            mutation_budget,
            change,
            bed,
            overlay,
            baseline,
            notes,
        })
    }

    /// Broken tests, and what the project's linters say of the lines that the change wrote.
    pub fn failures(&mut self, files: &[Scoped<'_>]) -> Result<Vec<Finding>> {
        let mut findings = self.broken_tests()?;
        findings.extend(self.new_problems(files));
        Ok(findings)
    }

    /// New lines that no test runs, then new lines that no test pins. Follows [`Self::failures`].
    pub fn find_untested_lines(
        &mut self,
        files: &[Scoped<'_>],
        findings: &mut Vec<Finding>,
    ) -> Result<()> {
        let tested = |path: &str| {
            let languages =
                Language::of(path).map(|it| (it, self.bed.runner.language().unwrap_or(it)));
            role_of(path) == Role::Source
                && languages
                    .is_some_and(|(it, runs)| it == runs || it.is_script() && runs.is_script())
        };
        let sources = files
            .iter()
            .filter(|it| it.depth == Depth::Full && it.file.added() > 0 && tested(&it.file.path));
        let sources: Vec<_> = sources.map(|it| it.file).collect();
        if sources.is_empty() {
            return Ok(());
        }
        // Tests that fail stop early, and would make all the code behind them look untested.
        if !self.baseline.targets.is_empty() {
            self.notes
                .push("Coverage and mutants wait until the broken tests pass.".into());
            return Ok(());
        }
        self.events.stage("Measuring coverage");
        let focus = sources.iter().flat_map(|file| {
            file.hunks
                .iter()
                .flat_map(|hunk| hunk.new.clone())
                .map(|at| Place {
                    file: file.path.clone(),
                    line: at + 1,
                })
        });
        let suite = self.bed.run(
            &self.overlay,
            &Request {
                coverage: true,
                focus: focus.collect(),
                ..Request::default()
            },
        )?;
        let Some(coverage) = suite
            .coverage
            .as_ref()
            .filter(|it| suite.complete && !it.tests.is_empty())
        else {
            self.notes
                .push("This run gave no coverage, so untested lines were not looked for.".into());
            return Ok(());
        };
        let evidence = self.evidence_of_no_run()?;
        let mut targets = Vec::new();
        for file in sources {
            let (unrun, reached) = self.sort_statements(file, coverage, &evidence);
            findings.extend(unrun);
            targets.extend(reached);
        }
        findings.extend(self.surviving_mutants(targets)?);
        Ok(())
    }
}

fn proven(summary: String) -> Evidence {
    Evidence {
        proven: true,
        summary,
        ..Evidence::default()
    }
}
