//! Decodes a git binary patch, by having git apply it to a copy in a scratch folder.

use std::fs;

use crate::error::{IoContext, Result};
use crate::git::{Blob, Repo};
use crate::process;

const MAX_DECLARED_BYTES: u64 = 32 << 20;

/// `None` if the data is corrupt, too large, or made for another version of the file.
pub(super) fn decode(repo: &Repo, old: Option<&[u8]>, data: &[u8]) -> Result<Option<Vec<u8>>> {
    let size_line =
        String::from_utf8_lossy(data.split(|&byte| byte == b'\n').nth(2).unwrap_or_default());
    let declared = size_line
        .split_once(' ')
        .and_then(|(_, size)| size.parse::<u64>().ok());
    if declared.is_none_or(|size| size > MAX_DECLARED_BYTES) {
        return Ok(None);
    }
    let action = || "decode a binary patch";
    let scratch = tempfile::tempdir().when(action)?;
    let file = scratch.path().join("file");
    let mut patch = b"diff --git a/file b/file\n".to_vec();
    match old {
        Some(bytes) => fs::write(&file, bytes).when(action)?,
        None => patch.extend(b"new file mode 100644\n"),
    }
    patch.extend(data);
    let mut git = repo.command();
    // With no repository to find, git works on plain files.
    git.current_dir(scratch.path())
        .env("GIT_DIR", scratch.path().join("none"))
        .env_remove("GIT_WORK_TREE");
    if !process::capture(git.arg("apply"), &patch)
        .when(action)?
        .status
        .success()
    {
        return Ok(None);
    }
    Ok(Blob::from_disk(&file)
        .when(action)?
        .filter(Blob::is_regular)
        .map(|blob| blob.bytes.to_vec()))
}
