//! A change in two halves, its tests and its code, from which a checkout that mixes old and new is made.

use std::collections::{BTreeMap, HashSet};

use super::mixed_file::{MixedFile, Side};
use crate::error::Result;
use crate::git::{FileChange, Hunk, Overlay};
use crate::judge::runner::ChangeRunner;
use crate::judge::tool_settings;
use crate::lang::{Language, Role};
use crate::rules::Versions;

/// An edit to the product that can be taken back alone.
pub(super) struct CodeEdit {
    pub path: String,
    pub line: Option<usize>,
    /// For a file that can only be taken back whole: its old state.
    whole: Option<Overlay>,
}

struct EditedSource {
    file: MixedFile,
    old_path: String,
    /// The position of its first edit in [`Sides::code_edits`].
    first_edit: usize,
}

pub(super) struct Sides {
    old: Overlay,
    new: Overlay,
    /// Tests, helpers, data and runner config, as they were and as they are.
    old_tests: Overlay,
    new_tests: Overlay,
    /// By their new paths.
    sources: BTreeMap<String, EditedSource>,
    pub code_edits: Vec<CodeEdit>,
}

impl Sides {
    pub fn of(runner: &ChangeRunner<'_>, files: &[Versions<'_>]) -> Result<Self> {
        let results = runner.baseline.suite.tests.iter().filter(|it| it.is_test());
        let collected: HashSet<&str> = results.filter_map(|it| it.file.as_deref()).collect();
        let mut sides = Self {
            old: runner.old_overlay()?,
            new: runner.overlay.clone(),
            old_tests: Overlay::new(),
            new_tests: Overlay::new(),
            sources: BTreeMap::new(),
            code_edits: Vec::new(),
        };
        for file in files {
            let path = file.change.old_path();
            let is_a_page_of_examples = Language::of(path).is_none() && collected.contains(path);
            if is_a_page_of_examples || belongs_to_the_tests(file) {
                sides.add_test_file(file.change);
            } else {
                sides.add_product_file(file);
            }
        }
        Ok(sides)
    }

    fn add_test_file(&mut self, file: &FileChange) {
        self.old_tests.extend(self.as_it_was(file));
        let paths = file.without_rename().into_iter();
        self.new_tests.extend(paths.map(|it| (it.path, it.new)));
    }

    fn add_product_file(&mut self, file: &Versions<'_>) {
        let path = &file.change.path;
        let Some(mixed) = MixedFile::of(file) else {
            let whole = Some(self.as_it_was(file.change));
            let (path, line) = (path.clone(), None);
            return self.code_edits.push(CodeEdit { path, line, whole });
        };
        let first_edit = self.code_edits.len();
        self.code_edits
            .extend(mixed.code_edits().map(|line| CodeEdit {
                path: path.clone(),
                line: Some(line),
                whole: None,
            }));
        let source = EditedSource {
            file: mixed,
            old_path: file.change.old_path().to_owned(),
            first_edit,
        };
        self.sources.insert(path.clone(), source);
    }

    /// The old side has each file as a checkout writes it, which may not be as git stores it.
    fn as_it_was(&self, file: &FileChange) -> Overlay {
        let checked_out = |it: FileChange| {
            let blob = self.old.get(&it.path).cloned().unwrap_or(it.old);
            (it.path, blob)
        };
        file.without_rename().into_iter().map(checked_out).collect()
    }

    pub fn edits_tests_in(&self, path: &str) -> bool {
        let source = self.sources.get(path);
        self.new_tests.contains_key(path) || source.is_some_and(|it| it.file.has_edited_tests())
    }

    /// The hunks of a file that belong to its tests.
    pub fn test_hunks(&self, file: &FileChange) -> Vec<Hunk> {
        let source = self.sources.get(&file.path);
        source.map_or_else(|| file.hunks.clone(), |it| it.file.test_hunks())
    }

    pub fn edits_tests(&self) -> bool {
        !self.new_tests.is_empty() || self.sources.values().any(|it| it.file.has_edited_tests())
    }

    pub fn edits_code(&self) -> bool {
        !self.code_edits.is_empty() || self.sources.iter().any(|(path, it)| *path != it.old_path)
    }

    pub fn base(&self) -> &Overlay {
        &self.old
    }

    pub fn new_tests_on_old_code(&self) -> Overlay {
        let mut overlay = self.old.clone();
        overlay.extend(self.new_tests.clone());
        for source in self
            .sources
            .values()
            .filter(|it| it.file.has_edited_tests())
        {
            let rendered = source.file.render(Side::New, |_| Side::Old);
            overlay.extend(rendered.map(|blob| (source.old_path.clone(), Some(blob))));
        }
        overlay
    }

    /// One side's tests on the new code, less these of [`Self::code_edits`].
    pub fn on_new_code(&self, tests: Side, taken_back: &[usize]) -> Overlay {
        let mut overlay = self.new.clone();
        if tests == Side::Old {
            overlay.extend(self.old_tests.clone());
        }
        let edits = || taken_back.iter().map(|&edit| &self.code_edits[edit]);
        overlay.extend(edits().filter_map(|it| it.whole.clone()).flatten());
        for (
            path,
            EditedSource {
                file, first_edit, ..
            },
        ) in &self.sources
        {
            let has_old_tests = tests == Side::Old && file.has_edited_tests();
            if has_old_tests || edits().any(|it| it.path == *path) {
                let side = |edit: usize| match taken_back.contains(&(first_edit + edit)) {
                    true => Side::Old,
                    false => Side::New,
                };
                let rendered = file.render(tests, side);
                overlay.extend(rendered.map(|blob| (path.clone(), Some(blob))));
            }
        }
        overlay
    }
}

/// A manifest does only if the change edits the runner's part of it, since new code may need the rest.
fn belongs_to_the_tests(file: &Versions<'_>) -> bool {
    let was_a_test = file.old.as_ref().is_some_and(|old| old.role == Role::Test);
    was_a_test || file.role() == Role::Test || tool_settings::edits_the_runner_s(file)
}
