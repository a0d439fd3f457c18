//! What every way of isolating a command provides.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempPath;

use super::Invocation;
use super::policy::SandboxPolicy;
use super::scratch::Folder;
use super::view::{Layout, View};
use crate::config::SandboxKind;
use crate::environment::Env;
use crate::error::{IoContext, Result};
use crate::process::{CAN_PIN, Confinement, Limit};

pub(super) trait Backend: Send + Sync {
    fn kind(&self) -> SandboxKind;

    fn describe(&self) -> String;

    fn isolation(&self) -> Isolation;

    fn layout(&self) -> Layout;

    fn prepare(&self, launch: &Launch) -> Result<Prepared>;

    /// Ends what killing the command's own processes does not.
    fn abort(&self, _policy: &SandboxPolicy, _folder: &RunFolder) {}

    /// Which of `limits` a run hit, where the watchdog cannot see it.
    fn limit_hit(&self, _folder: &RunFolder, _exit_code: i32, _limits: &[Limit]) -> Option<Limit> {
        None
    }
}

/// What a back end can hold a run to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Isolation {
    pub files: bool,
    pub network: bool,
    pub memory: bool,
    pub cpus: bool,
    pub processes: bool,
}

impl Isolation {
    /// Isolation by the back end, and resources by the watchdog.
    pub const FULL: Self = Self {
        files: true,
        network: true,
        memory: true,
        cpus: CAN_PIN,
        processes: true,
    };
}

/// One command, and where it is to run.
pub(super) struct Launch<'a> {
    pub policy: &'a SandboxPolicy,
    pub invocation: &'a Invocation,
    pub view: &'a View,
    pub exchange: &'a Path,
    pub folder: &'a RunFolder,
    /// The folder of all jobs' scratch folders, which tests must not see into.
    pub all_scratch: &'a Path,
    pub cache: Option<CacheMount>,
    pub interactive: bool,
}

pub(super) struct CacheMount {
    pub place: PathBuf,
    /// An overlay's upper and work folders. With none, `place` is ours and is written to directly.
    pub layer: Vec<PathBuf>,
}

impl Launch<'_> {
    /// The machine's own folders that the command may write to.
    pub fn shared(&self) -> Vec<PathBuf> {
        let cache = self
            .cache
            .iter()
            .filter(|cache| cache.layer.is_empty())
            .map(|cache| cache.place.clone());
        let own = [self.exchange, self.folder.path()].map(Path::to_owned);
        self.policy
            .binds
            .iter()
            .cloned()
            .chain(own)
            .chain(cache)
            .collect()
    }

    /// `base` with the command's own variables over it.
    pub fn variables(&self, base: &Env) -> Env {
        let mut env = base.clone();
        self.invocation
            .env
            .iter()
            .for_each(|(name, value)| env.set(name, value));
        if let Some((cache, mount)) = self.invocation.cache.as_ref().zip(self.cache.as_ref()) {
            env.set(cache.variable, &mount.place);
        }
        env
    }

    pub fn working_dir(&self) -> PathBuf {
        self.view
            .root()
            .join(crate::git::path::to_os(&self.invocation.dir))
            .components()
            .collect()
    }

    /// Where git's config holds credentials, as it does in CI: each copy without them, and the file to cover.
    pub fn harmless_git_configs(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut covers = Vec::new();
        for (number, original) in self.policy.git_configs.iter().enumerate() {
            if let Some(harmless) = super::credentials::strip_git_config(original) {
                let copy = self.folder.path().join(format!("git-config-{number}"));
                fs::write(&copy, harmless).when(|| format!("write {}", copy.display()))?;
                covers.push((copy, original.clone()));
            }
        }
        Ok(covers)
    }

    /// Writes a script for `/bin/sh` that sets `env` and then does `finish` with the command as its arguments.
    ///
    /// Variables travel this way because arguments are public, and because one such as `LD_PRELOAD` must not
    /// reach the sandbox program itself. The script also records that the sandbox came up: one that fails
    /// exits just as a failing test does.
    pub fn script(&self, env: &Env, finish: &str) -> Result<PathBuf> {
        let quote = |word: &[u8]| {
            shlex::bytes::try_quote(word)
                .unwrap_or_default()
                .into_owned()
        };
        let folder = quote(self.folder.path().as_os_str().as_bytes());
        let mut text = [
            b"regreen_run=",
            &*folder,
            b"\n: >\"$regreen_run/started\" || exit\n",
        ]
        .concat();
        for (name, value) in env.iter() {
            let assignment = quote(&[name.as_bytes(), b"=", value.as_bytes()].concat());
            text.extend([b"command export ", &*assignment, b"\n"].concat());
        }
        text.extend(finish.bytes());
        let script = self.folder.path().join("sandbox");
        fs::write(&script, text).when(|| format!("write {}", script.display()))?;
        Ok(script)
    }
}

/// Ends a [`Launch::script`] by becoming the command.
pub(super) const EXEC: &str = "exec \"$@\"\n";

pub(super) struct Prepared {
    pub command: Command,
    pub confinement: Option<Confinement>,
}

/// A folder that lasts for one run and is writable inside, at the same path.
pub(super) struct RunFolder {
    folder: Folder,
    link_to_tmp: OnceLock<Option<TempPath>>,
}

impl RunFolder {
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            link_to_tmp: OnceLock::new(),
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A way to [`Self::tmp`] that leaves room for a Unix socket, whose path holds about 100 bytes.
    pub fn short_tmp(&self) -> PathBuf {
        const MAX_BYTES: usize = 60;
        let tmp = self.tmp();
        let link = || {
            let made = tempfile::Builder::new()
                .prefix("regreen-")
                .make_in("/tmp", |path| std::os::unix::fs::symlink(&tmp, path));
            Some(made.ok()?.into_temp_path())
        };
        let is_long = tmp.as_os_str().len() > MAX_BYTES;
        let link = self.link_to_tmp.get_or_init(|| is_long.then(link)?);
        link.as_deref().map_or(tmp, PathBuf::from)
    }

    /// The run's temporary folder.
    pub fn tmp(&self) -> PathBuf {
        self.path().join("tmp")
    }

    /// Exists once the command itself has been reached.
    pub fn started(&self) -> PathBuf {
        self.path().join("started")
    }
}
