//! Commits a landed fix alone, with the repository's hooks, whatever else is edited or staged.

use std::ffi::OsString;
use std::path::Path;

use super::{Landing, RepairCase};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Blob, ChangeSet, FileChange, Overlay, Repo, Snapshot, carry, path};
use crate::process;
use crate::store::{Landed, Runs, StoredRun};
use crate::text::clip;

const SUBJECT: &str = "Fix failing tests";

pub(super) fn require_possible(repo: &Repo) -> Result<()> {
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

/// On any failure the branch and the tree are put back, and the patch stays there for `regreen apply`.
pub(super) fn commit_or_take_back(
    case: &RepairCase,
    landing: &Landing<'_>,
    run: &mut StoredRun,
    change: &ChangeSet,
) -> Result<()> {
    let repo = case.repo;
    case.events.stage("Committing");
    let parent = repo.resolve("HEAD")?;
    let files: Vec<FileChange> = change
        .files
        .iter()
        .flat_map(FileChange::without_rename)
        .collect();
    match commit(case, landing.state_dir, run, &files, &parent) {
        Ok(id) => {
            run.report.commit = Some(id);
            Ok(())
        }
        Err(error) => {
            // The user may have committed or saved while the hooks ran.
            let is_ours = |head: &String| {
                let about = repo
                    .ask(&["log", "-1", "--format=%P %B", head])
                    .unwrap_or_default();
                about.starts_with(&format!("{parent} ")) && about.contains(SUBJECT)
            };
            if let Some(made) = repo.head().filter(is_ours) {
                repo.git(&[
                    "update-ref",
                    "-m",
                    "regreen: take back a commit",
                    "HEAD",
                    &parent,
                    &made,
                ])?;
            }
            let before: Overlay = files
                .iter()
                .map(|file| (file.path.clone(), file.old.clone()))
                .collect();
            let undone = repo.changes(Snapshot::Patched(before.clone()), Snapshot::WorkTree)?;
            let mut kept = String::new();
            if !undone
                .files
                .iter()
                .map(|file| &file.new)
                .eq(files.iter().map(|file| &file.new))
            {
                kept = format!(
                    " With `--alternative {}` it brings the files back as they last were.",
                    run.patches.len()
                );
                run.patches
                    .push(Runs::new(landing.state_dir).keep(&run.report.run_id, &undone)?);
            }
            landing.write(&before)?;
            (run.landed, run.report.applied) = (None, false);
            let remedy = format!(
                "{} `regreen apply` applies the fix without committing it.{kept}",
                error.remedy()
            );
            Err(Error::new(error.kind(), error.cause(), remedy))
        }
    }
}

fn commit(
    case: &RepairCase,
    state_dir: &Path,
    run: &mut StoredRun,
    files: &[FileChange],
    parent: &str,
) -> Result<String> {
    let repo = case.repo;
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let scratch = tempfile::tempdir_in(state_dir).when(|| "make a temporary index")?;
    let index = scratch.path().join("index");
    let message = message(case, files);
    let mut files = files.to_vec();
    let mut retries = 1;
    loop {
        git_with_index(repo, Some(&index), &["read-tree", parent], b"")?;
        let staged = made_in(repo, &Snapshot::Commit(parent.into()), &files)?;
        stage(repo, Some(&index), &staged)?;
        let committed = git_with_index(
            repo,
            Some(&index),
            &["commit", "--quiet", "--file=-"],
            message.as_bytes(),
        );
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

/// The files of a commit or the index, with the fix and nothing else made in them.
fn made_in(repo: &Repo, snapshot: &Snapshot, files: &[FileChange]) -> Result<Overlay> {
    let mut overlay = Overlay::new();
    for file in files {
        if repo.is_in_submodule(&file.path)? {
            let cause = format!("the fix edits {}, which is in a submodule", file.path);
            return Err(Error::new(
                ErrorKind::Repository,
                cause,
                "Commit it in the submodule yourself.",
            ));
        }
        let as_stored = |blob: &Option<Blob>| {
            blob.as_ref()
                .map(|blob| cleaned(repo, &file.path, blob))
                .transpose()
        };
        let made = match (
            as_stored(&file.old)?,
            as_stored(&file.new)?,
            repo.read(snapshot, &file.path)?,
        ) {
            (Some(old), Some(new), Some(there)) => carry(&old.bytes, &new.bytes, &there.bytes)
                .map(|bytes| Some(Blob::new(bytes, there.mode))),
            (old, new, there) => (old == there).then_some(new),
        };
        let made = made.ok_or_else(|| {
            let cause = format!(
                "the fix edits lines of {} that are not committed, so it cannot be committed alone",
                file.path
            );
            Error::new(
                ErrorKind::Repository,
                cause,
                "Commit your own changes first.",
            )
        })?;
        overlay.insert(file.path.clone(), made);
    }
    Ok(overlay)
}

/// The blob as git would store it, after line-ending conversion and filters.
fn cleaned(repo: &Repo, file: &str, blob: &Blob) -> Result<Blob> {
    let args: [OsString; 5] = [
        "hash-object".into(),
        "-w".into(),
        "--stdin".into(),
        "--path".into(),
        path::to_os(file).into(),
    ];
    let id = repo.git_with_input(&args, &blob.bytes)?;
    Ok(Blob::new(
        repo.git(&["cat-file", "blob", String::from_utf8_lossy(&id).trim()])?,
        blob.mode,
    ))
}

fn stage(repo: &Repo, index: Option<&Path>, overlay: &Overlay) -> Result<()> {
    let mut entries = Vec::new();
    for (file, blob) in overlay {
        let id = repo.git_with_input(
            &["hash-object", "-w", "--stdin", "--no-filters"],
            blob.as_ref().map_or(&[], |blob| &blob.bytes),
        )?;
        // Mode 0 removes the entry.
        let mode = blob.as_ref().map_or("0", |blob| blob.mode.octal());
        entries.extend(
            [
                mode.as_bytes(),
                b" ",
                id.trim_ascii(),
                b"\t",
                &path::to_bytes(file),
                b"\0",
            ]
            .concat(),
        );
    }
    git_with_index(
        repo,
        index,
        &["update-index", "-z", "--index-info"],
        &entries,
    )
}

fn git_with_index(repo: &Repo, index: Option<&Path>, args: &[&str], input: &[u8]) -> Result<()> {
    let mut command = repo.command();
    // Hooks are the user's own, and expect git as the user has it.
    command
        .args(args)
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
        .env_remove("GIT_LITERAL_PATHSPECS");
    let done = process::capture(&mut command, input).when(|| "run git")?;
    if done.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    Err(Error::new(
        ErrorKind::Repository,
        format!("`git {}` failed: {}", args[0], clip(said.trim(), 2000)),
        "Mend what it reports.",
    ))
}

fn message(case: &RepairCase, files: &[FileChange]) -> String {
    let subject = match files {
        [file] => format!("{SUBJECT} in {}", path::file_name(&file.path)),
        _ => SUBJECT.into(),
    };
    let tests: String = case
        .baseline
        .targets
        .iter()
        .take(20)
        .map(|id| format!("- {}\n", clip(id, 200).replace('\n', " ")))
        .collect();
    case.masker
        .mask(&format!(
            "{subject}\n\nThese tests pass now, and none that passed has broken:\n\n{tests}"
        ))
        .into_owned()
}
