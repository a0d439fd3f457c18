//! A file's content and mode, and sets of them laid over the working tree.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use crate::text::{self, Text};

/// Larger files are listed, but never loaded.
pub(crate) const MAX_BLOB_BYTES: u64 = 32 << 20;

/// Files that differ from the working tree's. `None` deletes one.
pub(crate) type Overlay = BTreeMap<String, Option<Blob>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    File,
    Executable,
    /// The bytes are the link's target.
    Symlink,
    /// The bytes are the commit's id. [`Blob::from_disk`] leaves them empty.
    Submodule,
}

impl Mode {
    pub fn from_octal(mode: &str) -> Self {
        match mode {
            "100755" => Self::Executable,
            "120000" => Self::Symlink,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Blob {
    pub bytes: Arc<[u8]>,
    pub mode: Mode,
    /// The size of a file over [`MAX_BLOB_BYTES`], whose `bytes` are then empty.
    pub oversized: Option<u64>,
}

impl Blob {
    pub fn new(bytes: impl Into<Arc<[u8]>>, mode: Mode) -> Self {
        Self {
            bytes: bytes.into(),
            mode,
            oversized: None,
        }
    }

    pub fn file(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::new(bytes, Mode::File)
    }

    pub(super) fn too_large(size: u64, mode: Mode) -> Self {
        Self {
            oversized: Some(size),
            ..Self::new([], mode)
        }
    }

    /// What is at `path`, without following a link there. `None` if nothing that git could hold is.
    pub fn from_disk(path: &Path) -> io::Result<Option<Self>> {
        let meta = match fs::symlink_metadata(path) {
            Ok(meta) => meta,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let mode = if meta.permissions().mode() & 0o100 == 0 {
            Mode::File
        } else {
            Mode::Executable
        };
        Ok(if meta.is_symlink() {
            Some(Self::new(
                fs::read_link(path)?.into_os_string().into_vec(),
                Mode::Symlink,
            ))
        } else if meta.is_dir() {
            path.join(".git")
                .exists()
                .then(|| Self::new([], Mode::Submodule))
        } else if !meta.is_file() {
            None
        } else if meta.len() > MAX_BLOB_BYTES {
            Some(Self::too_large(meta.len(), mode))
        } else {
            Some(Self::new(fs::read(path)?, mode))
        })
    }

    pub fn is_regular(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable) && self.oversized.is_none()
    }

    /// `None` for binary data, links, submodules and oversized files.
    pub fn text(&self) -> Option<Text> {
        self.is_regular().then(|| Text::decode(&self.bytes))?
    }

    /// Like [`Self::text`], for a file that is never patched or diffed.
    pub fn read_only_text(&self) -> Option<String> {
        self.is_regular().then(|| text::decode(&self.bytes))?
    }
}
