//! What every job is given.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::Settings;
use crate::cancel::Cancel;
use crate::environment::Env;
use crate::events::{Event, Observer};

/// Where a job runs, with which settings, and who watches it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The project's folder, anywhere in a git repository.
    pub dir: PathBuf,
    /// Settings that win over variables and files, as flags do.
    pub settings: Settings,
    /// A file that every event is appended to, as JSON Lines.
    pub events: Option<PathBuf>,
    /// Stops the job.
    pub cancel: Cancel,
    pub(crate) env: Env,
    pub(crate) observer: Option<Observer>,
    /// Why no pass counts: someone other than the user narrowed the tests. Completes "..., but".
    pub(crate) narrowing: Option<String>,
}

impl Options {
    /// Default settings for the project in `dir`, with this process's environment variables.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            settings: Settings::default(),
            events: None,
            cancel: Cancel::default(),
            env: std::env::vars_os().collect(),
            observer: None,
            narrowing: None,
        }
    }

    /// Replaces the environment that the job reads its `PATH`, settings and keys from.
    #[must_use]
    pub fn with_env(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        self.env = variables.into_iter().collect();
        self
    }

    /// Calls `observer` with each event, from any of the job's threads.
    #[must_use]
    pub fn on_event(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.observer = Some(Arc::new(observer));
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("dir", &self.dir)
            .field("events", &self.events)
            .finish_non_exhaustive()
    }
}
