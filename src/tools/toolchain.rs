//! Whether the program that a project's tests need is there, and what to say when it is not.

use std::path::PathBuf;

use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::job::Job;
use crate::lang::{Language, Role, role_of};

pub(crate) struct Tool {
    pub program: &'static str,
    /// Completes "Install ...".
    pub install: &'static str,
}

impl Tool {
    /// Where it is on this machine; nowhere in particular if the tests run in an image.
    pub fn find(&self, job: &Job) -> Result<Option<PathBuf>> {
        match job.env.which(self.program) {
            None if job.settings.image.is_none() => Err(self.missing()),
            found => Ok(found),
        }
    }

    pub fn missing(&self) -> Error {
        let cause = format!("the tests need `{}`, which is not on PATH", self.program);
        Error::new(
            ErrorKind::Environment,
            cause,
            format!("Install {}, or name an --image that has it.", self.install),
        )
    }
}

/// The project's own code in one language, anywhere in the repository, since packages use their siblings.
pub(crate) fn sources(files: &[String], wanted: impl Fn(Language) -> bool) -> Vec<String> {
    let is_foreign = |file: &str| {
        path::file_name(file) == "build.rs"
            || file.ends_with(".d.ts")
            || file.split('/').any(|part| ["vendor", "node_modules", "third_party"].contains(&part))
    };
    let is_source = |file: &&String| Language::of(file).is_some_and(&wanted) && role_of(file) == Role::Source;
    files.iter().filter(is_source).filter(|file| !is_foreign(file)).cloned().collect()
}
