//! A change as a patch for reading, with its secrets masked.

use super::Masker;
use crate::git::{Blob, FileChange, USUAL_CONTEXT};

const MAX_FILE_BYTES: usize = 1 << 20;

impl Masker {
    pub fn patch_of<'a>(&self, files: impl IntoIterator<Item = &'a FileChange>) -> String {
        self.patch_with_context(files, USUAL_CONTEXT)
    }

    /// Each side is masked whole, since a hunk alone may not show that its lines are part of a key.
    /// Files of secrets, binary files and large ones are left out.
    pub fn patch_with_context<'a>(
        &self,
        files: impl IntoIterator<Item = &'a FileChange>,
        context: usize,
    ) -> String {
        let masked = |side: &Option<Blob>| match side {
            None => Some(None),
            Some(blob) => {
                let text = blob
                    .text()
                    .filter(|text| text.content.len() <= MAX_FILE_BYTES)?;
                Some(Some(Blob::new(
                    self.mask(&text.content).replace("\r\n", "\n").as_bytes(),
                    blob.mode,
                )))
            }
        };
        let shown = files
            .into_iter()
            .filter(|file| !self.withholds_change(file));
        shown
            .filter_map(|file| {
                Some(
                    FileChange {
                        old: masked(&file.old)?,
                        new: masked(&file.new)?,
                        ..file.clone()
                    }
                    .to_patch_with_context(context),
                )
            })
            .collect()
    }
}
