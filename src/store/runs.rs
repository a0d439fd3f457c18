//! Past repairs: a folder for each, with its report, its patches and its events.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Blob, ChangeSet, FileChange, Mode};
use crate::report::FixReport;

const FORMAT: u32 = 1;
const RECORD: &str = "run.json";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct StoredRun {
    pub format: u32,
    /// When it started, in RFC 3339.
    pub time: String,
    /// The working tree that it ran in. Worktrees share one state folder.
    pub root: String,
    pub report: FixReport,
    /// The report's patch, then its alternatives. Whole files, since a patch's text cannot hold every encoding.
    pub patches: Vec<Vec<StoredFile>>,
    pub landed: Option<Landed>,
}

/// What a run wrote to the working tree, until it is undone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Landed {
    pub time: String,
    pub files: Vec<StoredFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StoredFile {
    path: String,
    old: Option<StoredBlob>,
    new: Option<StoredBlob>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredBlob {
    sha256: String,
    mode: String,
}

pub(crate) struct Runs {
    folder: PathBuf,
}

impl Runs {
    pub fn new(state_dir: &Path) -> Self {
        Self {
            folder: state_dir.join("runs"),
        }
    }

    pub fn folder_of(&self, run_id: &str) -> PathBuf {
        self.folder.join(run_id)
    }

    pub fn create(&self, run_id: &str) -> Result<PathBuf> {
        let folder = self.folder_of(run_id);
        fs::create_dir_all(&folder).when(|| format!("create {}", folder.display()))?;
        Ok(folder)
    }

    pub fn prune(&self) {
        super::prune(&self.folder);
    }

    pub fn save(&self, run: &StoredRun) -> Result<()> {
        let record = serde_json::to_vec_pretty(&StoredRun {
            format: FORMAT,
            ..run.clone()
        })
        .expect("plain data");
        write_whole(&self.create(&run.report.run_id)?.join(RECORD), &record)
    }

    /// Every run that ended, the latest first. A damaged record is passed over; one from a newer regreen is an error.
    pub fn all(&self) -> Result<Vec<StoredRun>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.when(|| format!("list {}", self.folder.display()))?,
        };
        let mut runs: Vec<StoredRun> = Vec::new();
        for path in entries.flatten().map(|entry| entry.path().join(RECORD)) {
            let record = fs::read(&path)
                .ok()
                .and_then(|bytes| serde_json::from_slice(&bytes).ok());
            let record: serde_json::Value = record.unwrap_or_default();
            if record["format"]
                .as_u64()
                .is_some_and(|format| format > u64::from(FORMAT))
            {
                return Err(Error::new(
                    ErrorKind::Config,
                    format!("{} was written by a newer regreen", path.display()),
                    "Upgrade regreen, or point REGREEN_STATE at another folder.",
                ));
            }
            runs.extend(serde_json::from_value(record).ok());
        }
        runs.sort_by(|a, b| b.time.cmp(&a.time));
        Ok(runs)
    }

    /// The run whose id starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<StoredRun> {
        let mut found = self
            .all()?
            .into_iter()
            .filter(|run| run.report.run_id.starts_with(prefix));
        match (found.next(), found.next()) {
            (Some(run), None) => Ok(run),
            (None, _) => Err(Error::input(
                format!("there is no run `{prefix}`"),
                "Use the id that `regreen fix` printed.",
            )),
            _ => Err(Error::input(
                format!("several runs start with `{prefix}`"),
                "Give more of the id.",
            )),
        }
    }

    /// Stores both sides of each file. A rename is kept as a deletion and an addition.
    pub fn keep(&self, run_id: &str, change: &ChangeSet) -> Result<Vec<StoredFile>> {
        let folder = self.create(run_id)?;
        let keep = |blob: &Option<Blob>| -> Result<Option<StoredBlob>> {
            let Some(blob) = blob else { return Ok(None) };
            let sha256 = digest::of_bytes(&blob.bytes);
            write_whole(&folder.join(&sha256), &blob.bytes)?;
            Ok(Some(StoredBlob {
                sha256,
                mode: blob.mode.octal().into(),
            }))
        };
        let sides = change.files.iter().flat_map(FileChange::without_rename);
        sides
            .map(|file| {
                Ok(StoredFile {
                    old: keep(&file.old)?,
                    new: keep(&file.new)?,
                    path: file.path,
                })
            })
            .collect()
    }

    pub fn restore(&self, run_id: &str, files: &[StoredFile]) -> Result<Vec<FileChange>> {
        let restore = |blob: &Option<StoredBlob>| -> Result<Option<Blob>> {
            let Some(blob) = blob else { return Ok(None) };
            let path = self.folder_of(run_id).join(&blob.sha256);
            let bytes = fs::read(&path)
                .ok()
                .filter(|bytes| digest::of_bytes(bytes) == blob.sha256)
                .ok_or_else(|| {
                    Error::new(
                        ErrorKind::Io,
                        format!("{} is missing or damaged", path.display()),
                        "Run `regreen fix` again.",
                    )
                })?;
            Ok(Some(Blob::new(bytes, Mode::from_octal(&blob.mode))))
        };
        files
            .iter()
            .map(|file| {
                Ok(FileChange::new(
                    file.path.clone(),
                    restore(&file.old)?,
                    restore(&file.new)?,
                ))
            })
            .collect()
    }
}

/// A reader sees the old file or the new one, whenever the writer is killed.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    write().when(|| format!("write {}", path.display()))
}
