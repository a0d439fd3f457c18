//! What the hook remembers of one agent's conversation.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::config::user_file;
use crate::environment::Env;
use crate::error::Result;
use crate::git::{ChangeSet, Snapshot};
use crate::report::FailingTest;
use crate::store::Store;

/// How many of one stop's failures are remembered.
const MAX_FAILURES: usize = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Entry {
    blocks_in_a_row: usize,
    /// A digest of the last change that passed.
    approved: Option<String>,
    /// The same without its prose.
    approved_code: Option<String>,
    /// The commit that the work was last measured from.
    start: Option<String>,
    /// From the start of a turn until the agent is let go.
    turn: Option<Turn>,
    /// The tests that have failed since the last approval, without their messages.
    #[serde(default)]
    failed_lately: Vec<FailingTest>,
}

/// How things stood before the agent began.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Turn {
    /// The name of the main branch, and its last commit that the agent did not make.
    pub base: Option<String>,
    pub base_tip: Option<String>,
    /// The length of `HEAD`'s reflog.
    #[serde(default)]
    pub head_moves: usize,
    pub user_config: String,
}

pub(super) struct HookState {
    state_dir: std::path::PathBuf,
    key: String,
    change: String,
    code: String,
    start: Option<String>,
    failed_lately: Vec<FailingTest>,
    entry: Entry,
}

impl HookState {
    pub fn open(state_dir: &Path, session: &str) -> Self {
        let key = format!("hook/{session}");
        let stored = Store::open_existing(state_dir)
            .ok()
            .flatten()
            .and_then(|store| store.cached(&key).ok()?);
        let entry: Entry = stored
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_default();
        Self {
            state_dir: state_dir.to_owned(),
            key,
            change: String::new(),
            code: String::new(),
            start: None,
            failed_lately: entry.failed_lately.clone(),
            entry,
        }
    }

    pub fn start(&self) -> Option<&str> {
        self.entry.start.as_deref()
    }

    pub fn turn(&self) -> Option<&Turn> {
        self.entry.turn.as_ref()
    }

    pub fn was_last_stop_approved(&self) -> bool {
        self.entry.approved.is_some()
    }

    pub fn begin_turn(&mut self, turn: Turn) -> Result<()> {
        self.save(Entry {
            turn: Some(turn),
            ..self.entry.clone()
        })
    }

    /// The change that the next entry is about, and the part of it that is not prose.
    pub fn consider(&mut self, change: &ChangeSet, code: &ChangeSet) {
        (self.change, self.code) = (digest(change), digest(code));
        self.start = if let Snapshot::Commit(id) = &change.old {
            Some(id.clone())
        } else {
            None
        };
    }

    pub fn failed_lately(&self) -> &[FailingTest] {
        &self.failed_lately
    }

    pub fn note_failures<'t>(&mut self, tests: impl Iterator<Item = &'t FailingTest>) {
        for test in tests.take(MAX_FAILURES) {
            if self.failed_lately.iter().all(|known| known.id != test.id) {
                self.failed_lately.push(FailingTest {
                    message: String::new(),
                    ..test.clone()
                });
            }
        }
    }

    pub fn blocks(&self) -> usize {
        self.entry.blocks_in_a_row
    }

    pub fn has_approved_this_change(&self) -> bool {
        self.entry.approved.as_ref() == Some(&self.change)
    }

    pub fn has_approved_all_but_prose(&self) -> bool {
        self.entry.approved_code.as_ref() == Some(&self.code)
    }

    pub fn count_block(&mut self) -> Result<()> {
        self.save(Entry {
            blocks_in_a_row: self.blocks() + 1,
            approved: None,
            approved_code: None,
            turn: self.entry.turn.clone(),
            failed_lately: self.failed_lately.clone(),
            start: self.start.clone(),
        })
    }

    pub fn let_go(&mut self, approved: bool) -> Result<()> {
        self.save(Entry {
            blocks_in_a_row: 0,
            approved: approved.then(|| self.change.clone()),
            approved_code: approved.then(|| self.code.clone()),
            turn: None,
            failed_lately: if approved {
                Vec::new()
            } else {
                self.failed_lately.clone()
            },
            start: self.start.clone(),
        })
    }

    fn save(&mut self, entry: Entry) -> Result<()> {
        if entry != self.entry {
            let json = serde_json::to_string(&entry).expect("an entry is plain data");
            Store::open(&self.state_dir)?.cache(&[(self.key.clone(), json)])?;
            self.entry = entry;
        }
        Ok(())
    }
}

fn digest(change: &ChangeSet) -> String {
    let mut hash = Sha256::new();
    if let Snapshot::Commit(id) = &change.old {
        hash.update(id);
    }
    for file in &change.files {
        let side = file
            .new
            .as_ref()
            .map(|blob| (blob.mode, blob.bytes.len(), blob.oversized));
        hash.update(format!("{:?} {:?} {side:?}", file.path, file.renamed_from));
        hash.update(file.new.as_ref().map_or(&[][..], |blob| &blob.bytes));
    }
    crate::digest::hex(&hash.finalize())
}

pub(super) fn user_config_digest(env: &Env) -> String {
    let content = user_file(env).and_then(|path| std::fs::read(path).ok());
    crate::digest::of_bytes(content.unwrap_or_default())
}
