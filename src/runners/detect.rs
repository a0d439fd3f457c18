//! Chooses the runner from the project's files and the user's `--test`.

use std::sync::Arc;

use super::{Runner, python};
use crate::error::{Error, ErrorKind, Result};
use crate::git::Snapshot;
use crate::job::Job;

pub(super) fn runner(job: &Job) -> Result<Arc<dyn Runner>> {
    let files = job.repo.files(&Snapshot::WorkTree)?;
    if let Some(project) = python::Project::find(job, &files) {
        return Ok(Arc::new(python::PythonRunner::new(job, project, &files)?));
    }
    Err(Error::new(
        ErrorKind::Environment,
        format!("no tests and no test runner found in {}", job.repo.absolute(&job.project).display()),
        "Name the project's folder, or give the test command with --test CMD.",
    ))
}

pub(super) fn has_tests(job: &Job) -> Result<bool> {
    let files = job.repo.files(&Snapshot::WorkTree)?;
    Ok(job.settings.test.is_some() || python::Project::find(job, &files).is_some())
}
