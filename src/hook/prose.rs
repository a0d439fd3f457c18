//! Tells a change that only edits prose, for which the hook runs nothing.

use crate::git::{ChangeSet, path};
use crate::lang::{Language, Role, matches_any, role_of};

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
];

pub(super) fn is_all_of(change: &ChangeSet) -> bool {
    change
        .files
        .iter()
        .all(|file| is_prose(&file.path) && is_prose(file.old_path()))
}

fn is_prose(file: &str) -> bool {
    let name = path::file_name(file).to_lowercase();
    role_of(file) == Role::Source && Language::of(file).is_none() && matches_any(PROSE, &name)
}
