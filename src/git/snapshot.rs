//! The states that a repository's files can be read in.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::repo::records;
use super::{Blob, Mode, Overlay, Repo, path};
use crate::error::{IoContext, Result};

#[derive(Debug, Clone)]
pub(crate) enum Snapshot {
    /// No files: what comes before the first commit.
    Empty,
    /// A commit, by its full id.
    Commit(String),
    Index,
    /// Tracked files, and untracked ones that are not ignored.
    WorkTree,
    /// The working tree with some files replaced.
    Patched(Overlay),
}

impl Snapshot {
    pub fn over_work_tree(overlay: &Overlay) -> Self {
        match overlay.is_empty() {
            true => Self::WorkTree,
            false => Self::Patched(overlay.clone()),
        }
    }
}

/// Each path's mode and object id.
pub(super) type Listing = BTreeMap<String, (Mode, String)>;

/// What tools leave in a tree whose owner has not ignored it. Never part of anyone's change.
const LEFTOVERS: [&str; 6] = [
    "__pycache__/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".hypothesis/",
    "node_modules/",
];

impl Repo {
    /// The last commit, or nothing before the first.
    pub fn head_snapshot(&self) -> Snapshot {
        self.head().map_or(Snapshot::Empty, Snapshot::Commit)
    }

    /// Every path in the snapshot, sorted. A tracked file that was deleted from disk is still listed.
    pub fn files(&self, snapshot: &Snapshot) -> Result<Vec<String>> {
        match snapshot {
            Snapshot::WorkTree => {
                self.once_while_frozen(|it| &mut it.files, || self.files_on_disk())
            }
            Snapshot::Patched(overlay) => {
                let mut files = self.files(&Snapshot::WorkTree)?;
                files.retain(|file| !overlay.contains_key(file));
                let laid_over = overlay.iter().filter(|(_, blob)| blob.is_some());
                files.extend(laid_over.map(|(file, _)| file.clone()));
                files.sort();
                Ok(files)
            }
            _ => Ok(self.listing(snapshot)?.keys().cloned().collect()),
        }
    }

    fn files_on_disk(&self) -> Result<Vec<String>> {
        let mut files = Vec::from_iter(records(&self.git(&["ls-files", "-z"])?));
        files.extend(self.untracked()?);
        files.sort();
        files.dedup();
        Ok(files)
    }

    /// A link is read as a link. `path` must be normalized: nothing here confines it.
    pub fn read(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Blob>> {
        Ok(self.read_all(snapshot, &[path])?.pop().flatten())
    }

    /// Like [`Self::read`], with a fixed number of git processes however many paths there are.
    pub fn read_all(
        &self,
        snapshot: &Snapshot,
        paths: &[impl AsRef<str>],
    ) -> Result<Vec<Option<Blob>>> {
        let paths = paths.iter().map(AsRef::as_ref);
        let from_disk = |path: &str| self.read_from_disk(path);
        match snapshot {
            Snapshot::WorkTree => paths.map(from_disk).collect(),
            Snapshot::Patched(overlay) => paths
                .map(|path| {
                    overlay
                        .get(path)
                        .cloned()
                        .map_or_else(|| from_disk(path), Ok)
                })
                .collect(),
            _ => {
                let listing = self.listing(snapshot)?;
                let paths: Vec<&str> = paths.collect();
                let entries: Vec<_> = paths.iter().map(|&path| listing.get(path)).collect();
                let mut blobs = self.read_objects(&entries)?;
                self.read_in_submodules(snapshot, &listing, &paths, &mut blobs)?;
                Ok(blobs)
            }
        }
    }

    fn read_from_disk(&self, path: &str) -> Result<Option<Blob>> {
        match Blob::from_disk(&self.absolute(path)).when(|| format!("read {path}"))? {
            Some(blob) if blob.mode == Mode::Submodule => {
                let commit = self
                    .working_copy(path)?
                    .and_then(|inner| inner.head())
                    .unwrap_or_default();
                Ok(Some(Blob::new(commit.into_bytes(), Mode::Submodule)))
            }
            other => Ok(other),
        }
    }

    pub(super) fn untracked(&self) -> Result<Vec<String>> {
        self.once_while_frozen(|it| &mut it.untracked, || self.list_untracked())
    }

    fn list_untracked(&self) -> Result<Vec<String>> {
        let mut args = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        args.extend(LEFTOVERS.iter().flat_map(|pattern| ["-x", pattern]));
        // A nested repository is listed as its folder.
        let mut files: Vec<String> = records(&self.git(&args)?)
            .filter(|file| !file.ends_with('/'))
            .collect();
        let markers = files
            .iter()
            .filter(|file| ["pyvenv.cfg", "CACHEDIR.TAG"].contains(&path::file_name(file)));
        let tracked_below = |folder: &String| {
            self.git(&["ls-files", "-z", "--", folder])
                .is_ok_and(|f| !f.is_empty())
        };
        let environments: Vec<String> = markers
            .map(|marker| path::parent(marker).to_owned())
            .filter(|folder| !folder.is_empty() && !tracked_below(folder))
            .collect();
        files.retain(|file| {
            !environments
                .iter()
                .any(|folder| path::is_under(file, folder))
        });
        Ok(files)
    }

    pub(super) fn listing(&self, snapshot: &Snapshot) -> Result<Arc<Listing>> {
        let parse = |output: Vec<u8>, id_column: usize| -> Arc<Listing> {
            let entries = records(&output).filter_map(|record| {
                let (columns, path) = record.split_once('\t')?;
                let mode = Mode::from_octal(columns.get(..6)?);
                let id = columns.split(' ').nth(id_column)?;
                Some((path.to_owned(), (mode, id.to_owned())))
            });
            Arc::new(entries.collect())
        };
        match snapshot {
            Snapshot::Empty => Ok(Arc::default()),
            Snapshot::Commit(id) => {
                let mut listings = self.listings.lock().expect("listing does not panic");
                if !listings.contains_key(id) {
                    listings.insert(
                        id.clone(),
                        parse(self.git(&["ls-tree", "-r", "-z", id])?, 2),
                    );
                }
                Ok(Arc::clone(&listings[id]))
            }
            _ => self.once_while_frozen(
                |it| &mut it.index,
                || Ok(parse(self.git(&["ls-files", "--stage", "-z"])?, 1)),
            ),
        }
    }
}
