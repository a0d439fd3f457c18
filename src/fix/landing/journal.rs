//! Says what a landing is about to do, so that the next run can finish or take back one that was killed.

use std::fs;
use std::io::ErrorKind as IoKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Landing, commit};
use crate::digest;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::events::Events;
use crate::git::Repo;
use crate::store::{Landed, Runs, StoredRun, write_whole};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Journal {
    format: u32,
    run_id: String,
    /// The patch, always from the tree without it to the tree with it.
    landed: Landed,
    intent: Intent,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Intent {
    Apply,
    Undo,
    /// Apply it, and commit it on top of `parent`.
    Commit {
        parent: String,
    },
}

/// Worktrees share the state folder, and each has a journal of its own.
pub(super) fn path(repo: &Repo, state_dir: &Path) -> PathBuf {
    let tree = digest::short(repo.root.as_os_str().as_encoded_bytes());
    state_dir.join(format!("landing-{tree}.json"))
}

impl Landing<'_> {
    pub(super) fn begin_journal(&self, run: &StoredRun, intent: Intent) -> Result<()> {
        let Some(landed) = run.landed.clone() else {
            return Ok(());
        };
        let journal = Journal {
            format: FORMAT,
            run_id: run.report.run_id.clone(),
            landed,
            intent,
        };
        let record = serde_json::to_vec(&journal).expect("plain data");
        write_whole(&path(self.repo, self.state_dir), &record)
    }

    pub(super) fn end_journal(&self) -> Result<()> {
        let path = path(self.repo, self.state_dir);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == IoKind::NotFound => Ok(()),
            removed => removed.when(|| format!("remove {}", path.display())),
        }
    }

    pub(super) fn recover(&self, events: &Events) -> Result<()> {
        let path = path(self.repo, self.state_dir);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == IoKind::NotFound => return Ok(()),
            read => read.when(|| format!("read {}", path.display()))?,
        };
        let fields: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if fields["format"].as_u64() > Some(FORMAT.into()) {
            return Err(Error::new(
                ErrorKind::Config,
                "a newer regreen was cut short while it wrote a patch",
                "Run that version again, or upgrade this one.",
            ));
        }
        let outcome = match serde_json::from_value(fields).ok() {
            Some(journal) => self.replay(journal),
            None => Err(Error::input("its journal cannot be read", "")),
        };
        let news = match outcome {
            Ok(news) => news.to_owned(),
            // Trying again would not help, and would stop every later run.
            Err(error) if matches!(error.kind(), ErrorKind::Repository | ErrorKind::Input) => {
                format!("{}. Check the files with `git status`", error.cause())
            }
            Err(error) => return Err(error),
        };
        events.warn(format!(
            "an earlier run was cut short while it wrote a patch: {news}"
        ));
        self.end_journal()
    }

    fn replay(&self, journal: Journal) -> Result<&'static str> {
        let runs = Runs::new(self.state_dir);
        let files = runs
            .restore(&journal.run_id, &journal.landed.files)
            .map_err(|damage| Error::input(damage.cause(), ""))?;
        let (is_applied, news) = match &journal.intent {
            Intent::Apply => (true, "the patch is now applied whole"),
            Intent::Undo => (false, "the patch is now undone whole"),
            Intent::Commit { parent } => match commit::finish(self.repo, parent)? {
                commit::Found::NotMade => (false, "it made no commit, so the patch is taken back"),
                commit::Found::Made => {
                    (true, "its commit stands, and the index now agrees with it")
                }
                commit::Found::Passed => {
                    return Ok("the branch has moved on since, so all is left as it is");
                }
            },
        };
        let edits = files.iter().map(|file| match is_applied {
            true => (file, &file.old, &file.new),
            false => (file, &file.new, &file.old),
        });
        self.write(&self.carried(edits, "")?)?;
        // The kill may have come before the run was first stored.
        let mut run = runs.find(&journal.run_id).unwrap_or_default();
        run.report.run_id = journal.run_id;
        run.root = self.repo.root.to_string_lossy().into_owned();
        run.landed = is_applied.then_some(journal.landed);
        self.save(&run, is_applied).map(|()| news)
    }
}
