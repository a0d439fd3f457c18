//! A change as a patch for reading, with its secrets masked.

use super::Masker;
use crate::git::{Blob, ChangeSet, FileChange};
use crate::syntax::{Role, role_of};

impl ChangeSet {
    /// Files that are secrets altogether are left out.
    pub fn to_masked_patch(&self, masker: &Masker) -> String {
        let is_readable =
            |file: &&FileChange| ![&file.path, file.old_path()].map(role_of).contains(&Role::Secret);
        self.files.iter().filter(is_readable).map(|file| file.to_masked_patch(masker)).collect()
    }
}

impl FileChange {
    /// Each side is masked whole, since a hunk alone may not show that its lines are part of a key.
    pub fn to_masked_patch(&self, masker: &Masker) -> String {
        let masked = |side: &Option<Blob>| {
            let blob = side.as_ref()?;
            Some(blob.text().map_or_else(
                || blob.clone(),
                |text| Blob::new(masker.mask(&text.content).replace("\r\n", "\n").as_bytes(), blob.mode),
            ))
        };
        Self { old: masked(&self.old), new: masked(&self.new), ..self.clone() }.to_patch()
    }
}
