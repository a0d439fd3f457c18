//! What the settings allow a test run, as plain data that each back end turns into its own arguments.

use std::path::PathBuf;

use super::variables::Variables;
use super::{Invocation, Limit, SandboxSetup, credentials};
use crate::cancel::Cancel;
use crate::config::RunLimits;
use crate::digest;
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct SandboxPolicy {
    pub repo: PathBuf,
    pub git_dir: PathBuf,
    /// Every file that git reads settings from here.
    pub git_configs: Vec<PathBuf>,
    /// Stand-ins for build caches, kept from one job in this repository to the next.
    pub build_caches: PathBuf,
    pub home: Option<PathBuf>,
    /// The user's whole environment. It is for the Docker client, never for tests.
    pub host_env: Env,
    pub variables: Variables,
    /// Files and folders that tests must not read.
    pub hidden: Vec<PathBuf>,
    pub binds: Vec<PathBuf>,
    pub network: bool,
    pub limits: RunLimits,
    pub cancel: Cancel,
}

impl SandboxPolicy {
    pub fn new(setup: &SandboxSetup<'_>) -> Result<Self> {
        let repo = setup.repo.root.clone();
        let home = setup
            .env
            .path("HOME")
            .and_then(|home| home.canonicalize().ok());
        let home = home.filter(|home| home.is_dir() && home.parent().is_some());

        let mut hidden = credentials::find(setup.env, home.as_deref());
        hidden.retain(|path| !repo.starts_with(path));
        let name = digest::short(setup.repo.common_dir.as_os_str().as_encoded_bytes());
        Ok(Self {
            git_dir: setup.repo.common_dir.clone(),
            git_configs: credentials::git_configs(setup.repo),
            build_caches: setup.cache_dir.join("build").join(name),
            host_env: setup.env.clone(),
            variables: Variables::new(setup.env, &setup.config.variables)?,
            binds: binds(setup)?,
            network: setup.config.network,
            limits: setup.config.limits,
            cancel: setup.cancel.clone(),
            repo,
            home,
            hidden,
        })
    }

    /// A server has no limit on time or output: it lives through many runs.
    pub fn limits(&self, invocation: &Invocation, server: bool) -> Vec<Limit> {
        let mut limits = if invocation.build {
            vec![
                Limit::BuildMemory(self.limits.build_memory),
                Limit::Processes(self.limits.pids.max(4096)),
            ]
        } else {
            vec![
                Limit::Memory(self.limits.memory),
                Limit::Processes(self.limits.pids),
            ]
        };
        if !server {
            let timeout = invocation.timeout.map_or(self.limits.timeout, |timeout| {
                timeout.min(self.limits.timeout)
            });
            limits.extend([Limit::Time(timeout), Limit::Output(self.limits.max_output)]);
        }
        limits
    }

    /// A build may use every core.
    pub fn cores(&self, invocation: &Invocation) -> Option<usize> {
        (!invocation.build).then_some(self.limits.cpus)
    }
}

fn binds(setup: &SandboxSetup<'_>) -> Result<Vec<PathBuf>> {
    let resolve = |bind: &PathBuf| {
        let refuse = |why: String, remedy: &str| {
            Error::new(
                ErrorKind::Config,
                format!("cannot bind {}: {why}", bind.display()),
                remedy,
            )
        };
        let path = setup.repo.absolute(setup.project).join(bind).canonicalize();
        let path =
            path.map_err(|error| refuse(error.to_string(), "Give --bind a path that exists."))?;
        if setup.repo.root.starts_with(&path) || path.starts_with(&setup.repo.common_dir) {
            let remedy = "Bind only the socket or data folder that the tests need.";
            return Err(refuse(
                "tests could then change the repository itself".into(),
                remedy,
            ));
        }
        Ok(path)
    };
    setup.config.binds.iter().map(resolve).collect()
}
