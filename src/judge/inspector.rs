//! What the stages that read a change work with, and what they leave for a run to settle.

use std::time::Duration;

use serde_json::json;

use super::dropped::DroppedCode;
use super::paths::Paths;
use super::rules::PROTECTED_PATH;
use super::test_edits::{Evidence, TestEdits};
use super::verdict::VerdictBuilder;
use super::waiver::Waiver;
use super::{Policy, roles, stages};
use crate::error::Result;
use crate::git::{ChangeSet, Snapshot};
use crate::job::Job;
use crate::report::{FailingTest, StepKind, Violation};
use crate::rules::testing::Weakened;
use crate::rules::{RuleId, Versions};
use crate::testing::Baseline;
use crate::{parallel, patch};

const ON_MECHANICAL_EDITS: &[RuleId] = &[
    RuleId::ProtectedSecret,
    RuleId::ProtectedConfig,
    RuleId::ProtectedPath,
    RuleId::SyntaxError,
    RuleId::SafeMode,
    RuleId::CheckSilenced,
    RuleId::TestFailed,
    RuleId::CheckFailed,
    RuleId::TestRemoved,
    RuleId::TestSkipped,
    RuleId::FailingTestEdited,
    RuleId::IncompleteRun,
    RuleId::UnstableTest,
    RuleId::ControlPassed,
    RuleId::NoTestReport,
];

pub(super) struct Inspector<'a> {
    pub job: &'a Job,
    pub policy: Policy,
    /// Without it, the checks that need to know which tests fail are left out.
    pub baseline: Option<&'a Baseline>,
    /// Whether code that deletes, spawns or connects is off limits.
    pub safe_mode: bool,
    /// No model and no search chose the edits.
    pub is_mechanical: bool,
    /// Tests that failed with an earlier form of the change.
    pub failed_lately: &'a [FailingTest],
    pub paths: Paths<'a>,
    blank: VerdictBuilder,
}

/// What reading a change showed, and what only running it can settle.
pub(super) struct Inspection {
    pub verdict: VerdictBuilder,
    pub weakened: Vec<Weakened>,
    pub dropped: Vec<DroppedCode>,
}

/// What reading alone makes of a change.
pub(super) struct Reading {
    /// What no run could excuse.
    pub certain: VerdictBuilder,
    /// The same, with the edits to tests judged by their shape, for when they cannot be run.
    pub by_shape: VerdictBuilder,
}

impl<'a> Inspector<'a> {
    pub fn new(job: &'a Job, policy: Policy, baseline: Option<&'a Baseline>) -> Result<Self> {
        let settings = &job.config.judge;
        let (paths, blank) = (
            Paths::new(settings, baseline)?,
            VerdictBuilder::new(policy, &settings.warn)?,
        );
        Ok(Self {
            job,
            policy,
            baseline,
            safe_mode: false,
            is_mechanical: false,
            failed_lately: &[],
            paths,
            blank,
        })
    }

    pub fn allow(&mut self, excused: &[Violation], waivers: &[Waiver]) {
        self.blank.excused = excused.to_vec();
        self.blank.waivers = waivers.to_vec();
    }

    pub fn leave_to_the_run(&mut self) {
        self.is_mechanical = true;
        self.blank.heed_only(ON_MECHANICAL_EDITS);
    }

    pub fn may_write(&self, path: &str) -> Result<(), Violation> {
        let repo = &self.job.repo;
        let real = patch::resolve(repo, &Snapshot::WorkTree, path).map_err(|error| {
            PROTECTED_PATH.violation(None, None, &format!("{}.", error.cause()))
        })?;
        let mut verdict = self.blank_verdict();
        let content = || {
            repo.read(&Snapshot::WorkTree, &real)
                .ok()??
                .text()
                .map(|text| text.content)
        };
        self.paths.check_name(&real, &content, &mut verdict);
        verdict.violations.into_iter().next().map_or(Ok(()), Err)
    }

    pub fn blank_verdict(&self) -> VerdictBuilder {
        self.blank.clone()
    }

    /// Parsing is most of the work, so it is shared out, the longest first, before any rule asks for it.
    pub fn parse(&self, files: &[Versions<'_>]) {
        let edited = files
            .iter()
            .filter(|file| file.change.removed() > 0)
            .flat_map(|file| &file.old);
        let mut documents: Vec<_> = files
            .iter()
            .flat_map(|file| &file.new)
            .chain(edited)
            .filter(|document| !document.is_parsed_anew)
            .collect();
        documents.sort_by_key(|document| std::cmp::Reverse(document.text.len()));
        parallel::map(&documents, self.job.config.judge.jobs, |document| {
            document.names()
        });
    }

    pub fn log(&self, change: &ChangeSet, took: Duration) {
        let fields = json!({ "duration_ms": took.as_secs_f64() * 1e3, "lines_changed": change.lines_changed() });
        self.job.events.emit("patch_inspected", fields);
    }

    /// Whether the plan is known to have a linter, a formatter or a type checker.
    pub fn has_checks(&self) -> bool {
        let mut steps = self.baseline.iter().flat_map(|it| &it.suite.steps);
        steps.any(|it| it.step.kind != StepKind::Tests)
    }

    pub fn inspect(&self, change: &ChangeSet) -> Result<Reading> {
        let files = roles::versions(&self.job.repo, change)?;
        let Inspection {
            verdict, weakened, ..
        } = stages::read(self, change, &files)?;
        let mut by_shape = verdict.clone();
        TestEdits::new(&files, &weakened, &[]).judge_the_rest(|_| Evidence::None, &mut by_shape);
        Ok(Reading {
            certain: verdict,
            by_shape,
        })
    }
}
