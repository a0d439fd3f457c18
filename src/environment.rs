//! Environment variables as a value, so that nothing below the front reads the process's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub(crate) struct Env(BTreeMap<OsString, OsString>);

impl Env {
    /// An empty variable counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(OsStr::new(name))?
            .to_str()
            .filter(|value| !value.is_empty())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.0
            .get(OsStr::new(name))
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    }

    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.0.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(OsStr::new(name));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    /// The first executable of this name on `PATH`.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        self.which_where(program, |_| true)
    }

    pub fn which_where(&self, program: &str, suits: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        std::env::split_paths(&self.path("PATH")?)
            .map(|folder| folder.join(program))
            .find(|path| {
                path.is_absolute()
                    && path
                        .metadata()
                        .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0)
                    && suits(path)
            })
    }

    /// regreen's folder under an XDG base directory, such as `XDG_CACHE_HOME` with the fallback `.cache`.
    pub fn own_folder(&self, variable: &str, under_home: &str) -> Option<PathBuf> {
        let base = self.path(variable).filter(|path| path.is_absolute());
        Some(
            base.or_else(|| Some(self.path("HOME")?.join(under_home)))?
                .join("regreen"),
        )
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Env {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }
}

/// Names only: the values hold keys.
impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
