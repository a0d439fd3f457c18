//! Commits a landed fix alone, with the repository's hooks, whatever else is edited or staged.

use std::path::Path;

use super::index::{carried, git_with_index, made_in, require_success, stage, users_git};
use super::{Intent, Landing};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::fix::RepairCase;
use crate::git::{Blob, ChangeSet, FileChange, Overlay, Repo, Snapshot, path};
use crate::store::{Landed, Runs, StoredRun};
use crate::text::clip;

const SUBJECT: &str = "Fix failing tests";
/// It also tells regreen's commit from one of the user's.
const BODY: &str = "These tests pass now, and none that passed has broken:";

pub(in crate::fix) fn require_possible(repo: &Repo) -> Result<()> {
    let refuse = |cause: &str, remedy: &str| {
        Err(Error::new(
            ErrorKind::Repository,
            format!("the fix cannot be committed: {cause}"),
            remedy,
        ))
    };
    if repo.head().is_none() {
        refuse(
            "the repository has no commit yet",
            "Make a first commit, or leave out --commit.",
        )
    } else if ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"]
        .iter()
        .any(|name| repo.find_commit(name).is_some())
    {
        refuse(
            "a merge, cherry-pick or revert is under way",
            "Finish it, or leave out --commit.",
        )
    } else if repo.ask(&["var", "GIT_COMMITTER_IDENT"]).is_none() {
        refuse(
            "git does not know who you are",
            "Set user.name and user.email with `git config`.",
        )
    } else {
        Ok(())
    }
}

impl Landing<'_> {
    /// On any failure the branch and the tree are put back, and the patch stays there for `regreen apply`.
    pub(in crate::fix) fn land_and_commit(
        &self,
        case: &RepairCase,
        run: &mut StoredRun,
        change: &ChangeSet,
    ) -> Result<()> {
        let parent = self.repo.resolve("HEAD")?;
        let files = Vec::from_iter(change.files.iter().flat_map(FileChange::without_rename));
        let overlay = self.still_to_write(change)?;
        let uncommitted = self
            .repo
            .paths_that_may_differ(&self.repo.head_snapshot(), &Snapshot::WorkTree)?;
        if overlay.is_empty() && files.iter().all(|it| !uncommitted.contains(&it.path)) {
            case.events.note("Another run has committed this fix");
            (run.report.applied, run.report.commit) = (true, Some(parent));
            return Ok(());
        }
        // Of a fix that another run has applied, nothing is this one's to take back.
        let written = Vec::from_iter(
            files
                .iter()
                .filter(|it| overlay.contains_key(&it.path))
                .cloned(),
        );
        self.write_and_remember(
            run,
            overlay,
            Intent::Commit {
                parent: parent.clone(),
            },
        )?;
        case.events.stage("Committing");
        match commit(case, self, run, &files, &parent) {
            Ok(id) => {
                run.report.commit = Some(id);
                self.end_journal()
            }
            Err(error) => {
                let kept = self.take_the_commit_back(run, &written, &parent)?;
                self.end_journal()?;
                case.cancel.check()?;
                let remedy = format!(
                    "{} `regreen apply` applies the fix without committing it.{kept}",
                    error.remedy()
                );
                Err(Error::new(error.kind(), error.cause(), remedy))
            }
        }
    }

    /// Returns a sentence on how to get back what the user or a hook saved in those files meanwhile.
    fn take_the_commit_back(
        &self,
        run: &mut StoredRun,
        files: &[FileChange],
        parent: &str,
    ) -> Result<String> {
        if let Some(made) = own_commit(self.repo, parent) {
            let note = "regreen: take back a commit";
            self.repo
                .git(&["update-ref", "-m", note, "HEAD", parent, &made])?;
        }
        let before: Overlay = files
            .iter()
            .map(|it| (it.path.clone(), it.old.clone()))
            .collect();
        let undone = self
            .repo
            .changes(Snapshot::Patched(before.clone()), Snapshot::WorkTree)?;
        let mut kept = String::new();
        if !undone
            .files
            .iter()
            .map(|it| &it.new)
            .eq(files.iter().map(|it| &it.new))
        {
            kept = format!(
                " With `--alternative {}` it brings the files back as they last were.",
                run.patches.len()
            );
            run.patches
                .push(Runs::new(self.state_dir).keep(&run.report.run_id, &undone)?);
        }
        self.write(&before)?;
        (run.landed, run.report.applied) = (None, false);
        Ok(kept)
    }
}

/// `HEAD`, unless the user has committed while the hooks ran.
fn own_commit(repo: &Repo, parent: &str) -> Option<String> {
    let head = repo.head()?;
    let about = repo.ask(&["log", "-1", "--format=%P %B", &head])?;
    (about.starts_with(&format!("{parent} ")) && about.contains(BODY)).then_some(head)
}

/// What became of the commit of a run that was killed.
pub(super) enum Found {
    NotMade,
    Made,
    /// The user has moved the branch since.
    Passed,
}

