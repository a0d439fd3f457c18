//! Saves each conversation as JSON Lines, a line after each step, in `transcripts/RUN_ID/`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::events::{Events, now};
use crate::secrets::Masker;

const FORMAT_VERSION: u32 = 2;
const RUNS_KEPT: usize = 100;

pub(super) struct Transcripts {
    folder: PathBuf,
    started: AtomicUsize,
    warned: Once,
    events: Events,
    masker: Masker,
}

pub(super) struct Transcript<'a> {
    all: &'a Transcripts,
    file: Option<File>,
}

pub(crate) fn transcripts_of(state_dir: &Path, run_id: &str) -> PathBuf {
    state_dir.join("transcripts").join(run_id)
}

impl Transcripts {
    pub fn new(folder: PathBuf, events: &Events, masker: &Masker) -> Self {
        Self {
            folder,
            started: AtomicUsize::new(0),
            warned: Once::new(),
            events: events.clone(),
            masker: masker.clone(),
        }
    }

    pub fn start(&self, role: &str, system: &str) -> Transcript<'_> {
        let number = self.started.fetch_add(1, Ordering::SeqCst) + 1;
        if let (1, Some(runs)) = (number, self.folder.parent()) {
            forget_old_runs(runs);
        }
        // A resumed run adds to its folder, so the time keeps names apart and in order.
        let name = format!(
            "{}-{number:03}-{role}.jsonl",
            now().replace([':', '-', '.'], "")
        );
        let file =
            fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join(name)));
        let mut transcript = Transcript {
            all: self,
            file: file.map_err(|error| self.warn(&error)).ok(),
        };
        transcript.write(
            "start",
            json!({ "version": FORMAT_VERSION, "role": role, "system": system }),
        );
        transcript
    }

    /// Losing a transcript must not lose the job.
    fn warn(&self, error: &io::Error) {
        let folder = self.folder.display();
        self.warned.call_once(|| {
            self.events
                .warn(format!("could not save a transcript in {folder}: {error}"))
        });
    }
}

impl Transcript<'_> {
    /// `fields` is a JSON object.
    pub fn write(&mut self, kind: &str, mut fields: Value) {
        let Some(file) = &mut self.file else { return };
        self.all.masker.mask_json(&mut fields);
        fields["type"] = kind.into();
        fields["time"] = now().into();
        if let Err(error) = file.write_all(format!("{fields}\n").as_bytes()) {
            self.all.warn(&error);
        }
    }
}

fn forget_old_runs(runs: &Path) {
    let entries = fs::read_dir(runs).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|id| id.parse::<uuid::Uuid>().is_ok())
    });
    let mut dated: Vec<_> = ours
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    dated.sort();
    for (_, folder) in dated.iter().rev().skip(RUNS_KEPT) {
        // What cannot be removed now is tried again by the next run.
        let _ = fs::remove_dir_all(folder);
    }
}
