//! What every way of isolating a command provides.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Invocation;
use super::policy::Policy;
use super::view::{Layout, View};
use crate::config::SandboxKind;
use crate::error::Result;
use crate::process::{CAN_PIN, Confinement, Limit};

pub(super) trait Backend: Send + Sync {
    fn kind(&self) -> SandboxKind;

    fn describe(&self) -> String;

    fn isolation(&self) -> Isolation;

    fn layout(&self) -> Layout;

    fn prepare(&self, launch: &Launch) -> Result<Prepared>;

    /// Ends what killing the command's own processes does not.
    fn abort(&self, _policy: &Policy, _folder: &RunFolder) {}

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
    pub const FULL: Self = Self { files: true, network: true, memory: true, cpus: CAN_PIN, processes: true };
}

/// One command, and where it is to run.
pub(super) struct Launch<'a> {
    pub policy: &'a Policy,
    pub invocation: &'a Invocation,
    pub view: &'a View,
    pub exchange: &'a Path,
    pub folder: &'a RunFolder,
    /// The folder of all jobs' scratch folders, which tests must not see into.
    pub all_scratch: &'a Path,
    pub interactive: bool,
}

impl Launch<'_> {
    pub fn working_dir(&self) -> PathBuf {
        self.view.root().join(crate::git::path::to_os(&self.invocation.dir))
    }

    /// The command, behind a shell that first records that the sandbox came up. A sandbox that fails
    /// exits as a failing test does, and this tells the two apart.
    pub fn marked_argv(&self) -> Vec<OsString> {
        let shell = ["/bin/sh", "-c", r#": >"$1" && shift && exec "$@""#, "sh"].map(OsString::from);
        shell.into_iter().chain([self.folder.started().into()]).chain(self.invocation.argv.clone()).collect()
    }
}

pub(super) struct Prepared {
    pub command: Command,
    pub confinement: Option<Confinement>,
}

/// A folder that lasts for one run and is writable inside, at the same path.
pub(super) struct RunFolder(pub super::scratch::Folder);

impl RunFolder {
    pub fn path(&self) -> &Path {
        self.0.path()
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
