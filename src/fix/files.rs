//! The project's files with edits over them, for a repairer that makes several in a row.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::git::{Overlay, Repo, Snapshot, path};
use crate::lang::{Language, Role, role_of, uses_of};
use crate::rules::Document;
use crate::rules::testing::embedded_tests;
use crate::testing::{Splice, Subject};

/// A larger file is generated.
const MAX_FILE_BYTES: usize = 1 << 20;

pub(super) struct Files<'a> {
    repo: &'a Repo,
    pub overlay: Overlay,
    /// Whether an edit so far was to a test.
    pub edits_tests: bool,
}

impl<'a> Files<'a> {
    pub fn new(repo: &'a Repo, overlay: &Overlay) -> Self {
        Self {
            repo,
            overlay: overlay.clone(),
            edits_tests: false,
        }
    }

    pub fn paths(&self) -> Result<Vec<String>> {
        let mut paths = self.repo.files(&Snapshot::WorkTree)?;
        paths.retain(|file| self.repo.absolute(file).exists());
        Ok(paths)
    }

    fn subject(&self, path: &str) -> Result<Option<Subject>> {
        let blob = match self.overlay.get(path) {
            Some(edited) => edited.clone(),
            // A runner's report is the tests' word, so its paths are confined like any other input.
            None if path::normalize(path).as_deref() != Some(path) => None,
            None => self.repo.read(&Snapshot::WorkTree, path)?,
        };
        let blob = blob.filter(|blob| blob.bytes.len() <= MAX_FILE_BYTES);
        Ok(blob.and_then(|blob| {
            let (path, text) = (path.into(), blob.text()?);
            Some(Subject { path, blob, text })
        }))
    }

    pub fn document(&self, path: &str) -> Result<Option<Document>> {
        let subject = self.subject(path)?;
        Ok(subject.map(|it| Document::new(path, it.text.content)))
    }

    /// The project's own files that have `word` in them, and whose code can use that of `module`.
    pub fn mentioning(&self, word: &str, module: &str) -> Result<Vec<Document>> {
        let grep = ["grep", "--untracked", "-lzwF", "-e", word];
        let found = self.repo.try_git(&grep, b"")?.stdout;
        let mut paths: BTreeSet<String> = found
            .split(|byte| *byte == 0)
            .map(path::from_bytes)
            .collect();
        paths.extend(self.overlay.keys().cloned());
        let family = |file: &str| Language::of(file).map(Language::family);
        let mut documents = Vec::new();
        for file in paths.iter().filter(|file| family(file) == family(module)) {
            if matches!(role_of(file), Role::Source | Role::Test) {
                documents.extend(self.document(file)?);
            }
        }
        documents.retain(|it| uses_of(word, &it.text).next().is_some());
        Ok(documents)
    }

    /// A splice that overlaps an earlier one is left out. Returns whether the file changed.
    pub fn splice(&mut self, path: &str, splices: &[Splice]) -> Result<bool> {
        let mut apart: Vec<&Splice> = Vec::new();
        for splice in splices {
            let overlaps = |other: &&Splice| {
                *other == splice
                    || other.range.start < splice.range.end && splice.range.start < other.range.end
            };
            if !apart.iter().any(overlaps) {
                apart.push(splice);
            }
        }
        let Some(subject) = self.subject(path)? else {
            return Ok(false);
        };
        let Some(blob) = subject.spliced(&apart).filter(|it| *it != subject.blob) else {
            return Ok(false);
        };
        let document = Document::new(path, subject.text.content);
        let is_edited = |test: &crate::lang::Node<'_>| {
            apart
                .iter()
                .any(|it| test.byte_range().contains(&it.range.start))
        };
        self.edits_tests |=
            document.role == Role::Test || embedded_tests(&document).iter().any(is_edited);
        self.overlay.insert(path.into(), Some(blob));
        Ok(true)
    }
}
