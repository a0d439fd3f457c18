//! Where an author's own work starts, whatever state the branches are in.

use super::repo::SHALLOW_REMEDY;
use super::{ChangeSet, FileChange, Repo, Snapshot};
use crate::error::{Error, ErrorKind, Result};

impl Repo {
    /// `main`, else the remote's default branch, else `master`.
    pub fn default_base(&self) -> Option<String> {
        let existing = |name: &str| self.find_commit(name).map(|_| name.to_owned());
        let remote_default = || {
            existing(&self.ask(&[
                "symbolic-ref",
                "--quiet",
                "--short",
                "refs/remotes/origin/HEAD",
            ])?)
        };
        let others = || {
            ["origin/main", "master", "origin/master"]
                .into_iter()
                .find_map(existing)
        };
        let base = existing("main").or_else(remote_default).or_else(others)?;
        Some(self.fresher_upstream(&base).unwrap_or(base))
    }

    /// The remote's side of a local branch that lags behind what this branch was started from.
    fn fresher_upstream(&self, branch: &str) -> Option<String> {
        let tracked = self.ask(&[
            "rev-parse",
            "--abbrev-ref",
            &format!("{branch}@{{upstream}}"),
        ]);
        let upstream = tracked.unwrap_or_else(|| format!("origin/{branch}"));
        let theirs = self.fork_point(&upstream).ok()?;
        let ours = self.fork_point(branch).ok()?;
        let is_later = ours != theirs
            && self
                .ask(&["merge-base", "--is-ancestor", &ours, &theirs])
                .is_some();
        is_later.then_some(upstream)
    }

    /// The commit at which `tip` left `base`.
    pub fn merge_base(&self, base: &str, tip: &str) -> Result<String> {
        self.last_shared(base, tip, None)
    }

    /// The commit at which the working tree left `base`. An unfinished merge has brought its other side in.
    pub fn fork_point(&self, base: &str) -> Result<String> {
        self.last_shared(base, "HEAD", self.find_commit("MERGE_HEAD"))
    }

    fn last_shared(&self, base: &str, tip: &str, merged: Option<String>) -> Result<String> {
        let commits = [self.resolve(base)?, self.resolve(tip)?];
        let mut words = vec!["merge-base"];
        words.extend(commits.iter().chain(&merged).map(String::as_str));
        self.ask_once(&words).ok_or_else(|| {
            let remedy = match self.is_shallow() {
                true => SHALLOW_REMEDY,
                false => "Name a base that this branch started from.",
            };
            let cause = format!("`{base}` and `{tip}` have no commit in common");
            Error::new(ErrorKind::Repository, cause, remedy)
        })
    }

    /// What is staged. During a merge, only what the author made of git's own result.
    pub fn staged_work(&self) -> Result<ChangeSet> {
        let mut change = self.changes(self.head_snapshot(), Snapshot::Index)?;
        let Some(other_side) = self.find_commit("MERGE_HEAD") else {
            return Ok(change);
        };
        let automatic = self.ask(&["rev-parse", "--verify", "--quiet", "AUTO_MERGE"]);
        let beyond = self.changes(
            Snapshot::Commit(automatic.unwrap_or(other_side)),
            Snapshot::Index,
        )?;
        let own = |file: FileChange| match has_conflict_markers(&file) {
            true => Some(file),
            false => beyond.file(&file.path).cloned(),
        };
        change.files = change.files.into_iter().filter_map(own).collect();
        Ok(change)
    }
}

/// Git's own result has them too, and staging them is still the author's doing.
fn has_conflict_markers(file: &FileChange) -> bool {
    let text = file.new_text();
    text.is_some_and(|it| it.content.lines().any(|line| line.starts_with("<<<<<<< ")))
}
