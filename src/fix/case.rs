//! What a repairer works with: a red state of the project, and the judge of patches to it.

use serde_json::json;

use super::diagnosis::History;
use super::proposal::Proposal;
use super::tool::Fixers;
use crate::cancel::Cancel;
use crate::error::Result;
use crate::events::Events;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::job::Job;
use crate::judge::{Judge, Judgement};
use crate::report::{Engine, Verdict};
use crate::rules::RuleId;
use crate::secrets::Masker;
use crate::testing::{Baseline, Comparison, Request, TestBed, TestResult};

#[derive(Clone, Copy)]
pub(super) struct RepairCase<'a> {
    pub repo: &'a Repo,
    pub events: &'a Events,
    pub cancel: &'a Cancel,
    pub masker: &'a Masker,
    pub bed: &'a TestBed,
    pub history: &'a History,
    /// The edits of earlier repairers, which lie over the working tree in all that follows.
    pub start: &'a Overlay,
    pub baseline: &'a Baseline,
    pub judge: &'a Judge<'a>,
}

impl<'a> RepairCase<'a> {
    pub fn new(
        job: &'a Job,
        bed: &'a TestBed,
        history: &'a History,
        start: &'a Overlay,
        baseline: &'a Baseline,
        judge: &'a Judge<'a>,
    ) -> Self {
        Self {
            repo: &job.repo,
            events: &job.events,
            cancel: &job.cancel,
            masker: &job.masker,
            bed,
            history,
            start,
            baseline,
            judge,
        }
    }

    /// The files as a repairer finds them.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::over_work_tree(self.start)
    }

    /// `edits` over the start.
    pub fn with(&self, edits: Overlay) -> Overlay {
        self.start.clone().into_iter().chain(edits).collect()
    }

    pub fn change_by(&self, edits: Overlay) -> Result<ChangeSet> {
        self.repo
            .changes(self.snapshot(), Snapshot::Patched(self.with(edits)))
    }

    /// Has the judge examine a patch. One that it turns down is logged, and comes back as its verdict.
    pub fn examine(
        &self,
        engine: Engine,
        mut change: ChangeSet,
    ) -> Result<Result<Proposal, Box<Verdict>>> {
        let mut judgement = self.judge.examine(change.clone())?;
        if let Some(tidied) = self.tidied(&change, &judgement)? {
            (judgement, change) = (self.judge.examine(tidied.clone())?, tidied);
        }
        Ok(
            Proposal::new(engine, change.clone(), judgement).inspect_err(|verdict| {
                log_rejection(self.events, self.masker, engine, &change, verdict)
            }),
        )
    }

    /// A patch that only displeases a check, as the project's own fixers would have it.
    fn tidied(&self, change: &ChangeSet, judgement: &Judgement) -> Result<Option<ChangeSet>> {
        let violations = &judgement.verdict.violations;
        let is_about_checks = violations
            .iter()
            .all(|it| it.is_any_of(&[RuleId::CheckFailed]));
        let Some(after) = judgement.after.as_ref().filter(|_| is_about_checks) else {
            return Ok(None);
        };
        let mut state = self.baseline.after(self.bed, after.clone());
        state
            .targets
            .retain(|id| !self.baseline.targets.contains(id));
        let overlay = self.repo.overlay_for(&change.new)?;
        let edit = Fixers::safe().run(self, &overlay, &state)?;
        edit.map(|it| self.change_by(it.overlay)).transpose()
    }

    /// Whether an alternative breaks no rule and, from files, mends the targets and keeps the suite passing.
    /// Nothing applies one unasked, so of a slow suite only the files of the targets are run.
    pub fn confirms(&self, change: &ChangeSet) -> Result<bool> {
        if !self.judge.inspect(change)?.is_empty() {
            return Ok(false);
        }
        if !self.baseline.suite.is_slow() {
            return self.passes_with(change);
        }
        let targets = || self.baseline.target_results();
        let is_beside_one = |test: &&TestResult| targets().any(|it| it.file == test.file);
        let tests = Vec::from_iter(targets().chain(self.baseline.passing().filter(is_beside_one)));
        let request = self.baseline.request_for(tests.iter().copied());
        let suite = self
            .bed
            .run(&self.repo.overlay_for(&change.new)?, &request)?;
        Ok(suite.mended(tests.iter().copied()).len() == tests.len())
    }

    pub fn passes_with(&self, change: &ChangeSet) -> Result<bool> {
        let suite = self.bed.run(
            &self.repo.overlay_for(&change.new)?,
            &Request {
                patience: Some(self.baseline.patience()),
                ..Request::default()
            },
        )?;
        let comparison = Comparison::new(&self.baseline.suite, &suite, &change.files);
        let is_expected = |test: &&TestResult| !self.baseline.flaky.contains(&test.id);
        let mends_all =
            suite.mended(self.baseline.target_results()).len() == self.baseline.targets.len();
        let mut lost = comparison
            .regressions()
            .chain(comparison.newly_skipped.iter().copied());
        let keeps_all = !lost.any(|test| is_expected(&test))
            && comparison.vanished.iter().all(|test| !test.is_test());
        Ok(suite.complete && mends_all && keeps_all)
    }
}

/// `regreen runs` and `regreen stats` read these events back.
pub(super) fn log_rejection(
    events: &Events,
    masker: &Masker,
    engine: Engine,
    change: &ChangeSet,
    verdict: &Verdict,
) {
    let patch = masker.patch_of(&change.files);
    events.emit(
        "patch_rejected",
        json!({ "engine": engine, "patch": patch, "violations": verdict.violations }),
    );
}
