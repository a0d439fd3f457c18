//! Finds the JavaScript, Rust and Go projects that a job is about, from their manifests.

use crate::tools::javascript::Package;
use crate::git::{Snapshot, path};
use crate::job::Job;
use crate::lang::{Role, listed, role_of};

/// Projects in these are samples and borrowed code, whose tests are not the repository's.
const NOT_OURS: &str = "node_modules vendor third_party third-party testdata fixtures fixture example examples \
    samples template templates docs doc website bench benches benchmark benchmarks fuzz";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Cargo,
    Go,
    JavaScript,
}

/// In each language: the project that the job started in, and those below it that it does not include.
pub(super) fn find(job: &Job, files: &[String]) -> Vec<(Kind, String)> {
    let manifests = [(Kind::Cargo, "Cargo.toml"), (Kind::Go, "go.mod"), (Kind::JavaScript, "package.json")];
    let is_project = |folder: &str| {
        let names = manifests.iter().map(|(_, name)| *name).chain(["pyproject.toml", "setup.py"]);
        names.into_iter().any(|name| files.binary_search(&path::join(folder, name)).is_ok())
    };
    let holds_projects = |folder: &str| {
        files.iter().any(|file| path::is_under(file, folder) && is_project(path::parent(file)))
    };
    let start = match holds_projects(&job.project) {
        true => &job.project,
        false => path::ancestors(&job.project).find(|folder| is_project(folder)).unwrap_or(&job.project),
    };
    let mut found = Vec::new();
    for (kind, name) in manifests {
        let mut folders: Vec<&str> = files
            .iter()
            .filter(|file| path::file_name(file) == name)
            .map(|file| path::parent(file))
            .collect();
        folders.retain(|folder| path::is_under(folder, start) && is_ours(&folder[start.len()..]));
        folders.sort_by_key(|folder| folder.len());
        let mut including = Vec::new();
        for folder in folders {
            if including.iter().any(|outer: &&str| path::is_under(folder, outer)) {
                continue;
            }
            let (has_tests, includes_those_below) = inspect(job, files, kind, folder);
            found.extend(has_tests.then(|| (kind, folder.to_owned())));
            including.extend(includes_those_below.then_some(folder));
        }
    }
    found
}

fn is_ours(below: &str) -> bool {
    let is_foreign = |part: &str| listed(NOT_OURS, part) || part.starts_with(['.', '_']);
    let below = below.trim_start_matches('/');
    !below.split('/').any(is_foreign) && role_of(&path::join(below, "module.js")) != Role::Test
}

/// Whether the project may have tests, and whether running them runs those of the projects below it.
fn inspect(job: &Job, files: &[String], kind: Kind, folder: &str) -> (bool, bool) {
    match kind {
        Kind::Cargo => {
            let manifest =
                job.repo.read(&Snapshot::WorkTree, &path::join(folder, "Cargo.toml")).ok().flatten();
            let text = manifest.and_then(|blob| blob.text());
            (text.is_some(), text.is_some_and(|text| text.content.contains("[workspace")))
        }
        Kind::Go => {
            (files.iter().any(|file| file.ends_with("_test.go") && path::is_under(file, folder)), false)
        }
        // A manifest that cannot be read is reported when its runner is set up.
        Kind::JavaScript => Package::read(job, folder)
            .map_or((true, false), |package| (package.runs_a_framework(None), package.covers_those_below())),
    }
}
