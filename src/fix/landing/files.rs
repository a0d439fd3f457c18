//! Replaces files in the working tree, each in one step.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use super::Landing;
use crate::error::{Error, IoContext, Result};
use crate::git::{Blob, Mode, Overlay, path};

impl Landing<'_> {
    /// Every new file is written whole before the first is moved into place, so a full disk changes nothing.
    pub(super) fn write(&self, overlay: &Overlay) -> Result<()> {
        let mut staged = BTreeMap::new();
        for (file, blob) in overlay {
            let target = self.repo.absolute(file);
            let mut folders =
                path::ancestors(path::parent(file)).map(|folder| self.repo.absolute(folder));
            if path::normalize(file).as_ref() != Some(file)
                || folders.any(|folder| folder.is_symlink())
            {
                return Err(Error::input(
                    format!("{file} is not a plain path inside the repository"),
                    "Apply this patch by hand.",
                ));
            }
            let ready = blob
                .as_ref()
                .map(|blob| self.stage(&target, blob))
                .transpose();
            staged.insert(target, ready.when(|| format!("write {file}"))?);
        }
        for (target, ready) in staged {
            let moved = match ready {
                Some(ready) => ready.persist(&target).map_err(|failure| failure.error),
                None => fs::remove_file(&target),
            };
            moved.when(|| format!("replace {}", target.display()))?;
        }
        Ok(())
    }

    fn stage(&self, target: &Path, blob: &Blob) -> io::Result<tempfile::TempPath> {
        let folder = target.parent().unwrap_or(target);
        fs::create_dir_all(folder)?;
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)?;
        // A kill then leaves no stray file in the tree.
        let on_one_disk = self
            .state_dir
            .metadata()
            .is_ok_and(|state| folder.metadata().is_ok_and(|own| own.dev() == state.dev()));
        let place = if on_one_disk && self.state_dir.starts_with(&self.repo.root) {
            self.state_dir
        } else {
            folder
        };
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(".regreen-")
            .permissions(fs::Permissions::from_mode(
                if blob.mode == Mode::Executable {
                    0o777
                } else {
                    0o666
                },
            ));
        if blob.mode == Mode::Symlink {
            let destination = path::to_os(&path::from_bytes(&blob.bytes));
            return Ok(builder
                .make_in(place, |link| std::os::unix::fs::symlink(&destination, link))?
                .into_temp_path());
        }
        let mut file = builder.tempfile_in(place)?;
        file.write_all(&blob.bytes)?;
        if let Some(old) = target.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            let was_executable = old.mode() & 0o100 != 0;
            if was_executable == (blob.mode == Mode::Executable) {
                file.as_file().set_permissions(old.permissions())?;
            }
            // Only root may give a file away, and only root needs to.
            let _ = std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        // Python takes its bytecode for fresh if the source has the same size and was written in the same second.
        if let Ok(before) = target.metadata().and_then(|old| old.modified())
            && before.elapsed().is_ok_and(|age| age.as_secs() == 0)
        {
            file.as_file()
                .set_modified(before + std::time::Duration::from_secs(1))?;
        }
        file.as_file().sync_all()?;
        Ok(file.into_temp_path())
    }
}
