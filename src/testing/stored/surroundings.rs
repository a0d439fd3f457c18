//! What a run depends on that git does not hold: ignored files, and the machine's tools and packages.
//!
//! Sizes and times stand for content here, since there is far too much of it to read.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::digest;
use crate::git::path;
use crate::lang::matches_any;
use crate::testing::Host;

/// What tools and editors write as they work, and no test reads.
#[rustfmt::skip]
const BY_PRODUCTS: &[&str] = &[
    ".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
    ".coverage", ".coverage.*", "coverage.xml", "htmlcov", ".nyc_output", ".cache", ".vite", ".vite-temp",
    ".eslintcache", ".gradle", ".idea", ".vscode", ".claude", ".DS_Store", "*.log", "*.swp",
];

/// Where an installation keeps its packages, from its prefix. Installing one changes the folder's time.
const PACKAGE_FOLDERS: &[&[&str]] = &[
    &["lib", "python*", "*-packages"],
    &["local", "lib", "python*", "*-packages"],
    &[".local", "lib", "python*", "*-packages"],
    &["conda-meta"],
    &["toolchains", "*", "bin"],
    &[".rustup", "toolchains", "*", "bin"],
];

pub(super) struct Surroundings {
    pub digest: String,
    /// Of any file or folder in the checkout, ignored or not.
    pub last_change: SystemTime,
}

impl Surroundings {
    /// `tools` are the programs and installations that the steps use.
    pub fn survey(host: &Host, state_dir: &Path, tools: &BTreeSet<PathBuf>) -> Self {
        let (mut stamps, last_change) = ignored_files(host, state_dir);
        let searched = ["PATH", "PYTHONPATH", "NODE_PATH", "HOME", "RUSTUP_HOME"]
            .into_iter()
            .flat_map(|name| host.env.get(name))
            .flat_map(std::env::split_paths);
        let home = host.env.path("HOME");
        for place in searched.chain(tools.iter().cloned()) {
            let packages = PACKAGE_FOLDERS.iter().flat_map(|it| expand(&place, it));
            let is_restless = Some(&place) == home.as_ref()
                || place.is_relative()
                || place.starts_with(&host.root);
            for place in packages.chain((!is_restless).then(|| place.clone())) {
                stamps.extend(place.metadata().map(|meta| stamp(&place, &meta)));
            }
        }
        stamps.sort_unstable();
        Self {
            digest: digest::of(stamps),
            last_change,
        }
    }
}

fn ignored_files(host: &Host, state_dir: &Path) -> (Vec<String>, SystemTime) {
    let mut stamps = Vec::new();
    let mut last_change = host
        .root
        .metadata()
        .map_or(SystemTime::UNIX_EPOCH, |it| changed_at(&it));
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in entries(&host.absolute(&folder)) {
            let name = path::from_bytes(entry.file_name().as_encoded_bytes());
            let file = path::join(&folder, &name);
            let is_in_git = host.files.binary_search(&file).is_ok();
            let Ok(meta) = entry.metadata() else { continue };
            let is_a_build = || name == "target" && entry.path().join("CACHEDIR.TAG").exists();
            if !is_in_git
                && (matches_any(BY_PRODUCTS, &name) || is_a_build() || entry.path() == state_dir)
            {
                continue;
            }
            last_change = last_change.max(changed_at(&meta));
            if meta.is_dir() {
                folders.push(file);
            } else if !is_in_git {
                stamps.push(stamp(Path::new(&file), &meta));
            }
        }
    }
    (stamps, last_change)
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The paths below `start` whose parts match `patterns`.
fn expand(start: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let mut found = vec![start.to_owned()];
    for pattern in patterns {
        let matches =
            |entry: &DirEntry| matches_any(&[pattern], &entry.file_name().to_string_lossy());
        found = match pattern.contains('*') {
            true => found
                .iter()
                .flat_map(|it| entries(it))
                .filter(matches)
                .map(|it| it.path())
                .collect(),
            false => found.iter().map(|it| it.join(pattern)).collect(),
        };
    }
    found
}

fn stamp(place: &Path, meta: &Metadata) -> String {
    format!("{} {} {:?}", place.display(), meta.len(), changed_at(meta))
}

/// Unlike the time of modification, no program can set it back.
fn changed_at(meta: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(meta.ctime().max(0) as u64, meta.ctime_nsec() as u32)
}
