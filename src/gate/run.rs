//! A gate run as it is kept between calls, in `gates/RUN_ID.json`. It is saved after every step.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Task;
use super::spec::{headline, listing};
use crate::error::{Error, IoContext, Result};
use crate::git::{Blob, ChangeSet, FileChange, Repo, Snapshot};
use crate::report::GateReview;
use crate::secrets::Masker;
use crate::text::clip;

const FORMAT_VERSION: u64 = 1;
const MAX_KEPT_BYTES: usize = 512 << 10;

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    version: u64,
    pub id: String,
    pub task: Task,
    /// Fixed at the start, so that later commits cannot move it.
    pub base: Option<String>,
    pub history: Vec<GateReview>,
    /// The changed files as the last failed review saw them, masked; null where there was none.
    pub last_seen: BTreeMap<String, Option<String>>,
    /// Held while the run is open, so that two callers cannot share its loops.
    #[serde(skip)]
    _lock: Option<File>,
}

fn folder(state_dir: &Path) -> PathBuf {
    state_dir.join("gates")
}

impl Run {
    pub fn start(state_dir: &Path, id: String, task: Task, base: Option<String>) -> Result<Self> {
        fs::create_dir_all(folder(state_dir))
            .when(|| format!("create {}", folder(state_dir).display()))?;
        crate::store::prune(&folder(state_dir));
        let lock = Some(lock(&folder(state_dir), &id)?);
        let run = Self {
            version: FORMAT_VERSION,
            id,
            task,
            base,
            history: Vec::new(),
            last_seen: BTreeMap::new(),
            _lock: lock,
        };
        run.save(state_dir).map(|()| run)
    }

    /// `wanted` is a run's id, or the start of one.
    pub fn resume(state_dir: &Path, wanted: &str) -> Result<Self> {
        let names = fs::read_dir(folder(state_dir))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let ids = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.to_owned()));
        let ids: Vec<String> = ids
            .filter(|id| !wanted.trim().is_empty() && id.starts_with(wanted.trim()))
            .collect();
        let [id] = &ids[..] else {
            let cause = format!(
                "{} gate run has the id `{wanted}`",
                if ids.is_empty() {
                    "no"
                } else {
                    "more than one"
                }
            );
            return Err(Error::input(
                cause,
                "Give the `run_id` from the gate's report, with the same REGREEN_STATE.",
            ));
        };
        let lock = Some(lock(&folder(state_dir), id)?);
        let path = folder(state_dir).join(format!("{id}.json"));
        let damaged = |error| {
            Error::input(
                format!("{} is damaged: {error}", path.display()),
                "Start a new run.",
            )
        };
        let stored: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).when(|| format!("read {}", path.display()))?)
                .map_err(damaged)?;
        if stored["version"]
            .as_u64()
            .is_some_and(|version| version > FORMAT_VERSION)
        {
            return Err(Error::input(
                format!("the run {id} was written by a newer regreen"),
                "Upgrade regreen.",
            ));
        }
        Ok(Self {
            _lock: lock,
            ..Self::deserialize(stored).map_err(damaged)?
        })
    }

    pub fn save(&self, state_dir: &Path) -> Result<()> {
        let path = folder(state_dir).join(format!("{}.json", self.id));
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(folder(state_dir))?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.as_file().sync_all()?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().when(|| format!("save {}", path.display()))
    }

    pub fn task_id(&self) -> String {
        self.task
            .task_id
            .clone()
            .unwrap_or_else(|| self.id.chars().take(8).collect())
    }

    pub fn base_snapshot(&self) -> Snapshot {
        self.base.clone().map_or(Snapshot::Empty, Snapshot::Commit)
    }

    pub fn note_seen(&mut self, masker: &Masker, change: &ChangeSet) {
        self.last_seen = shown_files(masker, change);
    }

    /// The difference from what [`Self::note_seen`] was last given.
    pub fn changed_since(
        &self,
        repo: &Repo,
        masker: &Masker,
        change: &ChangeSet,
    ) -> Result<String> {
        let now = shown_files(masker, change);
        let mut text = String::new();
        for path in self.last_seen.keys().chain(
            now.keys()
                .filter(|path| !self.last_seen.contains_key(*path)),
        ) {
            let side = |files: &BTreeMap<String, Option<String>>| -> Result<_> {
                let on_base = || {
                    Ok(repo
                        .read(&change.old, path)?
                        .map(|blob| shown(masker, path, &blob)))
                };
                Ok(files
                    .get(path)
                    .cloned()
                    .map_or_else(on_base, Ok::<_, Error>)?
                    .map(|content| Blob::file(content.into_bytes())))
            };
            let file = FileChange::new(path.clone(), side(&self.last_seen)?, side(&now)?);
            if file.old != file.new {
                text += &format!("=== {}\n{}", headline(&file), listing(&file, masker));
            }
        }
        Ok(clip(&text, 12_000).into_owned())
    }
}

fn shown_files(masker: &Masker, change: &ChangeSet) -> BTreeMap<String, Option<String>> {
    let moved_away = change
        .files
        .iter()
        .filter_map(|file| Some((file.renamed_from.clone()?, None)));
    let present = change.files.iter().map(|file| {
        (
            file.path.clone(),
            file.new
                .as_ref()
                .map(|blob| shown(masker, &file.path, blob)),
        )
    });
    moved_away.chain(present).collect()
}

fn shown(masker: &Masker, path: &str, blob: &Blob) -> String {
    let text = blob
        .text()
        .filter(|text| !masker.withholds(path) && text.content.len() <= MAX_KEPT_BYTES);
    text.map_or_else(
        || format!("({} bytes, not shown)\n", blob.bytes.len()),
        |text| masker.mask(&text.content).into_owned(),
    )
}

fn lock(folder: &Path, id: &str) -> Result<File> {
    let path = folder.join(format!("{id}.lock"));
    let file = File::create(&path).when(|| format!("create {}", path.display()))?;
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(Error::input(
            format!("the run {id} is still going"),
            "Wait for it to end.",
        )),
        // A file system without locks still works for one caller at a time.
        _ => Ok(file),
    }
}

/// Names the state of the files. Committing them does not change it.
pub(super) fn digest(change: &ChangeSet) -> String {
    let mut hash = Sha256::new();
    for file in &change.files {
        let shape = file
            .new
            .as_ref()
            .map(|blob| (blob.mode.octal(), blob.oversized, blob.bytes.len()));
        hash.update(serde_json::json!([file.path, file.renamed_from, shape]).to_string());
        hash.update(file.new.as_ref().map_or(&[][..], |blob| &blob.bytes));
    }
    crate::digest::hex(&hash.finalize()[..16])
}
