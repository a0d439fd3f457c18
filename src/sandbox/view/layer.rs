//! Emptying the upper layer of an overlay between two mounts.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use super::caches::is_cache;
use super::{child, mimic_folder};
use crate::git::path;
use crate::sandbox::scratch::remove;

/// Removes all but build caches from `folder`. `reverted` gains the files that had covered one of the
/// repository's.
pub(super) fn clear(
    repo: &Path,
    layer: &Path,
    folder: &str,
    reverted: &mut BTreeSet<String>,
) -> io::Result<()> {
    let relative = path::to_os(folder);
    mimic_folder(&repo.join(&relative), &layer.join(&relative))?;
    for entry in fs::read_dir(layer.join(&relative))? {
        let entry = entry?;
        let (name, place) = (child(folder, &entry), entry.path());
        let below = repo.join(path::to_os(&name)).symlink_metadata().ok();
        if !entry.file_type()?.is_dir() {
            fs::remove_file(place)?;
            if below.is_some_and(|meta| meta.is_file()) {
                reverted.insert(name);
            }
        } else if !is_cache(repo, &name) {
            clear(repo, layer, &name, reverted)?;
            let empty = fs::read_dir(&place)?.next().is_none();
            if empty || is_opaque(&place) || !below.is_some_and(|meta| meta.is_dir()) {
                remove(&place)?;
            }
        }
    }
    Ok(())
}

/// A folder that a run deleted and made again hides all that lies below it.
fn is_opaque(folder: &Path) -> bool {
    let marks = ["user.overlay.opaque", "trusted.overlay.opaque"];
    marks
        .into_iter()
        .any(|mark| rustix::fs::lgetxattr(folder, mark, &mut [0u8; 4][..]).is_ok())
}
