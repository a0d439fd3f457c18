//! What the steps of a job need to know of the machine, the checkout and the user's settings.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::Planner;
use crate::environment::Env;
use crate::error::Result;
use crate::events::Events;
use crate::git::{Overlay, Snapshot, path};
use crate::lang::Language;
use crate::sandbox::SandboxSetup;

pub(crate) struct Host {
    /// The user's own checkout.
    pub root: PathBuf,
    /// That, and the repository's other worktrees, at which an environment may point.
    pub checkouts: Vec<PathBuf>,
    pub env: Env,
    pub events: Events,
    /// The files that are in the working tree, sorted.
    pub files: Vec<String>,
    /// Those of the base, sorted.
    base_files: Vec<String>,
    /// Those that the project has files in.
    pub languages: HashSet<Language>,
    pub select: Vec<String>,
    /// The tests run in an image, whose programs cannot be looked for from here.
    pub in_image: bool,
    pub network: bool,
}

impl Host {
    pub fn new(planner: &Planner<'_>, sandbox: &SandboxSetup<'_>) -> Result<Self> {
        let deleted = planner.repo.git(&["ls-files", "-z", "--deleted"])?;
        let deleted: HashSet<String> = deleted
            .split(|&byte| byte == 0)
            .map(path::from_bytes)
            .collect();
        let mut files = planner.repo.files(&Snapshot::WorkTree)?;
        let base_files = planner.repo.files(planner.base)?;
        let languages = files
            .iter()
            .chain(&base_files)
            .filter_map(|file| Language::of(file))
            .collect();
        files.retain(|file| !deleted.contains(file));

        Ok(Self {
            root: planner.repo.root.clone(),
            checkouts: planner.repo.worktrees(),
            env: sandbox.env.clone(),
            events: sandbox.events.clone(),
            files,
            base_files,
            languages,
            select: planner.config.select.clone(),
            in_image: sandbox.config.image.is_some() && sandbox.config.wants_docker(),
            network: sandbox.config.network,
        })
    }

    pub fn absolute(&self, file: &str) -> PathBuf {
        if file.is_empty() {
            self.root.clone()
        } else {
            self.root.join(path::to_os(file))
        }
    }

    /// The files under `folder` in the working tree with `overlay` over it.
    pub fn files_under<'a>(&'a self, folder: &str, overlay: &'a Overlay) -> BTreeSet<&'a str> {
        let kept = self
            .files
            .iter()
            .filter(|file| !overlay.contains_key(*file));
        let laid_over = overlay
            .iter()
            .filter(|(_, blob)| blob.is_some())
            .map(|(file, _)| file);
        kept.chain(laid_over)
            .map(String::as_str)
            .filter(|file| path::is_under(file, folder))
            .collect()
    }

    /// Whether the base has this file or folder.
    pub fn had(&self, file: &str) -> bool {
        self.base_files
            .iter()
            .any(|other| path::is_under(other, file))
    }

    /// The nearest folder, from `folder` upwards, that has a file of this name.
    pub fn nearest<'a>(&self, folder: &'a str, name: &str) -> Option<&'a str> {
        path::ancestors(folder)
            .find(|above| self.files.binary_search(&path::join(above, name)).is_ok())
    }
}
