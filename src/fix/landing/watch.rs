//! Notices edits that the user makes while a run is under way, which the sandbox would show half of.

use crate::error::Result;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::lang::{Language, Role, role_of};

pub(in crate::fix) struct Watch {
    head: Snapshot,
    at_start: Overlay,
}

impl Watch {
    pub fn start(repo: &Repo) -> Result<Self> {
        let head = repo.head_snapshot();
        Ok(Self {
            at_start: uncommitted_code(repo, &head)?,
            head,
        })
    }

    /// A file of code or tests that is not as it was, unless another run has landed this very patch in it.
    pub fn first_edit(&self, repo: &Repo, patch: &ChangeSet) -> Result<Option<String>> {
        let now = uncommitted_code(repo, &self.head)?;
        let is_ours = |path: &String| {
            patch
                .file(path)
                .is_some_and(|file| now.get(path) == Some(&file.new))
        };
        let mut paths = now.keys().chain(self.at_start.keys());
        Ok(paths
            .find(|path| now.get(*path) != self.at_start.get(*path) && !is_ours(path))
            .cloned())
    }
}

fn uncommitted_code(repo: &Repo, head: &Snapshot) -> Result<Overlay> {
    let matters = |file: &String| {
        Language::of(file).is_some() || matches!(role_of(file), Role::Test | Role::Dependencies)
    };
    let paths: Vec<String> = repo
        .paths_that_may_differ(head, &Snapshot::WorkTree)?
        .into_iter()
        .filter(matters)
        .collect();
    let blobs = repo.read_all(&Snapshot::WorkTree, &paths)?;
    Ok(paths.into_iter().zip(blobs).collect())
}
