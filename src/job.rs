//! An open job: the repository, the config, the event stream and its own folders.
//!
//! A job's entry point builds the parts from a [`Job`], and hands each step what that step uses.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crate::cancel::Cancel;
use crate::ci;
use crate::config::{Config, Layers, Options, PROJECT_FILE};
use crate::environment::Env;
use crate::error::{Error, Result};
use crate::events::Events;
use crate::git::{Repo, Snapshot, path};
use crate::llm::{Llm, MaskedRepo, transcripts_of};
use crate::rules::CustomRules;
use crate::sandbox::{SandboxSetup, Trust};
use crate::secrets::Masker;
use crate::testing::{Planner, TestBed};

#[derive(Clone)]
pub(crate) struct Job {
    pub run_id: String,
    pub started: Instant,
    pub repo: Arc<Repo>,
    /// The folder that the job was started in, as a repository path.
    pub project: String,
    pub config: Config,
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
    /// Applies every layer of settings but the repository's own; see [`Self::trusting`].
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
        let repo = Arc::new(Repo::discover(&dir, &env)?);
        let layers = Layers::new(&options.settings, &env)?;
        let config = layers.resolve(&[] as &[(String, &[u8])])?;
        let masker = Masker::new(&env, &config.sandbox.variables, &repo);
        let events = Events::new(options.observer.clone(), masker.clone());
        if let Some(log) = &options.events {
            events.log_to(log)?;
        }
        let state_dir = env
            .path("REGREEN_STATE")
            .map_or_else(|| repo.common_dir.join("regreen"), |path| dir.join(path));
        crate::store::set_aside_if_damaged(&state_dir, &events);
        Ok(Self {
            run_id: uuid::Uuid::new_v4().to_string(),
            started: Instant::now(),
            project: path::relative_to(&repo.root, &dir).unwrap_or_default(),
            config,
            cancel: options.cancel.clone(),
            state_dir,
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
    pub fn trusting(self, snapshot: &Snapshot) -> Result<Self> {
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
        Ok(Self {
            config: self.layers.resolve(&files)?,
            trusted: snapshot.clone(),
            ..self
        })
    }

    /// For the whole repository, wherever the job was started.
    pub fn for_whole_repository(self) -> Self {
        Self {
            project: String::new(),
            ..self
        }
    }

    /// Goes on under the id of an earlier run.
    pub fn with_run_id(self, run_id: String) -> Self {
        Self { run_id, ..self }
    }

    /// See [`ci::base`].
    pub fn base(&self) -> Option<String> {
        ci::base(&self.repo, self.config.base.as_deref(), &self.env)
    }

    /// The commit that the author's change started from, if there is one.
    pub fn fork_point(&self) -> Result<Option<String>> {
        match &self.config.base {
            Some(base) => self.repo.fork_point(base).map(Some),
            None => Ok(self
                .base()
                .and_then(|base| self.repo.fork_point(&base).ok())
                .or_else(|| self.repo.head())),
        }
    }

    pub fn planner(&self) -> Planner<'_> {
        Planner {
            config: &self.config.tests,
            repo: &self.repo,
            project: &self.project,
            base: &self.trusted,
            state_dir: &self.state_dir,
            masker: &self.masker,
        }
    }

    pub fn sandbox_setup(&self) -> SandboxSetup<'_> {
        SandboxSetup {
            config: &self.config.sandbox,
            repo: &self.repo,
            project: &self.project,
            cache_dir: &self.cache_dir,
            env: &self.env,
            events: &self.events,
            cancel: &self.cancel,
        }
    }

    /// For the change from the trusted snapshot to `changed`.
    pub fn test_bed(&self, trust: Trust, changed: &Snapshot) -> Result<TestBed> {
        TestBed::open(&self.planner(), &self.sandbox_setup(), trust, changed)
    }

    /// `None` when no model is configured. Open one for each job and share it, since it holds the budget.
    pub fn open_llm(&self) -> Result<Option<Llm>> {
        let source = MaskedRepo {
            repo: Arc::clone(&self.repo),
            project: self.project.clone(),
            masker: self.masker.clone(),
            cancel: self.cancel.clone(),
        };
        let transcripts = transcripts_of(&self.state_dir, &self.run_id);
        Llm::open(
            &self.config.model,
            source,
            &self.env,
            &self.events,
            &self.cache_dir,
            transcripts,
        )
    }

    /// The project's own rules, as `base` has them.
    pub fn custom_rules(&self, base: &Snapshot) -> Result<CustomRules> {
        CustomRules::load(&self.repo, &self.project, &self.config.judge.rules, base)
    }

    pub fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
