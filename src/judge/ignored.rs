//! Finds the code that a change has just told git to ignore.

use crate::error::{Error, Result};
use crate::git::{ChangeSet, FileChange, Repo, Snapshot, path};
use crate::lang::{Language, configures_runner};

/// Code that a change hides with its own `.gitignore` lines still runs, so it is part of the change.
pub(crate) fn add_newly_ignored(repo: &Repo, change: &mut ChangeSet) -> Result<()> {
    let is_list = |path: &str| path::file_name(path) == ".gitignore";
    if !matches!(change.new, Snapshot::WorkTree)
        || !change.files.iter().any(|file| is_list(&file.path))
    {
        return Ok(());
    }
    let records = |bytes: &[u8]| {
        bytes
            .split(|&byte| byte == 0)
            .map(path::from_bytes)
            .collect::<Vec<_>>()
    };
    let mut ignored = records(&repo.git(&[
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ])?);
    ignored.retain(|file| Language::of(file).is_some() || configures_runner(file));
    let mut command = repo.command();
    command.env_remove("GIT_LITERAL_PATHSPECS").args([
        "check-ignore",
        "-z",
        "--verbose",
        "--stdin",
    ]);
    let reasons = crate::process::capture(&mut command, &path::to_bytes(&ignored.join("\0")))
        .map_err(|error| Error::io("ask git which files are ignored", &error))?;
    for reason in records(&reasons.stdout).chunks_exact(4) {
        let (list, line, file) = (&reason[0], reason[1].parse().unwrap_or(0), &reason[3]);
        if change.file(list).is_some_and(|list| list.adds_line(line)) && change.file(file).is_none()
        {
            let at = change.files.partition_point(|it| it.path < *file);
            change.files.insert(
                at,
                FileChange::new(file.clone(), None, repo.read(&change.new, file)?),
            );
        }
    }
    Ok(())
}
