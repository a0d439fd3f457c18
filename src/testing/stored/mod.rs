//! Results of earlier runs, kept under what they depend on: the files, the plan and the surroundings.
//!
//! They may spare a run of the base, or order the work. Only the stop hook takes a change's own pass from them.

mod record;
mod surroundings;
mod tree;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

pub(super) use self::record::{Extent, Record, environment_fault};
use self::surroundings::Surroundings;
pub(super) use self::tree::{Detail, Edit, Tree};
use super::plan_runner::PlanRunner;
use super::{Host, Planner};
use crate::digest;
use crate::error::Result;
use crate::events::Events;
use crate::git::{Blob, Overlay, Repo, Snapshot};
use crate::lang::{Language, Role, is_prose, role_of};
use crate::sandbox::Sandbox;
use crate::secrets::Masker;
use crate::store::ResultFiles;
use crate::tools::Texts;

/// Part of each key. Raise it when a [`Record`], or what a listener reports, changes its meaning.
const FORMAT: &str = "1";
/// How many records are compared with a tree that has none of its own.
const CANDIDATES: usize = 4;
const MAX_SEARCHED_FILES: usize = 5000;

pub(super) struct StoredResults {
    files: ResultFiles,
    repo: Arc<Repo>,
    host: Arc<Host>,
    masker: Masker,
    state_dir: PathBuf,
    base: Snapshot,
    sandbox: String,
    /// Before any file was read.
    opened: SystemTime,
    /// The commit that trees are told from, and the paths that may differ from it on disk.
    checkout: OnceLock<Result<(Option<String>, BTreeSet<String>)>>,
    surroundings: OnceLock<String>,
}

impl StoredResults {
    pub fn new(
        planner: &Planner<'_>,
        host: Arc<Host>,
        sandbox: &Sandbox,
        opened: SystemTime,
    ) -> Self {
        Self {
            files: ResultFiles::new(planner.state_dir),
            repo: Arc::clone(planner.repo),
            host,
            masker: planner.masker.clone(),
            state_dir: planner.state_dir.to_owned(),
            base: planner.base.clone(),
            sandbox: sandbox.conditions(),
            opened,
            checkout: OnceLock::new(),
            surroundings: OnceLock::new(),
        }
    }

    pub fn events(&self) -> &Events {
        &self.host.events
    }

    pub fn is_empty(&self) -> bool {
        self.files.names().is_empty()
    }

    /// The working tree with `overlay` over it.
    pub fn tree(&self, overlay: &Overlay, detail: Detail) -> Result<Tree> {
        let checkout = self.checkout.get_or_init(|| {
            let commit = match &self.base {
                Snapshot::Commit(id) => Some(id.clone()),
                _ => self.repo.head(),
            };
            let snapshot = commit.clone().map_or(Snapshot::Empty, Snapshot::Commit);
            let dirty = self
                .repo
                .paths_that_may_differ(&snapshot, &Snapshot::WorkTree)?;
            Ok((commit, dirty))
        });
        let (commit, dirty) = checkout.as_ref().map_err(Clone::clone)?;
        Tree::of(&self.repo, commit.as_deref(), dirty, overlay, detail)
    }

    /// The project's code and config with `overlay` over them. `None` if there is too much to search.
    pub fn texts(&self, overlay: &Overlay) -> Option<Texts> {
        let files = self.host.files_under("", overlay).into_iter();
        let is_wanted =
            |file: &&str| !is_prose(file) && role_of(file) != Role::Ci && !file.contains("lock");
        let files =
            Vec::from_iter(files.filter(|file| Language::of(file).is_some() || is_wanted(file)));
        if files.len() > MAX_SEARCHED_FILES {
            return None;
        }
        let blobs = self
            .repo
            .read_all(&Snapshot::over_work_tree(overlay), &files)
            .ok()?;
        let text =
            |(file, blob): (&str, Option<Blob>)| Some((file.to_owned(), blob?.read_only_text()?));
        Some(files.into_iter().zip(blobs).filter_map(text).collect())
    }

    /// Records of this plan, each with the edits that lead from it to `tree`: its own, then the latest.
    pub fn near(
        &self,
        plan: &PlanRunner,
        tree: &Tree,
        detail: Detail,
    ) -> impl Iterator<Item = (Record, Vec<Edit>)> {
        let mut names = self.files.names();
        if !names.is_empty() {
            let surroundings = self.surroundings.get_or_init(|| self.survey(plan).digest);
            let key = self.key(plan, surroundings);
            let own = format!("{key}-{}", tree.digest());
            names.retain(|name| name.starts_with(&key));
            names.sort_by_key(|name| *name != own);
        }
        names.into_iter().take(CANDIDATES).filter_map(move |name| {
            let record = serde_json::from_str(&self.files.read(&name)?).ok();
            let record: Record = record.filter(Record::is_fresh)?;
            let edits = record.tree.edits_to(tree, &self.repo, detail).ok()?;
            if edits.is_empty() {
                self.files.mark_used(&name);
            }
            Some((record, edits))
        })
    }

    /// Does nothing if a file has changed since the job began, since nobody can tell what the tests saw.
    pub fn keep(&self, plan: &PlanRunner, mut record: Record) {
        let surroundings = self.survey(plan);
        if surroundings.last_change >= self.opened {
            return;
        }
        record.mask(&self.masker);
        let key = self.key(plan, &surroundings.digest);
        let json = serde_json::to_string(&record).expect("a record is plain data");
        self.files
            .write(&format!("{key}-{}", record.tree.digest()), &json);
    }

    fn survey(&self, plan: &PlanRunner) -> Surroundings {
        Surroundings::survey(&self.host, &self.state_dir, &plan.tools())
    }

    fn key(&self, plan: &PlanRunner, surroundings: &str) -> String {
        digest::of([
            FORMAT,
            env!("CARGO_PKG_VERSION"),
            &self.host.root.to_string_lossy(),
            &self.host.select.join("\n"),
            &self.sandbox,
            &plan.identity(),
            surroundings,
        ])
    }
}
