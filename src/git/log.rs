//! What the author of a change said about it.

use super::{Blob, ChangeSet, FileChange, Repo, Snapshot, path};
use crate::error::Result;

/// A longer branch is told by its latest commits.
const MAX_COMMITS: usize = 30;

pub(crate) struct Commit {
    pub message: String,
    pub files: Vec<String>,
}

impl Repo {
    /// The latest commits up to `tip` that edit a file: each one's id, date and message, and its edit.
    pub fn edits_of(&self, file: &str, tip: &str) -> Result<Vec<(String, FileChange)>> {
        // The commit that added the file would only repeat it.
        #[rustfmt::skip]
        let query = [
            "log", "-z", "-5", "--diff-filter=M", "--no-patch", "--no-show-signature", "--no-renames",
            "--format=%H commit %h %as%n%B", tip, "--", file,
        ];
        let version = |revision: &str| {
            let bytes = self.git(&["cat-file", "blob", &format!("{revision}:{file}")]);
            bytes.map(|it| Some(Blob::file(it)))
        };
        let log = self.git(&query)?;
        let mut edits = Vec::new();
        for record in String::from_utf8_lossy(&log).split('\0') {
            if let Some((id, about)) = record.split_once(' ') {
                let (old, new) = (version(&format!("{id}^"))?, version(id)?);
                edits.push((about.to_owned(), FileChange::new(file.into(), old, new)));
            }
        }
        Ok(edits)
    }

    /// The commits that a change is made of, oldest first and without merges.
    pub fn commits_of(&self, change: &ChangeSet) -> Vec<Commit> {
        let tip = match &change.new {
            Snapshot::Commit(id) => id,
            _ => "HEAD",
        };
        let range = match &change.old {
            Snapshot::Commit(base) => format!("{base}..{tip}"),
            Snapshot::Empty => tip.to_owned(),
            Snapshot::Index | Snapshot::WorkTree | Snapshot::Patched(_) => return Vec::new(),
        };
        let limit = format!("--max-count={MAX_COMMITS}");
        #[rustfmt::skip]
        let query = [
            "log", "-z", &limit, "--reverse", "--no-merges", "--no-show-signature", "--no-renames", "--no-relative",
            "--encoding=UTF-8", "--name-only", "--format=%x00>%B", &range, "--",
        ];
        // Before the first commit there is no log.
        let log = path::from_bytes(&self.git(&query).unwrap_or_default());
        // No name is empty, so only the start of a commit has two zero bytes in a row.
        let commit = |record: &str| {
            let mut fields = record.split('\0');
            Commit {
                message: fields.next().unwrap_or_default().trim().to_owned(),
                files: fields
                    .map(|file| file.trim_start_matches('\n').to_owned())
                    .collect(),
            }
        };
        format!("\0{log}")
            .split("\0\0>")
            .skip(1)
            .map(commit)
            .collect()
    }
}
