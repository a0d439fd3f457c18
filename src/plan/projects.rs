//! Finds the folders of the projects that a job is about.

use super::tree::Tree;
use crate::git::path;
use crate::lang::spec::files::FILES;
use crate::lang::{Role, role_of};

/// Projects in these are samples and borrowed code, whose tests are not the repository's.
const NOT_OURS: [&str; 20] = [
    "node_modules",
    "vendor",
    "third_party",
    "third-party",
    "testdata",
    "fixtures",
    "fixture",
    "example",
    "examples",
    "samples",
    "template",
    "templates",
    "docs",
    "doc",
    "website",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "fuzz",
];

/// The folder that the job started in if it holds a project, else the project that it lies in.
pub(super) fn top<'a>(tree: &Tree, started_in: &'a str) -> &'a str {
    if holds_manifest(tree, started_in) {
        return started_in;
    }
    let is_project = |folder: &&str| FILES.manifests.iter().any(|name| tree.has(folder, name));
    path::ancestors(started_in)
        .find(is_project)
        .unwrap_or(started_in)
}

pub(super) fn holds_manifest(tree: &Tree, folder: &str) -> bool {
    tree.files_under(folder)
        .any(|file| FILES.manifests.contains(&path::file_name(file)))
}

/// The folders at and below the [`top`] that have this manifest, each before those below it.
pub(super) fn with_manifest<'a>(tree: &'a Tree, started_in: &str, manifest: &str) -> Vec<&'a str> {
    let top = top(tree, started_in);
    let manifests = tree
        .files_under(top)
        .filter(|file| path::file_name(file) == manifest);
    let mut folders: Vec<&str> = manifests
        .map(path::parent)
        .filter(|folder| is_ours(top, folder))
        .collect();
    folders.sort_unstable();
    folders
}

/// Whether a project in `folder` is part of the one at `top`, and not its sample or its test data.
pub(super) fn is_ours(top: &str, folder: &str) -> bool {
    let below = below(top, folder);
    !is_borrowed(below)
        && !below.split('/').any(|name| name.starts_with('_'))
        && !is_test_folder(below)
}

pub(super) fn is_borrowed(relative: &str) -> bool {
    relative
        .split('/')
        .any(|name| NOT_OURS.contains(&name) || name.starts_with('.'))
}

pub(super) fn is_test_folder(folder: &str) -> bool {
    role_of(&path::join(folder, "module.py")) == Role::Test
}

/// `path` as seen from `folder`, in which it lies.
pub(super) fn below<'a>(folder: &str, path: &'a str) -> &'a str {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .trim_start_matches('/')
}

/// A glob for `pattern` in `folder`, whose own name may hold a glob's characters.
pub(super) fn glob_in(folder: &str, pattern: &str) -> String {
    path::join(&globset::escape(folder), pattern)
}
