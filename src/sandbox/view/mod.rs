//! The files that tests see: the working tree, a patch over it, and what runs wrote.

mod caches;
mod copy;
mod layer;
mod patch;
mod relocate;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use copy::Mirror;
use patch::Patcher;
pub(super) use relocate::repoint;

use super::policy::SandboxPolicy;
use super::scratch;
use crate::cancel::Cancel;
use crate::error::{Error, IoContext, Result};
use crate::git::{Overlay, path};

/// A report file larger than this is refused rather than loaded.
const LARGEST_WRITTEN: u64 = 256 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// The upper layer of an overlay on the repository.
    Layer,
    /// A copy that is mounted at the repository's own path.
    MountedCopy,
    /// A copy that is used where it lies.
    MovedCopy,
}

pub(super) struct View {
    repo: PathBuf,
    /// The layer or the copy, as seen from outside.
    files: PathBuf,
    layout: Layout,
    mirror: Option<Mirror>,
    patcher: Patcher,
    cancel: Cancel,
}

impl View {
    /// Holds nothing until the first [`Self::show`].
    pub fn new(layout: Layout, policy: &SandboxPolicy, folder: &Path) -> Result<Self> {
        // Some suites look for their project's name in the path.
        let files = folder
            .join("tree")
            .join(policy.repo.file_name().unwrap_or("root".as_ref()));
        scratch::create_dir(&files)?;
        let view = Self {
            repo: policy.repo.clone(),
            mirror: (layout != Layout::Layer).then(|| Mirror::new(policy, &files, layout)),
            patcher: Patcher::new(&policy.repo, &files, layout),
            cancel: policy.cancel.clone(),
            files,
            layout,
        };
        scratch::create_dir(&view.overlay_work_dir())?;
        Ok(view)
    }

    pub fn root(&self) -> &Path {
        if self.layout == Layout::MovedCopy {
            &self.files
        } else {
            &self.repo
        }
    }

    pub fn files(&self) -> &Path {
        &self.files
    }

    pub fn overlay_work_dir(&self) -> PathBuf {
        self.files
            .ancestors()
            .nth(2)
            .expect("it lies in a workspace")
            .join("work")
    }

    pub fn show(&mut self, overlay: &Overlay) -> Result<()> {
        let mut reverted = BTreeSet::new();
        let reset = match &mut self.mirror {
            Some(mirror) => mirror.refresh(&mut reverted),
            None => layer::clear(&self.repo, &self.files, "", &mut reverted),
        };
        // A copy that was cut short by Ctrl-C is no fault of the disk.
        self.cancel.check()?;
        reset.when(|| format!("prepare the repository's files in {}", self.files.display()))?;
        self.patcher.apply(overlay, reverted)
    }

    pub fn written(&self, glob: &str, since: SystemTime) -> Result<Vec<(String, Vec<u8>)>> {
        let pattern = globset::GlobBuilder::new(glob)
            .literal_separator(true)
            .build();
        let pattern =
            pattern.map_err(|error| Error::input(error.to_string(), "Correct the pattern."))?;
        let (pattern, mut found) = (pattern.compile_matcher(), Vec::new());
        let fixed =
            path::parent(&glob[..glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len())]);
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.files.join(path::to_os(&folder)))
                .into_iter()
                .flatten()
                .flatten()
            {
                // Of the entry itself: a link that a test made must not lead us out of the view.
                let (Ok(meta), name) = (entry.metadata(), child(&folder, &entry)) else {
                    continue;
                };
                if meta.is_dir() && (path::is_under(fixed, &name) || path::is_under(&name, fixed)) {
                    folders.push(name);
                } else if meta.is_file()
                    && pattern.is_match(&name)
                    && meta.modified().is_ok_and(|time| time >= since)
                    && !self.patcher.wrote(&name, &meta)
                {
                    if meta.len() > LARGEST_WRITTEN {
                        return Err(Error::input(
                            format!("{name} is over 256MiB"),
                            "Make the report smaller.",
                        ));
                    }
                    let bytes = fs::read(entry.path()).when(|| format!("read {name}"))?;
                    found.push((name, bytes));
                }
            }
        }
        found.sort();
        Ok(found)
    }
}

/// The repository path of an entry of `folder`.
fn child(folder: &str, entry: &fs::DirEntry) -> String {
    path::join(
        folder,
        &path::from_bytes(entry.file_name().as_encoded_bytes()),
    )
}

/// Gives `folder` the permissions of `original`, and its owner the right to change it.
fn mimic_folder(original: &Path, folder: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let original = original
        .symlink_metadata()
        .ok()
        .filter(fs::Metadata::is_dir);
    let mode = original.map_or(0o755, |meta| meta.permissions().mode() | 0o700);
    if folder.metadata()?.permissions().mode() == mode {
        return Ok(());
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(mode))
}
