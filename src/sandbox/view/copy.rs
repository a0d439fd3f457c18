//! A copy of the working tree, brought back in line with it by copying only what differs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use super::caches::{is_cache, is_cargo_target};
use super::relocate::Relocation;
use super::{Layout, child, mimic_folder};
use crate::cancel::Cancel;
use crate::git::path;
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::scratch::remove;

/// Past this size, building afresh is likely to cost less than copying cargo's output.
const LARGEST_TARGET: u64 = 2 << 30;

/// Changes whenever a file's content or mode does.
type Stamp = [i64; 6];

fn stamp(meta: &Metadata) -> Stamp {
    [
        meta.size() as i64,
        meta.mode().into(),
        meta.mtime(),
        meta.mtime_nsec(),
        meta.ctime(),
        meta.ctime_nsec(),
    ]
}

pub(super) struct Mirror {
    repo: PathBuf,
    files: PathBuf,
    /// Set when the copy is used at another path than the repository's.
    relocation: Option<Relocation>,
    hidden: Vec<PathBuf>,
    cancel: Cancel,
    /// Each file's original and copy, as they were when it was copied.
    copied: HashMap<String, (Stamp, Stamp)>,
}

impl Mirror {
    pub fn new(policy: &SandboxPolicy, files: &Path, layout: Layout) -> Self {
        Self {
            repo: policy.repo.clone(),
            files: files.into(),
            relocation: (layout == Layout::MovedCopy).then(|| Relocation::new(policy, files)),
            hidden: policy.hidden.clone(),
            cancel: policy.cancel.clone(),
            copied: HashMap::new(),
        }
    }

    /// `reverted` gains the files that were copied again.
    pub fn refresh(&mut self, reverted: &mut BTreeSet<String>) -> io::Result<()> {
        self.refresh_folder("", reverted)?;
        self.relocation
            .as_ref()
            .map_or(Ok(()), Relocation::lend_history)
    }

    fn refresh_folder(&mut self, folder: &str, reverted: &mut BTreeSet<String>) -> io::Result<()> {
        if self.cancel.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let (from, to) = (
            self.repo.join(path::to_os(folder)),
            self.files.join(path::to_os(folder)),
        );
        mimic_folder(&from, &to)?;
        let mut present = list(&to, folder)?;
        present.retain(|name, _| name != ".git");
        // A folder that the user cannot read is one that their tests cannot read either.
        for (name, original) in list(&from, folder).unwrap_or_default() {
            let (copy, place) = (present.remove(&name), self.files.join(path::to_os(&name)));
            if self.is_left_out(&name) {
                present.extend(copy.map(|copy| (name, copy)));
            } else if original.is_dir() {
                if !copy.is_some_and(|copy| copy.is_dir()) {
                    remove(&place)?;
                    fs::create_dir(&place)?;
                    if !self.is_worth_copying(&name) {
                        continue;
                    }
                } else if is_cache(&self.repo, &name) {
                    continue;
                }
                self.refresh_folder(&name, reverted)?;
            } else if copy.is_none_or(|copy| {
                self.copied.get(&name) != Some(&(stamp(&original), stamp(&copy)))
            }) {
                remove(&place)?;
                if self.copy_file(&name, &original, &place)? {
                    let stamps = (stamp(&original), stamp(&place.symlink_metadata()?));
                    reverted.extend(self.copied.insert(name.clone(), stamps).map(|_| name));
                }
            }
        }
        present.retain(|name, meta| !(meta.is_dir() && is_cache(&self.repo, name)));
        present
            .keys()
            .try_for_each(|name| remove(&self.files.join(path::to_os(name))))
    }

    /// Git's own folder is mounted or lent instead.
    fn is_left_out(&self, name: &str) -> bool {
        name == ".git" || self.hidden.contains(&self.repo.join(path::to_os(name)))
    }

    fn is_worth_copying(&self, folder: &str) -> bool {
        let original = self.repo.join(path::to_os(folder));
        if is_cargo_target(&self.repo, folder) {
            return size_of(&original) <= LARGEST_TARGET;
        }
        self.relocation
            .as_ref()
            .is_none_or(|relocation| relocation.can_move(folder))
    }

    /// Whether there was something to copy: not a socket, say, or a file that has just gone.
    fn copy_file(&self, name: &str, original: &Metadata, place: &Path) -> io::Result<bool> {
        let from = self.repo.join(path::to_os(name));
        let copied = if original.is_symlink() {
            fs::read_link(&from).and_then(|target| match &self.relocation {
                Some(relocation) => symlink(relocation.link_target(&from, target), place),
                None => symlink(target, place),
            })
        } else if original.is_file() {
            reflink_copy::reflink_or_copy(&from, place).and_then(|_| {
                let keeps_time = self
                    .relocation
                    .as_ref()
                    .map_or(Ok(true), |moved| moved.adapt(name, place))?;
                if keeps_time {
                    File::open(place)?.set_modified(original.modified()?)?;
                }
                fs::set_permissions(place, original.permissions())
            })
        } else {
            return Ok(false);
        };
        match copied {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
                ) =>
            {
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }
}

fn list(place: &Path, folder: &str) -> io::Result<BTreeMap<String, Metadata>> {
    let entries = fs::read_dir(place)?.flatten();
    Ok(entries
        .filter_map(|entry| Some((child(folder, &entry), entry.metadata().ok()?)))
        .collect())
}

fn size_of(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(meta) if meta.is_dir() => size_of(&entry.path()),
        other => other.map_or(0, |meta| meta.len()),
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(size)
        .sum()
}
