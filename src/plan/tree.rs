//! The files of one snapshot, each read and parsed at most once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::formats::parse;
use crate::git::{Blob, Repo, Snapshot, path};

const MAX_FILE_BYTES: usize = 1 << 20;

/// Files that most plans need. Fetching them together saves git processes; any other is fetched on demand.
const OFTEN_READ: [&str; 14] = [
    "package.json",
    "pnpm-workspace.yaml",
    ".yarnrc.yml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "noxfile.py",
    "manage.py",
    "Makefile",
    "Cargo.toml",
    ".gitlab-ci.yml",
    ".pre-commit-config.yaml",
    "hatch.toml",
];

type Fetch<'a> = Box<dyn Fn(&[&str]) -> Result<Vec<Option<Blob>>> + 'a>;

/// A parsed file, or what is wrong with it.
type Document = Result<Rc<Value>, String>;

pub(super) struct Tree<'a> {
    /// Sorted.
    files: Vec<String>,
    fetch: Fetch<'a>,
    blobs: RefCell<HashMap<String, Option<Blob>>>,
    documents: RefCell<HashMap<String, Document>>,
    notes: RefCell<Vec<String>>,
    /// Readers take a file that git could not give for a missing one. The plan then ends in this error.
    failure: RefCell<Option<Error>>,
}

impl<'a> Tree<'a> {
    pub fn of_snapshot(repo: &'a Repo, snapshot: &'a Snapshot) -> Result<Self> {
        let mut files = repo.files(snapshot)?;
        let is_on_disk = |file: &String| repo.absolute(file).symlink_metadata().is_ok();
        match snapshot {
            Snapshot::WorkTree => files.retain(is_on_disk),
            Snapshot::Patched(overlay) => {
                files.retain(|file| overlay.contains_key(file) || is_on_disk(file))
            }
            Snapshot::Empty | Snapshot::Commit(_) | Snapshot::Index => {}
        }
        let tree = Self::new(files, Box::new(|paths| repo.read_all(snapshot, paths)));
        let is_often_read = |file: &&str| {
            OFTEN_READ.contains(&path::file_name(file)) || file.starts_with(".github/workflows/")
        };
        tree.prefetch(
            &tree
                .files_under("")
                .filter(is_often_read)
                .collect::<Vec<_>>(),
        );
        Ok(tree)
    }

    #[cfg(test)]
    pub fn in_memory(files: &'a [(&str, &str)]) -> Self {
        let blob = |wanted: &&str| {
            let (_, text) = files.iter().rfind(|(name, _)| name == wanted)?;
            Some(Blob::file(text.as_bytes()))
        };
        let names: std::collections::BTreeSet<String> =
            files.iter().map(|(name, _)| (*name).into()).collect();
        Self::new(
            names.into_iter().collect(),
            Box::new(move |paths| Ok(paths.iter().map(blob).collect())),
        )
    }

    fn new(files: Vec<String>, fetch: Fetch<'a>) -> Self {
        Self {
            files,
            fetch,
            blobs: RefCell::default(),
            documents: RefCell::default(),
            notes: RefCell::default(),
            failure: RefCell::default(),
        }
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.files.binary_search(&path::join(folder, name)).is_ok()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        folder.is_empty() || self.files_under(folder).next().is_some()
    }

    /// Whether `relative` names a file or a folder, seen from `folder`.
    pub fn has_path(&self, folder: &str, relative: &str) -> bool {
        resolve(folder, relative).is_some_and(|path| self.has("", &path) || self.has_folder(&path))
    }

    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = path::join(folder, "");
        let first = self.files.partition_point(|file| *file < prefix);
        self.files[first..]
            .iter()
            .map(String::as_str)
            .take_while(move |file| file.starts_with(&prefix))
    }

    pub fn prefetch(&self, files: &[&str]) {
        let mut blobs = self.blobs.borrow_mut();
        let missing: Vec<&str> = files
            .iter()
            .copied()
            .filter(|file| !blobs.contains_key(*file))
            .collect();
        if missing.is_empty() {
            return;
        }
        match (self.fetch)(&missing) {
            Ok(fetched) => blobs.extend(missing.into_iter().map(String::from).zip(fetched)),
            Err(error) => *self.failure.borrow_mut() = Some(error),
        }
    }

    /// Decoded, and with `\n` for line endings.
    pub fn text(&self, folder: &str, name: &str) -> Option<String> {
        if !self.has(folder, name) {
            return None;
        }
        let file = path::join(folder, name);
        self.prefetch(&[&file]);
        let blob = self.blobs.borrow().get(&file)?.clone()?;
        if blob.oversized.is_some() || blob.bytes.len() > MAX_FILE_BYTES {
            self.note(format!(
                "{file} was not read, because it is larger than 1 MiB."
            ));
            return None;
        }
        Some(blob.read_only_text()?.replace("\r\n", "\n"))
    }

    pub fn contains(&self, folder: &str, name: &str, wanted: &str) -> bool {
        self.text(folder, name)
            .is_some_and(|text| text.contains(wanted))
    }

    /// A JSON, TOML or YAML file, and null if it is missing. The error names the file.
    pub fn try_document(&self, folder: &str, name: &str) -> Document {
        let file = path::join(folder, name);
        let mut documents = self.documents.borrow_mut();
        let document =
            documents
                .entry(file)
                .or_insert_with_key(|file| match self.text(folder, name) {
                    Some(text) => parse(file, &text).map(Rc::new),
                    None => Ok(Rc::default()),
                });
        document.clone()
    }

    /// Like [`Self::try_document`], but a file that does not parse is null too, and gets a note.
    pub fn document(&self, folder: &str, name: &str) -> Rc<Value> {
        self.try_document(folder, name).unwrap_or_else(|problem| {
            self.note(format!("{problem}. No steps were read from it."));
            Rc::default()
        })
    }

    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn into_notes(self) -> Result<Vec<String>> {
        self.failure
            .into_inner()
            .map_or(Ok(self.notes.into_inner()), Err)
    }
}

/// The repository path of `relative`, seen from `folder`. `None` if it leads out of the repository.
pub(super) fn resolve(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '~']) {
        None
    } else {
        path::normalize(&path::join(folder, relative))
    }
}

/// The strings of a list, or the one string that stands in its place.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}
