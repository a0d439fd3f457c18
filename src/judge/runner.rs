//! Runs tests on either side of a change.

use std::time::Duration;

use super::{Judge, Policy};
use crate::error::Result;
use crate::git::{Blob, ChangeSet, Overlay, Repo, Snapshot};
use crate::rules::Document;
use crate::testing::{Baseline, Request, Suite, TestBed, TestResult};

/// Unlike parsed files, it can be shared between threads.
pub(super) struct ChangeRunner<'a> {
    repo: &'a Repo,
    pub bed: &'a TestBed,
    pub baseline: &'a Baseline,
    pub policy: Policy,
    pub is_mechanical: bool,
    pub change: &'a ChangeSet,
    /// What shows the new side to the tests.
    pub overlay: Overlay,
    /// The failures that a repair is to mend.
    pub targets: Vec<&'a TestResult>,
    pub finished_run: Option<&'a Suite>,
}

impl<'a> ChangeRunner<'a> {
    pub fn new(judge: &Judge<'a>, change: &'a ChangeSet) -> Result<Self> {
        let Judge {
            job, bed, baseline, ..
        } = *judge;
        let overlay = job.repo.overlay_for(&change.new)?;
        let targets = baseline.target_results().collect();
        Ok(Self {
            repo: &job.repo,
            bed,
            baseline,
            policy: judge.inspector.policy,
            is_mechanical: judge.inspector.is_mechanical,
            change,
            overlay,
            targets,
            finished_run: judge.finished_run,
        })
    }

    pub fn run(&self, overlay: &Overlay, request: Request) -> Result<Suite> {
        // A repair that makes a quick test hang should not cost the whole time limit.
        self.bed.run(
            overlay,
            &Request {
                patience: (self.policy == Policy::Repair).then(|| self.patience()),
                ..request
            },
        )
    }

    /// How long a test may take before it counts as hung.
    pub fn patience(&self) -> Duration {
        (self.baseline.patience() * 3).max(self.bed.sandbox.timeout() / 10)
    }

    /// Whether the test is flaky, excused by the user, or not the change's to mend.
    pub fn is_excused(&self, test: &TestResult) -> bool {
        let (baseline, id) = (self.baseline, &test.id);
        baseline.flaky.contains(id) || baseline.old_failures.contains(id) || self.bed.is_excused(id)
    }

    pub fn whole_suite(&self) -> Result<Suite> {
        self.run(&self.overlay, Request::default())
    }

    pub fn old_overlay(&self) -> Result<Overlay> {
        self.repo.overlay_for(&self.change.old)
    }

    pub fn new_document(&self, path: &str) -> Result<Option<Document>> {
        let text = self
            .repo
            .read(&self.change.new, path)?
            .and_then(|it| it.text());
        Ok(text.map(|it| Document::new(path, it.content)))
    }

    /// One file of a snapshot, edited, in its own encoding.
    pub fn edited(
        &self,
        snapshot: &Snapshot,
        path: &str,
        edit: impl FnOnce(&mut String),
    ) -> Result<Option<Blob>> {
        let Some((mode, text)) = self
            .repo
            .read(snapshot, path)?
            .and_then(|blob| Some((blob.mode, blob.text()?)))
        else {
            return Ok(None);
        };
        let mut content = text.content.clone();
        edit(&mut content);
        Ok(text.encode(&content).map(|bytes| Blob::new(bytes, mode)))
    }
}
