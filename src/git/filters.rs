//! What git does to a file between its store and the disk: smudge and clean filters, line endings,
//! `working-tree-encoding` and `ident`.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;

use super::repo::require_success;
use super::{Mode, Repo, Snapshot, path};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::process;

/// Keeps a command line short.
const PATHS_AT_ONCE: usize = 200;

impl Repo {
    /// These regular files of a commit or the index, as a checkout would write them. That may be decrypted
    /// text, which is for the sandbox alone.
    pub(super) fn checked_out(&self, snapshot: &Snapshot, files: &[&str]) -> Result<Vec<Vec<u8>>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let listing = self.listing(snapshot)?;
        let id = |file: &str| &listing[file].1;
        // A batch takes one path a line, and skips the blanks before it.
        let fits_a_line =
            |file: &str| !file.contains(['\n', '\r']) && !file.starts_with([' ', '\t']);
        let requests: Vec<String> = files
            .iter()
            .filter(|file| fits_a_line(file))
            .map(|file| format!("{} {file}\n", id(file)))
            .collect();
        let mut batch = self.smudge_batch(snapshot, &requests)?.into_iter();
        let mut contents = Vec::new();
        for file in files {
            if fits_a_line(file) {
                contents.extend(batch.next());
            } else {
                let name = path::to_os(&format!("--path={file}")).into();
                let args = ["cat-file".into(), "--filters".into(), name, id(file).into()];
                contents.push(self.git_with_attributes_of(snapshot, &args, b"")?);
            }
        }
        Ok(contents)
    }

    /// Those of `files` that are on disk just as the commit or the index has them, once git has cleaned them.
    pub(super) fn same_once_cleaned(
        &self,
        snapshot: &Snapshot,
        files: &[String],
    ) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let listing = self.listing(snapshot)?;
        let has_stored_mode = |file: &&String| {
            listing
                .get(*file)
                .is_some_and(|(mode, _)| self.regular_mode(file) == Some(*mode))
        };
        let candidates: Vec<&String> = files.iter().filter(has_stored_mode).collect();
        let mut same = Vec::new();
        for batch in candidates.chunks(PATHS_AT_ONCE) {
            let mut args: Vec<OsString> = vec!["hash-object".into(), "--".into()];
            args.extend(batch.iter().map(|file| path::to_os(file).into()));
            let ids = self.git_with_attributes_of(snapshot, &args, b"")?;
            for (&file, id) in batch.iter().zip(String::from_utf8_lossy(&ids).lines()) {
                if listing[file].1 == id {
                    same.push(file.clone());
                }
            }
        }
        Ok(same)
    }

    fn regular_mode(&self, file: &str) -> Option<Mode> {
        let meta = self
            .absolute(file)
            .symlink_metadata()
            .ok()
            .filter(|meta| meta.is_file())?;
        Some(if meta.permissions().mode() & 0o100 == 0 {
            Mode::File
        } else {
            Mode::Executable
        })
    }

    fn smudge_batch(&self, snapshot: &Snapshot, requests: &[String]) -> Result<Vec<Vec<u8>>> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        // Git would give each file's size from before its filters, so a random heading parts them instead.
        let heading = uuid::Uuid::new_v4().to_string();
        let args = [
            "cat-file".into(),
            "--filters".into(),
            format!("--batch={heading}").into(),
        ];
        let output =
            self.git_with_attributes_of(snapshot, &args, &path::to_bytes(&requests.concat()))?;
        let separator =
            regex::bytes::Regex::new(&format!("{heading}\n")).expect("the pattern is valid");
        let parts = separator.split(&output).skip(1);
        let contents: Vec<Vec<u8>> = parts
            .map(|part| part.strip_suffix(b"\n").unwrap_or(part).to_vec())
            .collect();
        if contents.len() != requests.len() {
            let remedy = "Run `git fetch`, then `git fsck`.";
            return Err(Error::new(
                ErrorKind::Repository,
                "git is missing an object",
                remedy,
            ));
        }
        Ok(contents)
    }

    /// Git before 2.41 knows only the working tree's attributes, and uses those.
    fn git_with_attributes_of(
        &self,
        snapshot: &Snapshot,
        args: &[OsString],
        input: &[u8],
    ) -> Result<Vec<u8>> {
        let mut command = self.command();
        if let Snapshot::Commit(id) = snapshot {
            command.env("GIT_ATTR_SOURCE", id);
        }
        require_success(
            &args[0],
            process::capture(command.args(args), input).when(|| "run git")?,
        )
    }
}
