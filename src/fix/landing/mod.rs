//! The only code that writes a patch to the user's working tree: landing a fix, `apply` and `undo`.

mod commit;
mod files;
mod index;
mod journal;
mod watch;

use std::fs::{self, File};
use std::path::Path;

pub(super) use self::commit::require_possible as require_a_commit_to_be_possible;
use self::journal::Intent;
pub(super) use self::watch::Watch;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::events::{self, Events};
use crate::git::{Blob, ChangeSet, FileChange, Overlay, Repo, Snapshot, carry};
use crate::secrets::Masker;
use crate::store::{Landed, Runs, StoredRun};

/// The right to write the working tree. While it is held, other runs wait for their turn.
pub(crate) struct Landing<'a> {
    repo: &'a Repo,
    state_dir: &'a Path,
    masker: &'a Masker,
    lock: File,
}

impl<'a> Landing<'a> {
    /// Also settles what a run that was killed left half done.
    pub fn lock(
        repo: &'a Repo,
        state_dir: &'a Path,
        masker: &'a Masker,
        events: &Events,
    ) -> Result<Self> {
        let path = state_dir.join("landing.lock");
        let take = || {
            fs::create_dir_all(state_dir)?;
            let file = File::create(&path)?;
            file.lock().map(|()| file)
        };
        let landing = Self {
            repo,
            state_dir,
            masker,
            lock: take().when(|| format!("lock {}", path.display()))?,
        };
        landing.recover(events).map(|()| landing)
    }

    /// Before a run reads the tree: waits for a landing that is under way, or settles one that was cut short.
    pub(super) fn settle(
        repo: &Repo,
        state_dir: &Path,
        masker: &Masker,
        events: &Events,
    ) -> Result<()> {
        match journal::path(repo, state_dir).exists() {
            true => Landing::lock(repo, state_dir, masker, events).map(drop),
            false => Ok(()),
        }
    }

    /// Writes a judged change, if its files are still as the judge saw them.
    pub(super) fn land(&self, run: &mut StoredRun, change: &ChangeSet) -> Result<()> {
        self.write_and_remember(run, self.still_to_write(change)?, Intent::Apply)?;
        self.end_journal()
    }

    fn still_to_write(&self, change: &ChangeSet) -> Result<Overlay> {
        let mut overlay = Overlay::new();
        for file in change.files.iter().flat_map(FileChange::without_rename) {
            match self.repo.read(&Snapshot::WorkTree, &file.path)? {
                now if now == file.new => {}
                now if now == file.old => drop(overlay.insert(file.path, file.new)),
                _ => return Err(moved(&file.path, "Run the command again.")),
            }
        }
        Ok(overlay)
    }

    /// Applies a stored patch on the user's word: 0 is the run's own, and from 1 its alternatives.
    pub fn apply(
        &self,
        run_id: Option<&str>,
        alternative: usize,
    ) -> Result<(StoredRun, ChangeSet)> {
        let runs = Runs::new(self.state_dir);
        let latest = || -> Result<StoredRun> {
            let found = runs
                .all()?
                .into_iter()
                .find(|run| Path::new(&run.root) == self.repo.root && !run.patches.is_empty());
            found.ok_or_else(|| {
                Error::input(
                    "no run here has a patch to apply",
                    "Run `regreen fix` first.",
                )
            })
        };
        let mut run = run_id.map_or_else(latest, |id| runs.find(id))?;
        let id = run.report.run_id.clone();
        let stored = run
            .patches
            .get(alternative)
            .filter(|files| !files.is_empty())
            .ok_or_else(|| match run.patches.len() {
                2.. if alternative == 0 => Error::input(
                    format!("run {id} has only an alternative, which takes your change back"),
                    "Apply it with --alternative 1, or update the tests.",
                ),
                0 => Error::input(format!("run {id} found no patch"), "Name another run."),
                found => Error::input(
                    format!("run {id} has no alternative {alternative}"),
                    format!("It has {}.", found - 1),
                ),
            })?;
        let remedy = "If one of this run's patches is applied, `regreen undo` it first; otherwise run `regreen fix` again.";
        let overlay = self.carried(
            runs.restore(&id, stored)?
                .iter()
                .map(|file| (file, &file.old, &file.new)),
            remedy,
        )?;
        let change = self
            .repo
            .changes(Snapshot::WorkTree, Snapshot::Patched(overlay.clone()))?;
        if !change.files.is_empty() && self.is_still_applied(&run) {
            return Err(Error::input(
                format!("another patch of run {id} is applied"),
                "Take it back with `regreen undo` first.",
            ));
        }
        run.root = self.repo.root.to_string_lossy().into_owned();
        self.write_and_remember(&mut run, overlay, Intent::Apply)?;
        self.end_journal()?;
        Ok((run, change))
    }