/// The commit is made from an index of its own, so the real one may still lack the fix.
pub(super) fn finish(repo: &Repo, parent: &str) -> Result<Found> {
    if repo.head().as_deref() == Some(parent) {
        return Ok(Found::NotMade);
    }
    let Some(made) = own_commit(repo, parent) else {
        return Ok(Found::Passed);
    };
    let change = repo.changes(Snapshot::Commit(parent.into()), Snapshot::Commit(made))?;
    let mut missing = Overlay::new();
    for file in change.files.iter().flat_map(FileChange::without_rename) {
        let staged = repo.read(&Snapshot::Index, &file.path)?;
        missing.extend(carried(file.old, file.new, staged).map(|blob| (file.path, blob)));
    }
    stage(repo, None, &missing).map(|()| Found::Made)
}

fn commit(
    case: &RepairCase,
    landing: &Landing<'_>,
    run: &mut StoredRun,
    files: &[FileChange],
    parent: &str,
) -> Result<String> {
    let state_dir = landing.state_dir;
    let repo = case.repo;
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let scratch = tempfile::tempdir_in(state_dir).when(|| "make a temporary index")?;
    let index = scratch.path().join("index");
    let message_file = scratch.path().join("message");
    std::fs::write(&message_file, message(case, files)).when(|| "write the commit's message")?;
    let mut files = files.to_vec();
    let mut retries = 1;
    loop {
        git_with_index(repo, Some(&index), &["read-tree", parent], b"")?;
        let staged = made_in(repo, &Snapshot::Commit(parent.into()), &files)?;
        stage(repo, Some(&index), &staged)?;
        let committed = run_git_commit(landing, &index, &message_file);
        if committed.is_err() {
            case.cancel.check()?;
        }
        let on_disk = repo.read_all(&Snapshot::WorkTree, &paths)?;
        let rewritten = files
            .iter()
            .zip(&on_disk)
            .any(|(file, now)| file.new != *now);
        if rewritten {
            files.iter_mut().zip(on_disk).for_each(|(file, now)| {
                *file = FileChange::new(file.path.clone(), file.old.take(), now)
            });
            judge_again(case, state_dir, run, &files)?;
        }
        match committed {
            // A formatter's hook rewrites the file and fails, to be run again.
            Err(_) if rewritten && retries > 0 => retries -= 1,
            Err(error) => return Err(error),
            Ok(_) => break,
        }
    }
    let made = repo.resolve("HEAD")?;
    let in_commit = repo.changes(
        Snapshot::Commit(parent.into()),
        Snapshot::Commit(made.clone()),
    )?;
    let judged = made_in(repo, &Snapshot::Commit(parent.into()), &files)?;
    if let Some(other) = in_commit
        .files
        .iter()
        .find(|file| judged.get(&file.path) != Some(&file.new))
    {
        let cause = format!(
            "a hook put a change to {} in the commit that is not part of the judged fix",
            other.path
        );
        return Err(Error::new(
            ErrorKind::Repository,
            cause,
            "Commit the fix by hand.",
        ));
    }
    stage(repo, None, &made_in(repo, &Snapshot::Index, &files)?)?;
    Ok(made)
}

/// Judges what a hook made of the fix, against the files as they were before it.
fn judge_again(
    case: &RepairCase,
    state_dir: &Path,
    run: &mut StoredRun,
    files: &[FileChange],
) -> Result<()> {
    case.events
        .stage("A hook rewrote the fix; judging it again");
    let side = |blob: fn(&FileChange) -> &Option<Blob>| {
        Snapshot::Patched(
            files
                .iter()
                .map(|file| (file.path.clone(), blob(file).clone()))
                .collect(),
        )
    };
    let change = ChangeSet {
        old: side(|file| &file.old),
        new: side(|file| &file.new),
        files: files.to_vec(),
    };
    let judgement = case.judge.examine(change.clone())?;
    if judgement.accepted.is_none() {
        let why = judgement
            .verdict
            .violations
            .first()
            .map_or("", |violation| &violation.message)
            .trim_end_matches('.');
        return Err(Error::new(
            ErrorKind::Repository,
            format!("a hook rewrote the fix, and the judge rejects the result: {why}"),
            "Check the hook.",
        ));
    }
    let files = Runs::new(state_dir).keep(&run.report.run_id, &change)?;
    run.landed = Some(Landed {
        time: crate::events::now(),
        files,
    });
    run.report.patch = Some(change.to_patch());
    run.report.after.clone_from(&judgement.verdict.after);
    run.report.verdict = Some(judgement.verdict);
    Ok(())
}

/// Git outlives a regreen that is killed. With the lock as its input, it keeps the next run waiting until it ends.
fn run_git_commit(landing: &Landing<'_>, index: &Path, message: &Path) -> Result<()> {
    let mut command = users_git(landing.repo, Some(index));
    command.args(["commit", "--quiet", "--file"]).arg(message);
    let done = landing
        .lock
        .try_clone()
        .and_then(|lock| command.stdin(lock).output());
    require_success("commit", done.when(|| "run git")?)
}

fn message(case: &RepairCase, files: &[FileChange]) -> String {
    let plain = |name: &str| clip(name, 200).replace(char::is_control, " ");
    let subject = match files {
        [file] => format!("{SUBJECT} in {}", plain(path::file_name(&file.path))),
        _ => SUBJECT.into(),
    };
    let tests: String = case
        .baseline
        .targets
        .iter()
        .take(20)
        .map(|id| format!("- {}\n", plain(id)))
        .collect();
    case.masker
        .mask(&format!("{subject}\n\n{BODY}\n\n{tests}"))
        .into_owned()
}
