//! Landlock, Linux's confinement for unprivileged processes. Its rules can only allow.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access as _, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    RulesetStatus, Scope, path_beneath_rules,
};

use super::Access;
use crate::process::Confinement;

/// The first version that governs truncation. An older kernel enforces the part that it knows.
const VERSION: ABI = ABI::V3;

#[rustfmt::skip]
const DEVICES: &[&str] = &[
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx",
    "/dev/pts", "/dev/shm",
];

pub(super) fn works() -> bool {
    let attempt = std::thread::spawn(|| confine_thread(&Access::default()));
    attempt
        .join()
        .is_ok_and(|enforced| enforced.unwrap_or(false))
}

pub(super) fn confinement(access: Access) -> Confinement {
    Box::new(move || match confine_thread(&access) {
        Ok(true) => Ok(()),
        Ok(false) => Err(io::Error::other("the kernel did not enforce Landlock")),
        Err(error) => Err(io::Error::other(error)),
    })
}

/// Confines this thread and the processes that it starts. Returns whether the kernel did.
fn confine_thread(access: &Access) -> Result<bool, RulesetError> {
    let mut readable = Vec::new();
    all_but_hidden("/".as_ref(), &access.hidden, &mut readable);
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(VERSION)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::from_all(VERSION)))?
        .add_rules(path_beneath_rules(
            &access.writable,
            AccessFs::from_all(VERSION),
        ))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}

/// Covers everything under `place` but the hidden paths, by naming their siblings.
fn all_but_hidden(place: &Path, hidden: &[PathBuf], found: &mut Vec<PathBuf>) {
    if !hidden.iter().any(|path| path.starts_with(place)) {
        found.push(place.into());
    } else if !hidden.iter().any(|path| path == place) {
        // A rule on a link would open up whatever it leads to.
        let entries = fs::read_dir(place).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        {
            all_but_hidden(&entry.path(), hidden, found);
        }
    }
}
