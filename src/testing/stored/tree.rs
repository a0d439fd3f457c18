//! The files that a run saw, as a commit and digests of what differs from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::error::Result;
use crate::git::{Blob, Overlay, Repo, Snapshot};
use crate::lang::Fingerprint;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::testing) struct Tree {
    commit: Option<String>,
    /// `None` stands for a deleted file.
    edits: BTreeMap<String, Option<Version>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::testing) struct Version {
    digest: String,
    pub fingerprint: Option<Fingerprint>,
}

/// A file that two trees differ in.
pub(in crate::testing) struct Edit {
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
}

/// How much is kept of each file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::testing) enum Detail {
    Digests,
    Fingerprints,
}

impl Tree {
    /// The working tree with `overlay` over it. `dirty` holds each path that may differ from `commit` on disk.
    pub fn of(
        repo: &Repo,
        commit: Option<&str>,
        dirty: &BTreeSet<String>,
        overlay: &Overlay,
        detail: Detail,
    ) -> Result<Self> {
        let mut tree = Self {
            commit: commit.map(String::from),
            edits: BTreeMap::new(),
        };
        let paths = Vec::from_iter(BTreeSet::from_iter(dirty.iter().chain(overlay.keys())));
        let committed = repo.read_all(&tree.snapshot(), &paths)?;
        let shown = repo.read_all(&Snapshot::over_work_tree(overlay), &paths)?;
        for ((path, committed), shown) in paths.into_iter().zip(committed).zip(shown) {
            let hides_an_ignored_file = shown.is_none() && !dirty.contains(path);
            let is_unread = shown.as_ref().is_some_and(|it| it.oversized.is_some());
            if shown != committed || hides_an_ignored_file || is_unread {
                let version = shown.map(|blob| Version::of(repo, path, &blob, detail));
                tree.edits.insert(path.clone(), version);
            }
        }
        Ok(tree)
    }

    pub fn digest(&self) -> String {
        let edits = self.edits.iter().flat_map(|(path, version)| {
            [path.as_str(), version.as_ref().map_or("", |it| &it.digest)]
        });
        digest::of(self.commit.as_deref().into_iter().chain(edits))
    }

    /// Fails if a commit is gone.
    pub fn edits_to(&self, other: &Self, repo: &Repo, detail: Detail) -> Result<Vec<Edit>> {
        let mut paths = match self.commit == other.commit {
            true => BTreeSet::new(),
            false => repo.paths_that_may_differ(&self.snapshot(), &other.snapshot())?,
        };
        paths.extend(self.edits.keys().chain(other.edits.keys()).cloned());
        let paths = Vec::from_iter(paths);
        let old = self.versions(repo, &paths, detail)?;
        let new = other.versions(repo, &paths, detail)?;
        let all = paths.into_iter().zip(old).zip(new);
        let all = all.map(|((path, old), new)| Edit { path, old, new });
        Ok(all.filter(Edit::changes_something).collect())
    }

    fn snapshot(&self) -> Snapshot {
        self.commit
            .clone()
            .map_or(Snapshot::Empty, Snapshot::Commit)
    }

    fn versions(
        &self,
        repo: &Repo,
        paths: &[String],
        detail: Detail,
    ) -> Result<Vec<Option<Version>>> {
        let unedited = Vec::from_iter(paths.iter().filter(|it| !self.edits.contains_key(*it)));
        let mut committed = repo.read_all(&self.snapshot(), &unedited)?.into_iter();
        let version = |path: &String| match self.edits.get(path) {
            Some(version) => version.clone(),
            None => Some(Version::of(repo, path, &committed.next()??, detail)),
        };
        Ok(paths.iter().map(version).collect())
    }
}

impl Edit {
    fn changes_something(&self) -> bool {
        let [old, new] = [&self.old, &self.new].map(|side| side.as_ref().map(|it| &it.digest));
        old != new
    }
}

impl Version {
    fn of(repo: &Repo, path: &str, blob: &Blob, detail: Detail) -> Self {
        // Tests see a file that is too large to load as it is on disk.
        let unread = blob.oversized.map(|size| {
            let meta = repo.absolute(path).metadata();
            format!("{size} {:?}", meta.and_then(|it| it.modified()).ok())
        });
        let (mode, unread) = (blob.mode.octal(), unread.unwrap_or_default());
        let text = (detail == Detail::Fingerprints).then(|| blob.text());
        Self {
            digest: digest::of([mode.as_bytes(), unread.as_bytes(), &blob.bytes]),
            fingerprint: text
                .flatten()
                .and_then(|it| Fingerprint::of(path, &it.content)),
        }
    }
}
