//! The test files that a change can reach through imports. When in doubt, all of them.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::git::{ChangeSet, path};
use crate::job::Job;
use crate::lang::{Language, Role, configures_runner, matches_any, role_of};

const PROSE: &[&str] = &[
    "*.md",
    "license",
    "license-*",
    "license.txt",
    "licence",
    "notice",
    "authors",
    "changelog",
    "changelog.rst",
    ".gitignore",
];
/// Past this many modules, narrowing saves little.
const MAX_NAMES: usize = 500;

#[derive(Debug, PartialEq)]
pub(super) enum AffectedTests {
    Nothing,
    /// The changed files, and every file that names one of them, directly or through others.
    Files(Vec<String>),
    Everything,
}

pub(super) fn tests(job: &Job, change: &ChangeSet) -> Result<AffectedTests> {
    let is_prose = |file: &str| {
        role_of(file) == Role::Source
            && Language::of(file).is_none()
            && matches_any(PROSE, &path::file_name(file).to_lowercase())
    };
    let paths = change.files.iter().flat_map(|file| [&*file.path, file.old_path()]);
    let changed: BTreeSet<&str> = paths.filter(|file| !is_prose(file)).collect();
    if changed.is_empty() {
        return Ok(AffectedTests::Nothing);
    }
    // `git grep` does not enter submodules.
    for file in &changed {
        if !is_imported_by_name(file) || job.repo.is_in_submodule(file)? {
            return Ok(AffectedTests::Everything);
        }
    }
    let mut reached: BTreeSet<String> = changed.iter().map(|file| file.to_string()).collect();
    let mut searched = BTreeSet::new();
    loop {
        let names: BTreeSet<String> = reached.iter().map(|file| module_name(file).into()).collect();
        if names.len() > MAX_NAMES || reached.iter().any(|file| configures_runner(file)) {
            return Ok(AffectedTests::Everything);
        }
        let new: Vec<&String> = names.difference(&searched).collect();
        if new.is_empty() {
            break;
        }
        let mut search = vec!["grep", "--untracked", "-I", "-l", "-z", "-w", "-F"];
        search.extend(new.iter().flat_map(|name| ["-e", name]));
        let found = job.repo.try_git(&search, b"")?;
        if found.status.code().is_none_or(|code| code > 1) {
            return Ok(AffectedTests::Everything);
        }
        let users = found.stdout.split(|&byte| byte == 0).map(path::from_bytes);
        reached.extend(users.filter(|file| is_imported_by_name(file)));
        searched = names;
    }
    // Code that no test imports may still be run as a program, or loaded as a plug-in.
    let is_tested = reached.iter().any(|file| role_of(file) == Role::Test);
    Ok(if is_tested {
        AffectedTests::Files(reached.into_iter().collect())
    } else {
        AffectedTests::Everything
    })
}

fn is_imported_by_name(file: &str) -> bool {
    Language::of(file).is_some_and(|language| language == Language::Python || language.is_script())
}

fn module_name(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    if ["__init__", "__main__", "index"].contains(&stem) { path::file_name(path::parent(file)) } else { stem }
}
