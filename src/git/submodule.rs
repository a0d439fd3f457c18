//! Submodules: repositories of their own, of which a snapshot records only a commit.

use std::collections::BTreeSet;

use super::repo::records;
use super::snapshot::Listing;
use super::{Blob, Mode, Repo, Snapshot, path};
use crate::error::Result;

impl Repo {
    /// Each submodule's folder and commit. The working tree's are those of the index.
    pub(super) fn submodules(&self, snapshot: &Snapshot) -> Result<Vec<(String, String)>> {
        let listing = self.listing(snapshot)?;
        let links = listing
            .iter()
            .filter(|(_, (mode, _))| *mode == Mode::Submodule);
        Ok(links
            .map(|(folder, (_, commit))| (folder.clone(), commit.clone()))
            .collect())
    }

    /// Whether the last commit has `file` only by way of a submodule.
    pub fn is_in_submodule(&self, file: &str) -> Result<bool> {
        Ok(enclosing(&*self.listing(&self.head_snapshot())?, file).is_some())
    }

    /// The repository whose working copy is at `folder`, if there is one.
    pub(super) fn working_copy(&self, folder: &str) -> Result<Option<Self>> {
        let place = self.absolute(folder);
        if !self.has_working_tree || !place.join(".git").exists() {
            return Ok(None);
        }
        // The root is another folder if a link leads there, or if its `.git` is no repository.
        let found = Self::discover(&place, &self.env_for_another_repository())?;
        Ok((found.root == place).then_some(found))
    }

    /// Where the commits of the snapshot's submodule at `folder` are: in its working copy, or else in what
    /// git keeps of one that was removed.
    pub(super) fn submodule(&self, snapshot: &Snapshot, folder: &str) -> Result<Option<Self>> {
        if let Some(working_copy) = self.working_copy(folder)? {
            return Ok(Some(working_copy));
        }
        let Some(name) = self.submodule_name(snapshot, folder)? else {
            return Ok(None);
        };
        let store = self.common_dir.join("modules").join(path::to_os(&name));
        Ok(store
            .join("HEAD")
            .is_file()
            .then(|| self.without_working_tree(store)))
    }

    fn submodule_name(&self, snapshot: &Snapshot, folder: &str) -> Result<Option<String>> {
        let listing = self.listing(snapshot)?;
        let Some((_, id)) = listing.get(".gitmodules") else {
            return Ok(None);
        };
        let settings = self.try_git(&["config", "--blob", id, "--null", "--list"], b"")?;
        let ending = format!(".path\n{folder}");
        // The name becomes a path, and must not lead out of git's directory.
        let name = |setting: String| {
            path::normalize(setting.strip_prefix("submodule.")?.strip_suffix(&ending)?)
        };
        Ok(records(&settings.stdout).find_map(name))
    }

    /// The files in submodules that may differ from the commit that each has checked out.
    pub(super) fn uncommitted_in_submodules(&self) -> Result<BTreeSet<String>> {
        let mut files = BTreeSet::new();
        for (folder, _) in self.submodules(&Snapshot::Index)? {
            let Some(inner) = self.working_copy(&folder)? else {
                continue;
            };
            let edited =
                inner.paths_that_may_differ(&inner.head_snapshot(), &Snapshot::WorkTree)?;
            files.extend(edited.iter().map(|file| path::join(&folder, file)));
        }
        Ok(files)
    }

    /// Fills in those of `paths` that lie in the snapshot's submodules, where the recorded commit is at hand.
    pub(super) fn read_in_submodules(
        &self,
        snapshot: &Snapshot,
        listing: &Listing,
        paths: &[&str],
        blobs: &mut [Option<Blob>],
    ) -> Result<()> {
        let folders: BTreeSet<&str> = paths
            .iter()
            .filter_map(|file| enclosing(listing, file))
            .collect();
        for folder in folders {
            let Some(inner) = self.submodule(snapshot, folder)? else {
                continue;
            };
            let Some(commit) = inner.find_commit(&listing[folder].1) else {
                continue;
            };
            let prefix = format!("{folder}/");
            let (indices, names): (Vec<usize>, Vec<&str>) = paths
                .iter()
                .enumerate()
                .filter_map(|(index, file)| Some((index, file.strip_prefix(&prefix)?)))
                .unzip();
            for (index, blob) in indices
                .into_iter()
                .zip(inner.read_all(&Snapshot::Commit(commit), &names)?)
            {
                blobs[index] = blob;
            }
        }
        Ok(())
    }
}

/// The folder of the submodule that `file` lies in.
fn enclosing<'a>(listing: &Listing, file: &'a str) -> Option<&'a str> {
    let is_submodule = |folder: &&str| {
        listing
            .get(*folder)
            .is_some_and(|(mode, _)| *mode == Mode::Submodule)
    };
    path::ancestors(path::parent(file)).find(is_submodule)
}
