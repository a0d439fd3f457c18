//! Writing a patch into a view, with modification times that no build cache can mistake.
//!
//! cargo rebuilds only what is newer than its output, so a file that goes back to its original text must
//! not go back to its original time. Python trusts bytecode whose source has the same size and the same
//! whole second, so each text of a Python file gets a second of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Layout, mimic_folder};
use crate::error::{Error, IoContext, Result};
use crate::git::{Blob, Mode, Overlay, path};
use crate::lang::Language;
use crate::sandbox::scratch::remove;

pub(super) struct Patcher {
    repo: PathBuf,
    files: PathBuf,
    layout: Layout,
    /// Every path that has ever differed from the working tree, with its last content and time.
    placed: BTreeMap<String, (Option<Blob>, SystemTime)>,
}

impl Patcher {
    pub fn new(repo: &Path, files: &Path, layout: Layout) -> Self {
        Self {
            repo: repo.into(),
            files: files.into(),
            layout,
            placed: BTreeMap::new(),
        }
    }

    /// The view must show the plain working tree. `reverted` are the files that were reset to get there.
    pub fn apply(&mut self, overlay: &Overlay, reverted: BTreeSet<String>) -> Result<()> {
        let sources = reverted
            .into_iter()
            .filter(|name| Language::of(name).is_some());
        let earlier: BTreeSet<String> = self.placed.keys().cloned().chain(sources).collect();
        for name in earlier.iter().filter(|name| !overlay.contains_key(*name)) {
            let original = Blob::from_disk(&self.repo.join(path::to_os(name)))
                .ok()
                .flatten();
            if original.as_ref().is_some_and(Blob::is_regular) && self.has_real_parents(name) {
                self.place(name, original.as_ref())?;
            } else if let Some((content, _)) = self.placed.get_mut(name) {
                *content = None;
            }
        }
        // Deletions first: a file may give way to a folder of the same name.
        let (deleted, present): (Vec<_>, Vec<_>) =
            overlay.iter().partition(|(_, blob)| blob.is_none());
        deleted
            .into_iter()
            .chain(present)
            .try_for_each(|(name, blob)| self.place(name, blob.as_ref()))
    }

    /// Whether this file is still as the patch wrote it.
    pub fn wrote(&self, name: &str, meta: &Metadata) -> bool {
        self.placed
            .get(name)
            .is_some_and(|(_, time)| meta.modified().is_ok_and(|found| found == *time))
    }

    fn has_real_parents(&self, name: &str) -> bool {
        let is_dir = |folder| {
            self.repo
                .join(path::to_os(folder))
                .symlink_metadata()
                .is_ok_and(|m| m.is_dir())
        };
        path::ancestors(path::parent(name)).all(is_dir)
    }

    fn place(&mut self, name: &str, blob: Option<&Blob>) -> Result<()> {
        if name.is_empty() || path::normalize(name).as_deref() != Some(name) {
            let cause = format!("`{name}` is not a path inside the repository");
            return Err(Error::input(
                cause,
                "Change only the repository's own files.",
            ));
        }
        if blob.is_some_and(|blob| blob.mode == Mode::Submodule || blob.oversized.is_some()) {
            return Ok(());
        }
        let time = match self.placed.get(name) {
            Some((content, time)) if content.as_ref() == blob => *time,
            last => self.fresh_time(name, last.map(|(_, time)| *time)),
        };
        self.placed.insert(name.into(), (blob.cloned(), time));
        self.write(name, blob, time)
            .when(|| format!("write {name} in {}", self.files.display()))
    }

    fn fresh_time(&self, name: &str, last: Option<SystemTime>) -> SystemTime {
        let now = SystemTime::now();
        if !name.ends_with(".py") {
            return now;
        }
        let original = self
            .repo
            .join(path::to_os(name))
            .metadata()
            .and_then(|meta| meta.modified())
            .ok();
        [original, last]
            .into_iter()
            .flatten()
            .map(|time| time + Duration::from_secs(1))
            .fold(now, Ord::max)
    }

    fn write(&self, name: &str, blob: Option<&Blob>, time: SystemTime) -> io::Result<()> {
        let relative = path::to_os(name);
        let exists_below =
            self.has_real_parents(name) && self.repo.join(&relative).symlink_metadata().is_ok();
        if blob.is_none() && !exists_below {
            return Ok(());
        }
        self.make_parents(name)?;
        let place = self.files.join(relative);
        remove(&place)?;
        match blob {
            None if self.layout == Layout::Layer => white_out(&place),
            None => Ok(()),
            Some(link) if link.mode == Mode::Symlink => {
                symlink(OsStr::from_bytes(&link.bytes), place)
            }
            Some(blob) => {
                let mode = if blob.mode == Mode::Executable {
                    0o755
                } else {
                    0o644
                };
                let mut file = File::options()
                    .write(true)
                    .create_new(true)
                    .mode(mode)
                    .open(place)?;
                file.write_all(&blob.bytes)?;
                file.set_modified(time)
            }
        }
    }

    /// Replaces a link on the way with a folder, so that nothing is written through it.
    fn make_parents(&self, name: &str) -> io::Result<()> {
        let folders: Vec<_> = path::ancestors(path::parent(name))
            .map(path::to_os)
            .collect();
        for folder in folders.iter().rev().skip(1) {
            let place = self.files.join(folder);
            if !place.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
                remove(&place)?;
                fs::create_dir(&place)?;
                mimic_folder(&self.repo.join(folder), &place)?;
            }
        }
        Ok(())
    }
}

/// An overlay reads the character device 0:0 as "deleted". Any user may make one.
fn white_out(place: &Path) -> io::Result<()> {
    let place = std::ffi::CString::new(place.as_os_str().as_bytes())?;
    // SAFETY: `place` is a valid C string that outlives the call.
    match unsafe { libc::mknod(place.as_ptr(), libc::S_IFCHR, 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
