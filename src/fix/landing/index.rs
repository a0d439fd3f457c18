//! Stages a fix alone, in the user's index or in one of its own.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Blob, FileChange, Overlay, Repo, Snapshot, carry, path};
use crate::process;
use crate::text::clip;

/// The files of a commit or the index, with the fix and nothing else made in them.
pub(super) fn made_in(repo: &Repo, snapshot: &Snapshot, files: &[FileChange]) -> Result<Overlay> {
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
        let there = repo.read(snapshot, &file.path)?;
        let made = carried(as_stored(&file.old)?, as_stored(&file.new)?, there);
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

pub(super) fn stage(repo: &Repo, index: Option<&Path>, overlay: &Overlay) -> Result<()> {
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

/// `there` with the edit from `old` to `new`. `None` if it has other text in those lines.
pub(super) fn carried(
    old: Option<Blob>,
    new: Option<Blob>,
    there: Option<Blob>,
) -> Option<Option<Blob>> {
    match (old, new, there) {
        (_, new, there) if new == there => Some(there),
        (Some(old), Some(new), Some(there)) => carry(&old.bytes, &new.bytes, &there.bytes)
            .map(|bytes| Some(Blob::new(bytes, there.mode))),
        (old, new, there) => (old == there).then_some(new),
    }
}

pub(super) fn git_with_index(
    repo: &Repo,
    index: Option<&Path>,
    args: &[&str],
    input: &[u8],
) -> Result<()> {
    let done = process::capture(users_git(repo, index).args(args), input);
    require_success(args[0], done.when(|| "run git")?)
}

/// Hooks are the user's own, and expect git as the user has it.
pub(super) fn users_git(repo: &Repo, index: Option<&Path>) -> Command {
    let mut command = repo.command();
    command
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)))
        .env_remove("GIT_LITERAL_PATHSPECS");
    command
}

pub(super) fn require_success(subcommand: &str, done: Output) -> Result<()> {
    if done.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    Err(Error::new(
        ErrorKind::Repository,
        format!("`git {subcommand}` failed: {}", clip(said.trim(), 2000)),
        "Mend what it reports.",
    ))
}
