//! What to review, and the change that this comes to.

use std::path::PathBuf;

use crate::ci;
use crate::environment::Env;
use crate::error::{Error, Result};
use crate::events::Events;
use crate::git::{ChangeSet, Repo, Snapshot, path};
use crate::report::Shard;

/// What [`review`](crate::review()) looks at. The default is the working tree, from the merge base on.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReviewRequest {
    /// A branch or a commit to review instead of the working tree.
    pub branch: Option<String>,
    /// Review the index: against `HEAD`, or against the merge base if a base is set.
    pub staged: bool,
    /// Only these files and folders, relative to the project's folder.
    pub files: Vec<PathBuf>,
    /// Run the tests, to find broken tests and untested lines and to reproduce the model's claims.
    pub prove: bool,
    /// SARIF logs from linters, whose results on the changed lines join the findings.
    pub import: Vec<PathBuf>,
    /// Ask the model again, even about what it has already seen.
    pub no_cache: bool,
    /// Do only this part of the job.
    pub shard: Option<Shard>,
    /// Put the change itself in the report.
    pub with_diff: bool,
}

impl ReviewRequest {
    /// The change, and the name of its base.
    pub(super) fn change(
        &self,
        repo: &Repo,
        named_base: Option<&str>,
        env: &Env,
    ) -> Result<(ChangeSet, Option<String>)> {
        let new = match (&self.branch, self.staged) {
            (Some(_), true) => {
                return Err(Error::input(
                    "a branch has no index to review",
                    "Drop the branch or --staged.",
                ));
            }
            (Some(branch), false) => Snapshot::Commit(repo.resolve(branch)?),
            (None, true) => repo.require_no_conflicts().map(|()| Snapshot::Index)?,
            (None, false) => Snapshot::WorkTree,
        };
        let baseless =
            self.branch.is_none() && named_base.is_none() && (self.staged || repo.head().is_none());
        if baseless && self.staged {
            return Ok((repo.staged_work()?, None));
        } else if baseless {
            return Ok((repo.changes(repo.head_snapshot(), new)?, None));
        }
        let base = ci::base(repo, named_base, env).ok_or_else(|| {
            Error::input(
                "this repository has no `main` or `master` to compare with",
                "Name the base with --base REF.",
            )
        })?;
        let start = match &self.branch {
            Some(branch) => repo.merge_base(&base, branch)?,
            None => repo.fork_point(&base)?,
        };
        Ok((repo.changes(Snapshot::Commit(start), new)?, Some(base)))
    }

    /// The filter as repository paths. A name that is not found from the project's folder is tried from the root.
    pub(super) fn wanted(
        &self,
        repo: &Repo,
        project: &str,
        events: &Events,
        change: &ChangeSet,
    ) -> Result<Vec<String>> {
        let changed = |name: &String| {
            change
                .files
                .iter()
                .any(|file| path::is_under(&file.path, name) || file.old_path() == name)
        };
        let resolve = |given: &PathBuf| {
            let name = path::from_bytes(given.as_os_str().as_encoded_bytes());
            if name.is_empty() {
                return Err(Error::input(
                    "--files has an empty name",
                    "Name a file or a folder.",
                ));
            }
            let readings = if given.is_absolute() {
                [given.clone(), given.canonicalize().unwrap_or_default()]
                    .map(|it| path::relative_to(&repo.root, &it))
            } else {
                [
                    path::normalize(&path::join(project, &name)),
                    path::normalize(&name),
                ]
            };
            let readings: Vec<String> = readings.into_iter().flatten().collect();
            let found = readings.iter().find(|name| changed(name)).or_else(|| {
                readings
                    .first()
                    .inspect(|_| events.warn(format!("{name} is not part of the change")))
            });
            found.cloned().ok_or_else(|| {
                Error::input(
                    format!("{name} is outside the repository"),
                    "Name a path inside it.",
                )
            })
        };
        self.files.iter().map(resolve).collect()
    }
}
