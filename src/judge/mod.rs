//! The one verdict on a patch, whoever wrote it: `stages` lists what it goes through, from top to bottom.

mod added_code;
mod advice;
mod answers;
mod base;
mod control;
mod critic;
mod crossed;
mod dropped;
mod embedded_tests;
mod execution;
mod flakiness;
mod gaps;
mod hidden_failures;
mod ignored;
mod incremental;
mod inspector;
mod large_files;
mod outcomes;
mod paths;
mod roles;
mod rules;
mod runner;
mod silenced;
mod size;
mod stability;
mod stages;
mod test_edits;
mod tool_settings;
mod trial;
mod verdict;
mod verify;
mod waiver;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::advice::{is_about_the_tests, needs_a_person, user_config_edited};
use self::critic::Critic;
pub(crate) use self::gaps::no_tests_warning;
pub(crate) use self::ignored::add_newly_ignored;
use self::inspector::Inspector;
#[cfg(test)]
pub(crate) use self::rules::rule_ids;
use self::verdict::VerdictBuilder;
pub use self::verify::VerifyRequest;
pub(crate) use self::verify::{JudgeOptions, judge_change, verify};
pub(crate) use self::waiver::Waiver;
use crate::error::Result;
use crate::git::ChangeSet;
use crate::job::Job;
use crate::llm::Llm;
use crate::report::{Verdict, Violation};
use crate::testing::{Baseline, Suite, TestBed, TestResult};

/// What kind of change is under judgement.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Policy {
    /// A small change that mends the failing tests, and touches only the code under test.
    #[default]
    Repair,
    /// Ordinary work. Only broken tests and gaming block it; the other rules warn.
    Feature,
}

/// A change that the judge approved. Nothing else can build one.
#[derive(Debug, Clone)]
pub(crate) struct Accepted(ChangeSet);

impl Accepted {
    pub fn change(&self) -> &ChangeSet {
        &self.0
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub accepted: Option<Accepted>,
    /// The tests that failed before and pass now.
    pub mended: Vec<String>,
    /// It mends some targets and breaks no test or rule, but other targets still fail.
    pub partial: bool,
    /// Nothing is against it, but the test command has only an exit code, which proves nothing.
    pub unproven: bool,
    /// The run with the change, if it got that far.
    pub after: Option<Suite>,
}

impl Judgement {
    fn of_run(verdict: VerdictBuilder, after: &Suite, mended: &[&TestResult]) -> Self {
        let verdict = Verdict {
            after: Some(after.to_report()),
            ..verdict.finish()
        };
        Self {
            verdict,
            after: Some(after.clone()),
            mended: mended.iter().map(|test| test.id.clone()).collect(),
            ..Self::default()
        }
    }
}

pub(crate) struct Judge<'a> {
    job: &'a Job,
    bed: &'a TestBed,
    baseline: &'a Baseline,
    inspector: Inspector<'a>,
    /// The run with the one change that will be judged, if it has been made already.
    finished_run: Option<&'a Suite>,
    critic: Option<Critic<'a>>,
}

impl<'a> Judge<'a> {
    /// `baseline` is the state of the tests on the old side of each change that will be judged.
    pub fn new(
        job: &'a Job,
        bed: &'a TestBed,
        baseline: &'a Baseline,
        policy: Policy,
    ) -> Result<Self> {
        let mut inspector = Inspector::new(job, policy, Some(baseline))?;
        inspector.safe_mode = policy == Policy::Repair && bed.sandbox.safe_mode();
        Ok(Self {
            job,
            bed,
            baseline,
            inspector,
            critic: None,
            finished_run: None,
        })
    }

    /// Adds a model's reading of each patch that passes everything else.
    pub fn with_critic(self, critic: Option<&'a Llm>) -> Self {
        let critic = critic.map(Critic::new);
        Self { critic, ..self }
    }

    /// For edits that no model and no search chose: those of the project's own tools, and of a
    /// refactoring. They may touch tests and many files, so the run decides on them.
    pub fn for_mechanical_edits(mut self) -> Self {
        self.inspector.leave_to_the_run();
        self
    }

    /// Whether a patch on the working tree may change this file, after `..` and links.
    pub fn may_write(&self, path: &str) -> Result<(), Violation> {
        self.inspector.may_write(path)
    }

    /// What blocks the change, as far as can be told without running it.
    pub fn inspect(&self, change: &ChangeSet) -> Result<Vec<Violation>> {
        Ok(self.inspector.inspect(change)?.by_shape.violations)
    }

    pub fn examine(&self, change: ChangeSet) -> Result<Judgement> {
        stages::all(self, change)
    }
}

/// Ordinary work in a project that has no tests, where reading the change is all that can be done.
pub(crate) fn examine_untested(job: &Job, change: ChangeSet) -> Result<Judgement> {
    let mut verdict = Inspector::new(job, Policy::Feature, None)?
        .inspect(&change)?
        .by_shape
        .finish();
    verdict.approved = verdict.violations.is_empty();
    Ok(Judgement {
        accepted: verdict.approved.then_some(Accepted(change)),
        verdict,
        ..Judgement::default()
    })
}
