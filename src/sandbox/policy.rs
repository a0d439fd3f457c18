//! What the settings allow a test run, as plain data that each back end turns into its own arguments.

use std::path::PathBuf;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::variables::Variables;
use super::{Invocation, Limit, credentials};
use crate::cancel::Cancel;
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::job::Job;

pub(super) struct SandboxPolicy {
    pub repo: PathBuf,
    pub git_dir: PathBuf,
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
    pub timeout: Duration,
    pub memory: u64,
    pub build_memory: u64,
    pub max_output: u64,
    pub cpus: usize,
    pub pids: usize,
    pub cancel: Cancel,
}

impl SandboxPolicy {
    pub fn new(job: &Job) -> Result<Self> {
        let (settings, repo) = (&job.settings, job.repo.root.clone());
        let home = job
            .env
            .path("HOME")
            .and_then(|home| home.canonicalize().ok());
        let home = home.filter(|home| home.is_dir() && home.parent().is_some());
        let memory = settings.memory.unwrap_or(1 << 30);
        let mut hidden = credentials::find(&job.env, home.as_deref());
        hidden.retain(|path| !repo.starts_with(path));
        let digest = Sha256::digest(job.repo.common_dir.as_os_str().as_encoded_bytes());
        let name: String = digest[..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        Ok(Self {
            git_dir: job.repo.common_dir.clone(),
            build_caches: job.cache_dir.join("build").join(name),
            host_env: job.env.clone(),
            variables: Variables::new(&job.env, &settings.env)?,
            binds: binds(job)?,
            network: settings.network.unwrap_or(false),
            timeout: settings.timeout.unwrap_or(Duration::from_secs(600)),
            build_memory: settings.build_memory.unwrap_or(memory.max(8 << 30)),
            max_output: settings.max_output.unwrap_or(256 << 20),
            cpus: settings.cpus.unwrap_or(1),
            pids: settings.pids.unwrap_or(256),
            cancel: job.cancel.clone(),
            repo,
            home,
            hidden,
            memory,
        })
    }

    /// A server has no limit on time or output: it lives through many runs.
    pub fn limits(&self, invocation: &Invocation, server: bool) -> Vec<Limit> {
        let mut limits = if invocation.build {
            vec![
                Limit::BuildMemory(self.build_memory),
                Limit::Processes(self.pids.max(4096)),
            ]
        } else {
            vec![Limit::Memory(self.memory), Limit::Processes(self.pids)]
        };
        if !server {
            let timeout = invocation
                .timeout
                .map_or(self.timeout, |timeout| timeout.min(self.timeout));
            limits.extend([Limit::Time(timeout), Limit::Output(self.max_output)]);
        }
        limits
    }

    /// A build may use every core.
    pub fn cores(&self, invocation: &Invocation) -> Option<usize> {
        (!invocation.build).then_some(self.cpus)
    }
}

fn binds(job: &Job) -> Result<Vec<PathBuf>> {
    let resolve = |bind: &PathBuf| {
        let refuse = |why: String, remedy: &str| {
            Error::new(
                ErrorKind::Config,
                format!("cannot bind {}: {why}", bind.display()),
                remedy,
            )
        };
        let path = job.repo.absolute(&job.project).join(bind).canonicalize();
        let path =
            path.map_err(|error| refuse(error.to_string(), "Give --bind a path that exists."))?;
        if job.repo.root.starts_with(&path) || path.starts_with(&job.repo.common_dir) {
            let remedy = "Bind only the socket or data folder that the tests need.";
            return Err(refuse(
                "tests could then change the repository itself".into(),
                remedy,
            ));
        }
        Ok(path)
    };
    job.settings.bind.iter().map(resolve).collect()
}
