//! `--push`: a fix as one more commit on the pull request, or else as suggestions on it.

use super::commit::TRAILER;
use super::{Publisher, Target};
use crate::error::Result;
use crate::report::{FixReport, FixStatus};

impl Publisher {
    /// Returns the commit, if one was pushed.
    pub fn push_or_suggest(&self, target: &Target, report: &FixReport) -> Result<Option<String>> {
        if report.patch.is_none() {
            return Ok(None);
        }
        let patch = target.patch_in(report)?;
        let obstacle = match report.status {
            FixStatus::Fixed if self.pipeline.fork.is_some() => "the branch is in a fork",
            // Otherwise two tools that disagree would push for ever.
            FixStatus::Fixed if self.is_own_commit(&target.commit) => {
                "the last commit is regreen's"
            }
            FixStatus::Fixed => return self.push(target, report),
            FixStatus::Suggested | FixStatus::Outdated => "this patch is for a person to decide",
            _ => return Ok(None),
        };
        self.events.note(format!("Nothing is pushed: {obstacle}"));
        self.suggest(&target.commit, patch).map(|()| None)
    }

    fn push(&self, target: &Target, report: &FixReport) -> Result<Option<String>> {
        let forge = self.forge.as_deref().ok_or_else(|| self.no_token())?;
        // A branch with no request, such as the main one, is never pushed to.
        let number = self.number(forge)?;
        if self.remote_tip(&target.branch)?.as_ref() != Some(&target.commit) {
            self.events.warn(format!(
                "nothing is pushed: origin/{} has moved on since {:.10}",
                target.branch, target.commit
            ));
            return Ok(None);
        }
        let tree = self.fixed_tree(target, report)?;
        let commit = self.push_tree(&tree, target, &target.branch)?;
        self.events
            .note(format!("Pushed {commit:.10} to #{number}"));
        Ok(Some(commit))
    }

    fn is_own_commit(&self, commit: &str) -> bool {
        let message = self.repo.ask(&["log", "-1", "--format=%B", commit]);
        message.is_some_and(|it| it.lines().any(|line| line == TRAILER))
    }
}
