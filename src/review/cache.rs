//! The review's use of the store's cache. Trouble with it costs only the saving.

use std::path::Path;
use std::sync::{Once, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest;
use crate::error::Result;
use crate::events::Events;
use crate::llm::Llm;
use crate::store::Store;

pub(super) struct AnswerCache<'a> {
    state_dir: &'a Path,
    events: &'a Events,
    llm: &'a Llm,
    /// With `--no-cache`, answers are still stored, in place of the old ones.
    reads: bool,
    store: OnceLock<Option<Store>>,
    warned: Once,
}

impl<'a> AnswerCache<'a> {
    pub fn new(state_dir: &'a Path, events: &'a Events, llm: &'a Llm, reads: bool) -> Self {
        Self {
            state_dir,
            events,
            llm,
            reads,
            store: OnceLock::new(),
            warned: Once::new(),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let store = self.reads.then(|| self.store())??;
        serde_json::from_str(&self.tolerate(store.cached(&self.with_model(key)))??).ok()
    }

    pub fn put<T: Serialize>(&self, entries: impl IntoIterator<Item = (String, T)>) {
        let row = |(key, value): (String, T)| {
            (self.with_model(&key), serde_json::json!(value).to_string())
        };
        let rows: Vec<_> = entries.into_iter().map(row).collect();
        if let Some(store) = self.store().filter(|_| !rows.is_empty()) {
            self.tolerate(store.cache(&rows));
        }
    }

    /// After a fallback the name is the fallback's, so its answers never pass for the first model's.
    fn with_model(&self, key: &str) -> String {
        digest::whole([key, &self.llm.name(), &self.llm.sampling()])
    }

    fn store(&self) -> Option<&Store> {
        self.store
            .get_or_init(|| self.tolerate(Store::open(self.state_dir)))
            .as_ref()
    }

    fn tolerate<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome
            .inspect_err(|error| {
                self.warned
                    .call_once(|| self.events.warn(format!("no cache: {error}")))
            })
            .ok()
    }
}
