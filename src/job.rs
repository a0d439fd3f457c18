//! What every job works with: the repository, the settings, the event stream and its own folders.

use std::path::PathBuf;
use std::time::Instant;

use crate::cancel::Cancel;
use crate::ci::Pipeline;
use crate::config::{Layers, Options, PROJECT_FILE, Settings};
use crate::environment::Env;
use crate::error::{Error, Result};
use crate::events::Events;
use crate::git::{Repo, Snapshot, path};
use crate::secrets::Masker;

pub(crate) struct Job {
    pub run_id: String,
    pub started: Instant,
    pub repo: Repo,
    /// The folder that the job was started in, as a repository path.
    pub project: String,
    pub settings: Settings,
    pub env: Env,
    pub events: Events,
    pub cancel: Cancel,
    pub masker: Masker,
    /// Runs, cache and memory. Not created until something is stored.
    pub state_dir: PathBuf,
    /// The user's cache folder, for sandboxes' scratch space.
    pub cache_dir: PathBuf,
    /// Where the repository's settings came from.
    pub trusted: Snapshot,
    /// See [`Options::narrowing`].
    pub narrowing: Option<String>,
    layers: Layers,
}

impl Job {
    /// Applies every layer of settings but the repository's own; see [`Self::trust_config_in`].
    pub fn open(options: &Options) -> Result<Self> {
        let dir = options
            .dir
            .canonicalize()
            .ok()
            .filter(|dir| dir.is_dir())
            .ok_or_else(|| {
                Error::input(
                    format!("{} is not a folder", options.dir.display()),
                    "Name the project's folder.",
                )
            })?;
        let env = options.env.clone();
        let repo = Repo::discover(&dir, &env)?;
        let layers = Layers::new(&options.settings, &env)?;
        let masker = Masker::new(&env);
        let events = Events::new(options.observer.clone(), masker.clone());
        if let Some(log) = &options.events {
            events.log_to(log)?;
        }
        Ok(Self {
            run_id: uuid::Uuid::new_v4().to_string(),
            started: Instant::now(),
            project: path::relative_to(&repo.root, &dir).unwrap_or_default(),
            settings: layers.resolve(&[] as &[(String, &[u8])])?,
            cancel: options.cancel.clone(),
            state_dir: env
                .path("REGREEN_STATE")
                .map_or_else(|| repo.common_dir.join("regreen"), |p| dir.join(p)),
            cache_dir: env
                .own_folder("XDG_CACHE_HOME", ".cache")
                .unwrap_or_else(|| {
                    std::env::temp_dir()
                        .join(format!("regreen-{}", rustix::process::getuid().as_raw()))
                }),
            repo,
            env,
            events,
            masker,
            trusted: Snapshot::WorkTree,
            narrowing: options.narrowing.clone(),
            layers,
        })
    }

    /// Adds the `regreen.toml` files of `snapshot`, from the root down to the project. A job that judges a
    /// change passes its base, so that the change cannot set its own rules.
    pub fn trust_config_in(&mut self, snapshot: &Snapshot) -> Result<()> {
        let mut paths: Vec<_> = path::ancestors(&self.project)
            .map(|dir| path::join(dir, PROJECT_FILE))
            .collect();
        paths.reverse();
        let blobs = self.repo.read_all(snapshot, &paths)?;
        let files: Vec<_> = paths
            .into_iter()
            .zip(blobs)
            .filter_map(|(path, b)| Some((path, b?.bytes)))
            .collect();
        self.settings = self.layers.resolve(&files)?;
        self.trusted = snapshot.clone();
        Ok(())
    }

    /// The base that the user named, else that of CI's pull request, else the repository's main branch, if it has one.
    pub fn base(&self) -> Option<String> {
        let of_request = || Pipeline::detect(&self.env).base(&self.repo);
        self.settings
            .base
            .clone()
            .or_else(of_request)
            .or_else(|| self.repo.default_base())
    }

    /// How many things run at once.
    pub fn parallelism(&self) -> usize {
        self.settings
            .jobs
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