    /// Takes back the patch that was applied last in this working tree.
    pub fn undo(&self) -> Result<(StoredRun, ChangeSet)> {
        let here = Runs::new(self.state_dir)
            .all()?
            .into_iter()
            .filter(|run| Path::new(&run.root) == self.repo.root);
        let last = here
            .filter_map(|run| Some((run.landed.as_ref()?.time.clone(), run)))
            .max_by(|a, b| a.0.cmp(&b.0));
        let (_, mut run) = last.ok_or_else(|| {
            Error::input(
                "there is no applied fix to undo",
                "Only what `regreen fix` or `regreen apply` wrote can be undone.",
            )
        })?;
        let change = self.take_back(&mut run)?;
        Ok((run, change))
    }

    /// A run remembers one patch for `undo`.
    fn is_still_applied(&self, run: &StoredRun) -> bool {
        Path::new(&run.root) == self.repo.root
            && self
                .reversal(run)
                .is_ok_and(|(_, change)| !change.files.is_empty())
    }

    /// What takes the run's landed patch out of the files as they are now.
    fn reversal(&self, run: &StoredRun) -> Result<(Overlay, ChangeSet)> {
        let files = Runs::new(self.state_dir).restore(
            &run.report.run_id,
            run.landed.as_ref().map_or(&[], |landed| &landed.files),
        )?;
        let overlay = self.carried(
            files.iter().map(|file| (file, &file.new, &file.old)),
            "Take the fix back by hand.",
        )?;
        let change = self
            .repo
            .changes(Snapshot::WorkTree, Snapshot::Patched(overlay.clone()))?;
        Ok((overlay, change))
    }

    fn take_back(&self, run: &mut StoredRun) -> Result<ChangeSet> {
        let (overlay, change) = self.reversal(run)?;
        self.begin_journal(run, Intent::Undo)?;
        self.write_or_give_up(&overlay)?;
        (run.landed, run.report.applied) = (None, false);
        Runs::new(self.state_dir).save(run)?;
        self.end_journal().map(|()| change)
    }

    /// Each file's edit, made in the file as it is now.
    fn carried<'f>(
        &self,
        edits: impl Iterator<Item = (&'f FileChange, &'f Option<Blob>, &'f Option<Blob>)>,
        remedy: &str,
    ) -> Result<Overlay> {
        let mut overlay = Overlay::new();
        for (file, from, to) in edits {
            let edited = match (from, to, self.repo.read(&Snapshot::WorkTree, &file.path)?) {
                (_, _, now) if now == *to => continue,
                (_, _, now) if now == *from => to.clone(),
                (Some(from), Some(to), Some(now)) if now.is_regular() => {
                    let bytes = carry(&from.bytes, &to.bytes, &now.bytes)
                        .ok_or_else(|| moved(&file.path, remedy))?;
                    Some(Blob::new(bytes, now.mode))
                }
                _ => return Err(moved(&file.path, remedy)),
            };
            overlay.insert(file.path.clone(), edited);
        }
        Ok(overlay)
    }

    /// Leaves the journal open. It and the record come first, so that the next run knows what a kill cut short.
    fn write_and_remember(
        &self,
        run: &mut StoredRun,
        overlay: Overlay,
        intent: Intent,
    ) -> Result<()> {
        if !overlay.is_empty() {
            let patched = Snapshot::Patched(overlay.clone());
            let change = self.repo.changes(Snapshot::WorkTree, patched)?;
            let earlier = run.landed.replace(Landed {
                time: events::now(),
                files: Runs::new(self.state_dir).keep(&run.report.run_id, &change)?,
            });
            let written = self
                .begin_journal(run, intent)
                .and_then(|()| self.save(run, true))
                .inspect_err(|_| drop(self.end_journal()))
                .and_then(|()| self.write_or_give_up(&overlay));
            if written.is_err() && !journal::path(self.repo, self.state_dir).exists() {
                run.landed = earlier;
                let _ = self.save(run, run.report.applied);
            }
            written?;
        }
        run.report.applied = true;
        Ok(())
    }

    /// After a failure the files are put back. If that fails too, the journal stays open for the next run.
    fn write_or_give_up(&self, overlay: &Overlay) -> Result<()> {
        let paths = Vec::from_iter(overlay.keys());
        let before = self.repo.read_all(&Snapshot::WorkTree, &paths)?;
        self.write(overlay).inspect_err(|_| {
            let mut replaced: Overlay = paths.into_iter().cloned().zip(before).collect();
            replaced.retain(|path, old| {
                self.repo
                    .read(&Snapshot::WorkTree, path)
                    .is_ok_and(|now| now != *old)
            });
            let _ = self.write(&replaced).and_then(|()| self.end_journal());
        })
    }

    fn save(&self, run: &StoredRun, applied: bool) -> Result<()> {
        let report = crate::report::FixReport {
            applied,
            ..self.masker.mask_report(run.report.clone())
        };
        Runs::new(self.state_dir).save(&StoredRun {
            report,
            ..run.clone()
        })
    }
}

fn moved(path: &str, remedy: &str) -> Error {
    Error::new(
        ErrorKind::Repository,
        format!("the patch's lines in {path} have changed since, so nothing was written"),
        remedy,
    )
}
