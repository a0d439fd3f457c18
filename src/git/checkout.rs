//! Turns the working tree into a checkout of another snapshot, as an overlay for the sandbox.

use std::collections::BTreeMap;

use super::{Blob, Mode, Overlay, Repo, Snapshot, path};
use crate::error::{Error, ErrorKind, Result};

impl Repo {
    /// What to lay over the working tree so that tests see `snapshot` as a checkout would write it: through
    /// git's filters, and with each submodule at its recorded commit. Files too large to load stay.
    ///
    /// A filter may decrypt, so the result is for the sandbox alone.
    pub fn overlay_for(&self, snapshot: &Snapshot) -> Result<Overlay> {
        match snapshot {
            Snapshot::WorkTree => Ok(Overlay::new()),
            Snapshot::Patched(overlay) => self.without_what_stays(overlay.clone()),
            Snapshot::Empty | Snapshot::Commit(_) | Snapshot::Index => self.checkout(snapshot, ""),
        }
    }

    /// `location` is this repository's folder in the outermost one. The overlay's paths start from there.
    fn checkout(&self, snapshot: &Snapshot, location: &str) -> Result<Overlay> {
        let own = self.own_files(snapshot)?.into_iter();
        let mut overlay: Overlay = own
            .map(|(file, blob)| (path::join(location, &file), blob))
            .collect();
        let recorded: BTreeMap<String, String> = self.submodules(snapshot)?.into_iter().collect();
        let current = if self.has_working_tree {
            self.submodules(&Snapshot::Index)?
        } else {
            Vec::new()
        };
        let current: BTreeMap<String, String> = current.into_iter().collect();
        for (folder, commit) in &recorded {
            // One that the user has left empty is the same on both sides.
            if current.get(folder) == Some(commit) && self.working_copy(folder)?.is_none() {
                continue;
            }
            let location = path::join(location, folder);
            let inner = self
                .submodule(snapshot, folder)?
                .filter(|inner| inner.find_commit(commit).is_some());
            let inner = inner.ok_or_else(|| missing_commit(&location, commit))?;
            // Its new version must be there too, or only one side would be tested with it.
            if let Some(new) = current.get(folder).filter(|_| !inner.has_working_tree) {
                return Err(missing_commit(&location, new));
            }
            overlay.extend(inner.checkout(&Snapshot::Commit(commit.clone()), &location)?);
        }
        for folder in current
            .keys()
            .filter(|folder| !recorded.contains_key(*folder))
        {
            let Some(inner) = self.working_copy(folder)? else {
                continue;
            };
            // The snapshot may have had plain files where the submodule now is.
            let listing = self.listing(snapshot)?;
            for file in inner.checkout(&Snapshot::Empty, folder)?.into_keys() {
                if !listing.contains_key(&file) {
                    overlay.insert(path::join(location, &file), None);
                }
            }
        }
        Ok(overlay)
    }

    /// The part of the overlay that this repository stores itself.
    fn own_files(&self, snapshot: &Snapshot) -> Result<Overlay> {
        let paths: Vec<String> = if self.has_working_tree {
            self.paths_changed_on_disk(snapshot)?.into_iter().collect()
        } else {
            self.files(snapshot)?
        };
        let listing = self.listing(snapshot)?;
        let mut overlay: Overlay = paths
            .iter()
            .cloned()
            .zip(self.read_all(snapshot, &paths)?)
            .collect();
        let is_regular = |file: &&str| overlay[*file].as_ref().is_some_and(Blob::is_regular);
        let regular: Vec<&str> = paths
            .iter()
            .map(String::as_str)
            .filter(is_regular)
            .filter(|file| listing.contains_key(*file))
            .collect();
        for (file, bytes) in regular.iter().zip(self.checked_out(snapshot, &regular)?) {
            overlay.insert((*file).to_owned(), Some(Blob::new(bytes, listing[*file].0)));
        }
        self.without_what_stays(overlay)
    }

    /// Leaves out what the working tree has already, and what a sandbox cannot put in place.
    fn without_what_stays(&self, overlay: Overlay) -> Result<Overlay> {
        let is_submodule = |blob: &Option<Blob>| {
            blob.as_ref()
                .is_some_and(|blob| blob.mode == Mode::Submodule)
        };
        let is_oversized =
            |blob: &Option<Blob>| blob.as_ref().is_some_and(|blob| blob.oversized.is_some());
        let mut needed = Overlay::new();
        for (file, wanted) in overlay {
            let found = if self.has_working_tree {
                self.read(&Snapshot::WorkTree, &file)?
            } else {
                None
            };
            let stays = wanted == found
                || is_submodule(&wanted)
                || is_oversized(&wanted)
                || wanted.is_none() && (is_submodule(&found) || is_oversized(&found));
            if !stays {
                needed.insert(file, wanted);
            }
        }
        Ok(needed)
    }
}

fn missing_commit(folder: &str, commit: &str) -> Error {
    Error::new(
        ErrorKind::Repository,
        format!("the submodule {folder} is needed at commit {commit}, which is not here"),
        format!(
            "Run `git submodule update --init --recursive` if it is empty; otherwise fetch that commit, \
             with `git -C {folder} fetch origin {commit}`."
        ),
    )
}
