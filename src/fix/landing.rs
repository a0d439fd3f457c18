//! The only code that writes a patch to the user's working tree: landing a fix, `apply` and `undo`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::events;
use crate::git::{Blob, ChangeSet, FileChange, Mode, Overlay, Repo, Snapshot, carry, path};
use crate::lang::{Language, Role, role_of};
use crate::secrets::Masker;
use crate::store::{Landed, Runs, StoredRun};

/// Notices edits that the user makes while a run is under way, which the sandbox would show half of.
pub(super) struct Watch {
    head: Snapshot,
    at_start: Overlay,
}

impl Watch {
    pub fn start(repo: &Repo) -> Result<Self> {
        let head = repo.head_snapshot();
        Ok(Self {
            at_start: uncommitted_code(repo, &head)?,
            head,
        })
    }

    /// A file of code or tests that is not as it was, unless another run has landed this very patch in it.
    pub fn first_edit(&self, repo: &Repo, patch: &ChangeSet) -> Result<Option<String>> {
        let now = uncommitted_code(repo, &self.head)?;
        let is_ours = |path: &String| {
            patch
                .file(path)
                .is_some_and(|file| now.get(path) == Some(&file.new))
        };
        let mut paths = now.keys().chain(self.at_start.keys());
        Ok(paths
            .find(|path| now.get(*path) != self.at_start.get(*path) && !is_ours(path))
            .cloned())
    }
}

fn uncommitted_code(repo: &Repo, head: &Snapshot) -> Result<Overlay> {
    let matters = |file: &String| {
        Language::of(file).is_some() || matches!(role_of(file), Role::Test | Role::Dependencies)
    };
    let paths: Vec<String> = repo
        .paths_that_may_differ(head, &Snapshot::WorkTree)?
        .into_iter()
        .filter(matters)
        .collect();
    let blobs = repo.read_all(&Snapshot::WorkTree, &paths)?;
    Ok(paths.into_iter().zip(blobs).collect())
}

/// The right to write the working tree. While it is held, other runs wait for their turn.
pub(crate) struct Landing<'a> {
    repo: &'a Repo,
    pub(super) state_dir: &'a Path,
    masker: &'a Masker,
    _lock: File,
}

impl<'a> Landing<'a> {
    pub fn lock(repo: &'a Repo, state_dir: &'a Path, masker: &'a Masker) -> Result<Self> {
        let path = state_dir.join("landing.lock");
        let take = || {
            fs::create_dir_all(state_dir)?;
            let file = File::create(&path)?;
            file.lock().map(|()| file)
        };
        Ok(Self {
            repo,
            state_dir,
            masker,
            _lock: take().when(|| format!("lock {}", path.display()))?,
        })
    }

    /// Writes a judged change, if its files are still as the judge saw them.
    pub(super) fn land(&self, run: &mut StoredRun, change: &ChangeSet) -> Result<()> {
        self.write_and_remember(run, self.still_to_write(change)?)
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
        run.root = self.repo.root.to_string_lossy().into_owned();
        self.write_and_remember(&mut run, overlay)?;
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

    pub(super) fn take_back(&self, run: &mut StoredRun) -> Result<ChangeSet> {
        let runs = Runs::new(self.state_dir);
        let files = runs.restore(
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
        self.write(&overlay)?;
        (run.landed, run.report.applied) = (None, false);
        runs.save(run)?;
        Ok(change)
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

    /// The record comes first, so that `undo` can finish whatever a kill leaves half done.
    fn write_and_remember(&self, run: &mut StoredRun, overlay: Overlay) -> Result<()> {
        if !overlay.is_empty() {
            let runs = Runs::new(self.state_dir);
            let change = self
                .repo
                .changes(Snapshot::WorkTree, Snapshot::Patched(overlay.clone()))?;
            let earlier = run.landed.replace(Landed {
                time: events::now(),
                files: runs.keep(&run.report.run_id, &change)?,
            });
            let masked = |run: &StoredRun, applied: bool| {
                let report = crate::report::FixReport {
                    applied,
                    ..self.masker.mask_report(run.report.clone())
                };
                StoredRun {
                    report,
                    ..run.clone()
                }
            };
            if let Err(error) = runs
                .save(&masked(run, true))
                .and_then(|()| self.write(&overlay))
            {
                run.landed = earlier;
                let _ = runs.save(&masked(run, run.report.applied));
                return Err(error);
            }
        }
        run.report.applied = true;
        Ok(())
    }

    /// Every new file is written whole before the first is moved into place, so a full disk changes nothing.
    pub(super) fn write(&self, overlay: &Overlay) -> Result<()> {
        let mut staged = BTreeMap::new();
        for (file, blob) in overlay {
            let target = self.repo.absolute(file);
            let mut folders =
                path::ancestors(path::parent(file)).map(|folder| self.repo.absolute(folder));
            if path::normalize(file).as_ref() != Some(file)
                || folders.any(|folder| folder.is_symlink())
            {
                return Err(Error::input(
                    format!("{file} is not a plain path inside the repository"),
                    "Apply this patch by hand.",
                ));
            }
            let ready = blob
                .as_ref()
                .map(|blob| self.stage(&target, blob))
                .transpose();
            staged.insert(target, ready.when(|| format!("write {file}"))?);
        }
        for (target, ready) in staged {
            let moved = match ready {
                Some(ready) => ready.persist(&target).map_err(|failure| failure.error),
                None => fs::remove_file(&target),
            };
            moved.when(|| format!("replace {}", target.display()))?;
        }
        Ok(())
    }

    fn stage(&self, target: &Path, blob: &Blob) -> io::Result<tempfile::TempPath> {
        let folder = target.parent().unwrap_or(target);
        fs::create_dir_all(folder)?;
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
        // A kill then leaves no stray file in the tree.
        let on_one_disk = self
            .state_dir
            .metadata()
            .is_ok_and(|state| folder.metadata().is_ok_and(|own| own.dev() == state.dev()));
        let place = if on_one_disk && self.state_dir.starts_with(&self.repo.root) {
            self.state_dir
        } else {
            folder
        };
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(".regreen-")
            .permissions(fs::Permissions::from_mode(
                if blob.mode == Mode::Executable {
                    0o777
                } else {
                    0o666
                },
            ));
        if blob.mode == Mode::Symlink {
            let destination = path::to_os(&path::from_bytes(&blob.bytes));
            return Ok(builder
                .make_in(place, |link| std::os::unix::fs::symlink(&destination, link))?
                .into_temp_path());
        }
        let mut file = builder.tempfile_in(place)?;
        file.write_all(&blob.bytes)?;
        if let Some(old) = target.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            let was_executable = old.mode() & 0o100 != 0;
            if was_executable == (blob.mode == Mode::Executable) {
                file.as_file().set_permissions(old.permissions())?;
            }
            // Only root may give a file away, and only root needs to.
            let _ = std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        // Python takes its bytecode for fresh if the source has the same size and was written in the same second.
        if let Ok(before) = target.metadata().and_then(|old| old.modified())
            && before.elapsed().is_ok_and(|age| age.as_secs() == 0)
        {
            file.as_file()
                .set_modified(before + std::time::Duration::from_secs(1))?;
        }
        file.as_file().sync_all()?;
        Ok(file.into_temp_path())
    }
}

fn moved(path: &str, remedy: &str) -> Error {
    Error::new(
        ErrorKind::Repository,
        format!("the patch's lines in {path} have changed since, so nothing was written"),
        remedy,
    )
}
