//! What the steps of a job need to know of the machine, the checkout and the user's settings.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use crate::config::SandboxKind;
use crate::environment::Env;
use crate::error::Result;
use crate::events::Events;
use crate::git::{Overlay, Snapshot, path};
use crate::job::Job;
use crate::lang::Language;

pub(crate) struct Host {
    /// The user's own checkout.
    pub root: PathBuf,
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
    pub fn new(job: &Job) -> Result<Self> {
        let deleted = job.repo.git(&["ls-files", "-z", "--deleted"])?;
        let deleted: HashSet<String> = deleted
            .split(|&byte| byte == 0)
            .map(path::from_bytes)
            .collect();
        let mut files = job.repo.files(&Snapshot::WorkTree)?;
        let base_files = job.repo.files(&job.trusted)?;
        let languages = files
            .iter()
            .chain(&base_files)
            .filter_map(|file| Language::of(file))
            .collect();
        files.retain(|file| !deleted.contains(file));
        let settings = &job.settings;
        Ok(Self {
            root: job.repo.root.clone(),
            env: job.env.clone(),
            events: job.events.clone(),
            files,
            base_files,
            languages,
            select: settings.select.clone(),
            in_image: settings.image.is_some()
                && matches!(
                    settings.sandbox,
                    None | Some(SandboxKind::Auto | SandboxKind::Docker)
                ),
            network: settings.network == Some(true),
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
