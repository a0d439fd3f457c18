//! A command to run in a workspace.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Clone, Default)]
pub(crate) struct Invocation {
    pub argv: Vec<OsString>,
    /// The working folder, as a repository path.
    pub dir: String,
    /// Laid over the allow-listed variables.
    pub env: Vec<(String, OsString)>,
    /// Toolchains that must be visible even if they lie under `/tmp`. An image has its own instead.
    pub needs: Vec<PathBuf>,
    /// Counts only where it is shorter than the setting.
    pub timeout: Option<Duration>,
    /// A build gets every core and the larger memory limit.
    pub build: bool,
    pub cache: Option<Cache>,
}

/// A build cache outside the repository. The user's own is read where an overlay allows, and never written.
#[derive(Debug, Clone)]
pub(crate) struct Cache {
    /// The variable that tells the tool where its cache is.
    pub variable: &'static str,
    pub original: Option<PathBuf>,
    pub sharing: Sharing,
}

/// Where there is no overlay, a stand-in takes the place of the user's cache. One whose entries are named by
/// their content can be kept for all jobs in this repository, as long as no project's code can write to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Private,
    /// For a command that runs none of the project's code.
    Writable,
    /// A private copy of what is kept.
    Copied,
}
