//! The author's change, and which of the failures it brought in.

use crate::error::Result;
use crate::events::Events;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::testing::{Baseline, TestBed, TestResult};

#[derive(Clone, Default)]
pub(in crate::fix) struct History {
    /// The branch's and the uncommitted changes, if there are any.
    pub branch: Option<ChangeSet>,
    /// The targets that pass on the base.
    pub newly_broken: Vec<TestResult>,
}

impl History {
    /// Also sets aside the failures that the change did not bring in.
    pub fn new(
        repo: &Repo,
        events: &Events,
        bed: &TestBed,
        base: Option<Snapshot>,
        baseline: &mut Baseline,
    ) -> Result<Self> {
        let branch = base.map(|base| repo.changes(base, Snapshot::WorkTree));
        let Some(branch) = branch.transpose()?.filter(|it| !it.files.is_empty()) else {
            return Ok(Self::default());
        };
        events.stage("Running what fails on the base");
        let base = repo.overlay_for(&branch.old)?;
        Ok(Self {
            newly_broken: baseline.set_aside_old_failures(bed, &base, &branch.files)?,
            branch: Some(branch),
        })
    }

    /// The same with `edits` counted as part of the change. `baseline` is the state with them.
    pub fn after(
        &self,
        repo: &Repo,
        bed: &TestBed,
        edits: &Overlay,
        baseline: &Baseline,
    ) -> Result<Self> {
        let Some(branch) = self.branch_with(repo, edits)? else {
            return Ok(Self::default());
        };
        let request = baseline.request_for(baseline.target_results());
        let on_base = bed.run(&repo.overlay_for(&branch.old)?, &request)?;
        let newly_broken = on_base.mended(baseline.target_results());
        Ok(Self {
            newly_broken: newly_broken.into_iter().cloned().collect(),
            branch: Some(branch),
        })
    }

    pub fn branch_with(&self, repo: &Repo, edits: &Overlay) -> Result<Option<ChangeSet>> {
        let with_edits =
            |it: &ChangeSet| repo.changes(it.old.clone(), Snapshot::over_work_tree(edits));
        self.branch.as_ref().map(with_edits).transpose()
    }
}
