//! Lists the working tree once for a job that does not change it. In a large one, each listing takes long.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::SystemTime;

use super::Repo;
use super::snapshot::Listing;
use crate::error::Result;

/// What git has said of the working tree and the index.
#[derive(Debug)]
pub(super) struct Answers {
    since: SystemTime,
    pub index: Option<Arc<Listing>>,
    pub files: Option<Vec<String>>,
    pub untracked: Option<Vec<String>>,
    /// By the commit that they differ from.
    pub changed: HashMap<String, Option<BTreeSet<String>>>,
    /// By git's arguments.
    queries: HashMap<String, Option<Option<String>>>,
}

/// While it lives, which files exist, which have changed and where refs point is asked of git only once. Content is still read afresh.
#[must_use]
pub(crate) struct Frozen(Option<Arc<Repo>>);

impl Repo {
    /// Inside another freeze, it adds nothing.
    pub fn freeze(self: &Arc<Self>) -> Frozen {
        let mut answers = self.answers.lock().expect("no holder panics");
        let is_outermost = answers.is_none();
        answers.get_or_insert_with(|| Answers {
            since: SystemTime::now(),
            index: None,
            files: None,
            untracked: None,
            changed: HashMap::new(),
            queries: HashMap::new(),
        });
        Frozen(is_outermost.then(|| Arc::clone(self)))
    }

    /// No listing that is given out from now on is older than this.
    pub fn listed_since(&self) -> SystemTime {
        let answers = self.answers.lock().expect("no holder panics");
        answers.as_ref().map_or_else(SystemTime::now, |it| it.since)
    }

    /// Like [`Self::ask`], for a query that changes nothing.
    pub(super) fn ask_once(&self, args: &[&str]) -> Option<String> {
        let key = args.join("\0");
        let answer = self.once_while_frozen(
            |it| it.queries.entry(key.clone()).or_default(),
            || Ok(self.ask(args)),
        );
        answer.ok().flatten()
    }

    pub(super) fn once_while_frozen<T: Clone>(
        &self,
        slot: impl Fn(&mut Answers) -> &mut Option<T>,
        ask: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let lock = || self.answers.lock().expect("no holder panics");
        if let Some(known) = lock().as_mut().and_then(|it| slot(it).clone()) {
            return Ok(known);
        }
        let answer = ask()?;
        if let Some(answers) = lock().as_mut() {
            *slot(answers) = Some(answer.clone());
        }
        Ok(answer)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        if let Some(mut answers) = self.0.as_ref().and_then(|repo| repo.answers.lock().ok()) {
            *answers = None;
        }
    }
}
