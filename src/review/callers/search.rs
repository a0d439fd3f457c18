//! Reads the repository's source files in batches, nearest to the change first.

use std::collections::HashSet;

use crate::cancel::Cancel;
use crate::error::Result;
use crate::events::Events;
use crate::git::{Repo, Snapshot, path};
use crate::lang::{Language, Role, role_of};
use crate::rules::Document;

const MAX_FILES: usize = 30_000;
const MAX_FILE_BYTES: usize = 1 << 20;
const BATCH: usize = 250;

/// Whether code in one of these files can call code in the other.
pub(super) fn same_family(one: &str, other: &str) -> bool {
    Language::of(one)
        .zip(Language::of(other))
        .is_some_and(|(a, b)| a.family() == b.family())
}

/// Finds the files that use a module.
pub(in crate::review) struct CallerSearch<'a> {
    pub repo: &'a Repo,
    pub events: &'a Events,
    pub cancel: &'a Cancel,
}

impl CallerSearch<'_> {
    /// Shows `visit` each of `files` that could call into `modules`.
    pub(super) fn each_user(
        &self,
        snapshot: &Snapshot,
        files: &[String],
        modules: &[&str],
        mut visit: impl FnMut(Document),
    ) -> Result<()> {
        let mut kinds = modules.to_vec();
        kinds.sort_by_key(|module| Language::of(module));
        kinds.dedup_by_key(|module| Language::of(module));
        let near: HashSet<&str> = modules
            .iter()
            .flat_map(|module| path::ancestors(path::parent(module)))
            .collect();
        let related = files
            .iter()
            .filter(|file| kinds.iter().any(|module| same_family(file, module)));
        let mut paths: Vec<&String> = related
            .filter(|file| !matches!(role_of(file), Role::Dependencies | Role::Secret))
            .collect();
        paths.sort_by_cached_key(|file| {
            path::ancestors(path::parent(file)).position(|folder| near.contains(folder))
        });
        if paths.len() > MAX_FILES {
            self.events.warn(format!(
                "callers were looked for in the nearest {MAX_FILES} of {} source files",
                paths.len()
            ));
            paths.truncate(MAX_FILES);
        }
        for batch in paths.chunks(BATCH) {
            self.cancel.check()?;
            for (path, blob) in batch.iter().zip(self.repo.read_all(snapshot, batch)?) {
                if let Some(text) = blob
                    .filter(|blob| blob.bytes.len() <= MAX_FILE_BYTES)
                    .and_then(|blob| blob.text())
                {
                    visit(Document::new(path, text.content));
                }
            }
        }
        Ok(())
    }
}
