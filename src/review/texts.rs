//! The new version of any file, with secrets masked, read at most once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::git::{ChangeSet, Repo, path};
use crate::secrets::Masker;

pub(super) struct Texts<'a> {
    repo: &'a Repo,
    masker: &'a Masker,
    change: &'a ChangeSet,
    read: Mutex<HashMap<String, Option<Arc<str>>>>,
}

impl<'a> Texts<'a> {
    pub fn new(repo: &'a Repo, masker: &'a Masker, change: &'a ChangeSet) -> Self {
        Self {
            repo,
            masker,
            change,
            read: Mutex::default(),
        }
    }

    pub fn withholds(&self, file: &str) -> bool {
        self.masker.withholds(file)
    }

    /// `None` unless `name` is a text file inside the repository.
    pub fn get(&self, name: &str) -> Option<Arc<str>> {
        if let Some(known) = self.read.lock().expect("no reader panics").get(name) {
            return known.clone();
        }
        let text = match self.change.file(name) {
            Some(file) => file.new_text(),
            None => {
                // A folder on the way may be a link that leads outside.
                let real = crate::patch::resolve(self.repo, &self.change.new, name).ok();
                let real = real.filter(|real| Some(real) == path::normalize(name).as_ref());
                real.and_then(|real| self.repo.read(&self.change.new, &real).ok()??.text())
            }
        };
        let masked = text.map(|text| Arc::from(self.masker.mask(&text.content)));
        self.read
            .lock()
            .expect("no reader panics")
            .insert(name.into(), masked.clone());
        masked
    }
}

/// Code without its layout.
pub(super) fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}
