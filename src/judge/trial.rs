//! One change, and the places to run its two sides in.

use super::{Judge, JudgeOptions};
use crate::error::Result;
use crate::git::{ChangeSet, FileChange, Mode, Overlay, Snapshot};
use crate::job::Job;
use crate::report::Verdict;
use crate::testing::{Baseline, Suite, TestBed};

pub(super) struct Trial<'a> {
    pub job: &'a Job,
    pub change: &'a ChangeSet,
    pub bed: TestBed,
    pub base_bed: TestBed,
    /// What shows the old side to the tests.
    pub base: Overlay,
    options: &'a JudgeOptions<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(job: &'a Job, change: &'a ChangeSet, options: &'a JudgeOptions<'a>) -> Result<Self> {
        let bed = job.test_bed(options.trust, &change.new)?;
        let mut base = job.repo.overlay_for(&change.old)?;
        let is_added =
            |file: &&FileChange| file.old.is_none() && matches!(change.old, Snapshot::Commit(_));
        // An added submodule's files are out already, and the base may have its own in that folder.
        let is_submodule =
            |file: &&FileChange| file.new.iter().any(|it| it.mode == Mode::Submodule);
        let added = change
            .files
            .iter()
            .filter(is_added)
            .filter(|it| !is_submodule(it));
        base.extend(added.map(|file| (file.path.clone(), None)));
        Ok(Self {
            job,
            change,
            base_bed: bed.for_base(),
            bed,
            base,
            options,
        })
    }

    pub fn judge<'j>(&'j self, baseline: &'j Baseline) -> Result<Judge<'j>> {
        let options = self.options;
        let mut judge =
            Judge::new(self.job, &self.bed, baseline, options.policy)?.with_critic(options.critic);
        judge.inspector.allow(options.excused, options.waivers);
        judge.inspector.failed_lately = options.failed_lately;
        // Safe mode guards against patches that nobody has read. The user chose to run this one.
        judge.inspector.safe_mode = false;
        Ok(judge)
    }

    /// Without `after`, the judge runs the change itself.
    pub fn verdict(&self, before: Suite, after: Option<&Suite>) -> Result<Verdict> {
        let baseline = Baseline::settle(&self.base_bed, &self.base, before)?;
        let mut judge = self.judge(&baseline)?;
        judge.finished_run = after;
        Ok(judge.examine(self.change.clone())?.verdict)
    }
}
