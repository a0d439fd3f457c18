//! The one change set: two snapshots and their difference.

use std::collections::BTreeSet;

use super::repo::records;
use super::{Blob, Hunk, Overlay, Repo, Snapshot, hunks, renames};
use crate::error::Result;
use crate::text::Text;

#[derive(Debug, Clone)]
pub(crate) struct FileChange {
    /// The new path; for a deleted file, the old one.
    pub path: String,
    pub renamed_from: Option<String>,
    /// `None` when the file is added.
    pub old: Option<Blob>,
    /// `None` when the file is deleted.
    pub new: Option<Blob>,
    /// Lines of the decoded text. Empty unless both sides are text or absent.
    pub hunks: Vec<Hunk>,
}

impl FileChange {
    pub fn new(path: String, old: Option<Blob>, new: Option<Blob>) -> Self {
        let content = |side: &Option<Blob>| match side {
            None => Some(String::new()),
            Some(blob) => blob.text().map(|text| text.content),
        };
        let hunks = match (content(&old), content(&new)) {
            (Some(old), Some(new)) => hunks(old.as_bytes(), new.as_bytes()),
            _ => Vec::new(),
        };
        Self {
            path,
            renamed_from: None,
            old,
            new,
            hunks,
        }
    }

    /// Itself; or for a rename, a deletion and an addition.
    pub fn without_rename(&self) -> Vec<Self> {
        match &self.renamed_from {
            None => vec![self.clone()],
            Some(source) => vec![
                Self::new(source.clone(), self.old.clone(), None),
                Self::new(self.path.clone(), None, self.new.clone()),
            ],
        }
    }

    pub fn old_path(&self) -> &str {
        self.renamed_from.as_deref().unwrap_or(&self.path)
    }

    pub fn old_text(&self) -> Option<Text> {
        self.old.as_ref()?.text()
    }

    pub fn new_text(&self) -> Option<Text> {
        self.new.as_ref()?.text()
    }

    pub fn added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.new.len()).sum()
    }

    pub fn removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.old.len()).sum()
    }

    /// Whether the change wrote this line of the new file, counted from 1.
    pub fn adds_line(&self, line: usize) -> bool {
        let next = self.hunks.partition_point(|hunk| hunk.new.end < line);
        self.hunks
            .get(next)
            .is_some_and(|hunk| hunk.new.start < line)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ChangeSet {
    pub old: Snapshot,
    pub new: Snapshot,
    /// Sorted by path.
    pub files: Vec<FileChange>,
}

impl ChangeSet {
    pub fn file(&self, path: &str) -> Option<&FileChange> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|index| &self.files[index])
    }

    pub fn lines_changed(&self) -> usize {
        self.files
            .iter()
            .map(|file| file.added() + file.removed())
            .sum()
    }
}

impl Repo {
    /// The difference between two snapshots, with renames found.
    pub fn changes(&self, old: Snapshot, new: Snapshot) -> Result<ChangeSet> {
        let new = match (&old, new) {
            (Snapshot::Commit(_), Snapshot::WorkTree) => {
                Snapshot::over_work_tree(&self.sparse_changes(&old)?)
            }
            (_, new) => new,
        };
        let files = renames::pair_up(self.differing_files(&old, &new)?);
        Ok(ChangeSet { old, new, files })
    }

    /// The changed files that a sparse checkout leaves off the disk, as the index has them.
    fn sparse_changes(&self, since: &Snapshot) -> Result<Overlay> {
        if self
            .ask(&["config", "--type=bool", "core.sparseCheckout"])
            .as_deref()
            != Some("true")
        {
            return Ok(Overlay::new());
        }
        let changed = self.paths_that_may_differ(since, &Snapshot::Index)?;
        let tagged = self.git(&["ls-files", "-z", "-t"])?;
        let paths: Vec<String> = records(&tagged)
            .filter_map(|entry| entry.strip_prefix("S ").map(String::from))
            .filter(|path| changed.contains(path) && !self.absolute(path).exists())
            .collect();
        let blobs = self.read_all(&Snapshot::Index, &paths)?;
        Ok(paths.into_iter().zip(blobs).collect())
    }

    fn differing_files(&self, old: &Snapshot, new: &Snapshot) -> Result<Vec<FileChange>> {
        let paths: Vec<String> = self.paths_that_may_differ(old, new)?.into_iter().collect();
        let sides = self
            .read_all(old, &paths)?
            .into_iter()
            .zip(self.read_all(new, &paths)?);
        let differing = paths
            .into_iter()
            .zip(sides)
            .filter(|(_, (old, new))| old != new);
        Ok(differing
            .map(|(path, (old, new))| FileChange::new(path, old, new))
            .collect())
    }

    pub fn paths_that_may_differ(
        &self,
        old: &Snapshot,
        new: &Snapshot,
    ) -> Result<BTreeSet<String>> {
        let on_disk =
            |snapshot: &Snapshot| matches!(snapshot, Snapshot::WorkTree | Snapshot::Patched(_));
        let mut paths = match (on_disk(old), on_disk(new)) {
            (true, true) => BTreeSet::new(),
            (true, false) => self.paths_changed_on_disk(new)?,
            (false, true) => self.paths_changed_on_disk(old)?,
            (false, false) => {
                let (old, new) = (self.listing(old)?, self.listing(new)?);
                old.keys()
                    .chain(new.keys())
                    .filter(|path| old.get(*path) != new.get(*path))
                    .cloned()
                    .collect()
            }
        };
        if on_disk(old) != on_disk(new) {
            paths.extend(self.uncommitted_in_submodules()?);
        }
        for snapshot in [old, new] {
            if let Snapshot::Patched(overlay) = snapshot {
                paths.extend(overlay.keys().cloned());
            }
        }
        Ok(paths)
    }

    /// A submodule is among them if it is at another commit. Its files are not.
    pub(super) fn paths_changed_on_disk(&self, since: &Snapshot) -> Result<BTreeSet<String>> {
        let Snapshot::Commit(id) = since else {
            return self.list_changed_on_disk(since);
        };
        self.once_while_frozen(
            |it| it.changed.entry(id.clone()).or_default(),
            || self.list_changed_on_disk(since),
        )
    }

    fn list_changed_on_disk(&self, since: &Snapshot) -> Result<BTreeSet<String>> {
        let mut diff = vec![
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=dirty",
        ];
        match since {
            Snapshot::Commit(id) => diff.extend([id.as_str(), "--"]),
            Snapshot::Index => {}
            _ => return Ok(self.files(&Snapshot::WorkTree)?.into_iter().collect()),
        }
        let mut paths: BTreeSet<String> = records(&self.git(&diff)?).collect();
        let mut unexamined = self.untracked()?;
        // Git does not look at files marked assume-unchanged or skip-worktree, which could hide an edit.
        let tagged = self.git(&["ls-files", "-z", "-v"])?;
        let hidden = records(&tagged)
            .filter(|entry| entry.starts_with(|tag: char| tag == 'S' || tag.is_lowercase()));
        unexamined.extend(
            hidden
                .map(|entry| entry[2..].to_owned())
                .filter(|path| self.absolute(path).exists()),
        );
        let unchanged = self.same_once_cleaned(since, &unexamined)?;
        paths.extend(unexamined);
        for path in &unchanged {
            paths.remove(path);
        }
        Ok(paths)
    }
}
