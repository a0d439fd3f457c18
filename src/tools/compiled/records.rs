//! Learns from a build tool how it would run each test program, without letting it.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::error::{IoContext, Result};
use crate::sandbox::Workspace;
use crate::testing::shell::quote;

/// The folder that `record.sh` writes to.
pub(crate) struct Records(TempDir);

pub(crate) struct Record {
    pub folder: PathBuf,
    pub executable: PathBuf,
    /// See [`Program::script`](super::Program::script).
    pub script: String,
}

impl Records {
    /// What the build tool is told to run each program with, as `sh -c` takes it.
    pub const RECORDER: &str = r#"eval "$REGREEN_RECORDER""#;

    pub fn new(workspace: &Workspace) -> Result<Self> {
        tempfile::tempdir_in(workspace.exchange())
            .map(Self)
            .when(|| "make a folder for test programs")
    }

    /// For the build. With `keep`, each program is copied, since the tool is about to delete it.
    pub fn variables(&self, keep: bool) -> Vec<(String, OsString)> {
        vec![
            ("REGREEN_RECORDER".into(), include_str!("record.sh").into()),
            ("REGREEN_RECORDS".into(), self.0.path().into()),
            ("REGREEN_KEEP".into(), if keep { "1" } else { "" }.into()),
        ]
    }

    pub fn read(&self) -> Vec<Record> {
        let files = fs::read_dir(self.0.path())
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let record = |file: PathBuf| {
            let place = fs::read_to_string(&file).ok()?;
            let (folder, executable) = place.split_once('\n')?;
            let script = format!(". {}", quote(file.with_extension("sh")));
            Some(Record {
                folder: folder.into(),
                executable: executable.into(),
                script,
            })
        };
        files
            .filter(|file| file.extension().is_some_and(|ending| ending == "where"))
            .filter_map(record)
            .collect()
    }
}
