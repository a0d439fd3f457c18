//! Isolated places to run a project's tests in, each showing the working tree with a patch laid over it.
//!
//! A [`Sandbox`] is the back end chosen for a job, and a [`Workspace`] is one private view of the repository.

mod backend;
mod bubblewrap;
mod choose;
#[cfg(test)]
#[expect(
    clippy::disallowed_methods,
    reason = "the tests stand for the user's shell"
)]
mod conformance;
mod credentials;
mod docker;
mod invocation;
mod local;
mod policy;
mod scratch;
mod server;
mod variables;
mod view;
mod workspace;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use backend::Backend;
pub(crate) use invocation::{Cache, Invocation, Sharing};
use policy::SandboxPolicy;
use scratch::Scratch;
pub(crate) use scratch::remove;
pub(crate) use server::Server;
pub(crate) use workspace::Workspace;

use crate::cancel::Cancel;
use crate::config::units::show_size;
use crate::config::{SandboxConfig, SandboxKind};
use crate::environment::Env;
use crate::error::{IoContext, Result};
use crate::events::Events;
use crate::git::Repo;
use crate::process::Reaper;
pub(crate) use crate::process::{Finished, Limit};

/// Whose code is about to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trust {
    /// What the user has checked out, and would run unconfined anyway.
    OwnCheckout,
    /// A patch or branch that they have not. It needs real isolation, or their explicit word.
    Foreign,
}

/// What a sandbox is made from.
pub(crate) struct SandboxSetup<'a> {
    pub config: &'a SandboxConfig,
    pub repo: &'a Repo,
    /// The folder that relative binds start from, as a repository path.
    pub project: &'a str,
    /// For scratch space and build caches.
    pub cache_dir: &'a Path,
    pub env: &'a Env,
    pub events: &'a Events,
    pub cancel: &'a Cancel,
}

/// Clones share one back end and one scratch folder.
#[derive(Clone)]
pub(crate) struct Sandbox {
    backend: Arc<dyn Backend>,
    policy: Arc<SandboxPolicy>,
    // Dropped in this order, so that the reaper is still there while the folder is being removed.
    scratch: Arc<Scratch>,
    reaper: Arc<Reaper>,
}

impl Sandbox {
    /// Probes the back ends that the settings allow, and warns if only a weak one works.
    pub fn choose(setup: &SandboxSetup<'_>, trust: Trust) -> Result<Self> {
        let policy = SandboxPolicy::new(setup)?;
        let scratch = Scratch::create(setup.cache_dir, &setup.repo.root)?;
        let label = setup
            .config
            .wants_docker()
            .then(|| docker::label(scratch.path()));
        let reaper = Reaper::start(setup.env, scratch.path(), label.as_deref());
        let reaper = Arc::new(reaper.when(|| "start /bin/sh")?);
        let backend = choose::backend(setup, trust, &policy, scratch.path())?;
        Ok(Self {
            backend,
            policy: Arc::new(policy),
            scratch: Arc::new(scratch),
            reaper,
        })
    }

    pub fn kind(&self) -> SandboxKind {
        self.backend.kind()
    }

    /// Such as "bubblewrap with an overlay".
    pub fn describe(&self) -> String {
        self.backend.describe()
    }

    /// The limits that really hold for a test run, each in a few words.
    pub fn enforced(&self) -> Vec<String> {
        let (policy, isolation) = (&self.policy, self.backend.isolation());
        let limits = [
            (
                true,
                format!("time {}s", policy.limits.timeout.as_secs_f64()),
            ),
            (
                isolation.memory,
                format!("memory {}", show_size(policy.limits.memory)),
            ),
            (isolation.cpus, format!("cpus {}", policy.limits.cpus)),
            (
                isolation.processes,
                format!("processes {}", policy.limits.pids),
            ),
            (
                true,
                format!("output {}", show_size(policy.limits.max_output)),
            ),
            (isolation.network && !policy.network, "no network".into()),
            (isolation.files, "no writes outside".into()),
            (isolation.files, "credentials hidden".into()),
        ];
        limits
            .into_iter()
            .filter_map(|(holds, limit)| holds.then_some(limit))
            .collect()
    }

    /// All that the sandbox adds to what a run depends on, as text for a key.
    pub fn conditions(&self) -> String {
        let policy = &self.policy;
        let mut variables: Vec<_> = policy.variables.on_host.iter().collect();
        variables.sort_unstable();
        let settings = (&policy.binds, policy.network, policy.limits, variables);
        format!("{} {settings:?}", self.describe())
    }

    /// Whether candidates must keep away from code that deletes, spawns or connects.
    pub fn safe_mode(&self) -> bool {
        self.kind() == SandboxKind::Local || self.shares_state()
    }

    /// Whether runs can meet through a bound path or the network, so that only one may go at a time.
    pub fn shares_state(&self) -> bool {
        self.policy.network || !self.policy.binds.is_empty()
    }

    pub fn timeout(&self) -> Duration {
        self.policy.limits.timeout
    }

    /// A new view, showing the working tree as it is.
    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::new(self.clone())
    }
}
