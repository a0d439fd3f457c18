//! Which folders are build caches, kept from one run to the next.

use std::path::Path;

use crate::git::path;

pub(super) fn is_cache(repo: &Path, folder: &str) -> bool {
    match path::file_name(folder) {
        "__pycache__" => true,
        ".cache" | ".vite" => path::file_name(path::parent(folder)) == "node_modules",
        _ => is_cargo_target(repo, folder),
    }
}

pub(super) fn is_cargo_target(repo: &Path, folder: &str) -> bool {
    path::file_name(folder) == "target"
        && repo
            .join(path::to_os(folder))
            .with_file_name("Cargo.toml")
            .exists()
}
