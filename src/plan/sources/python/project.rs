//! Finds the folders that Python tests run from.

use std::collections::BTreeSet;

use crate::git::path;
use crate::lang::{Language, Role, role_of};
use crate::plan::projects::{below, is_borrowed, is_ours, is_test_folder};
use crate::plan::scope::Scope;
use crate::plan::tree::Tree;

/// Files that configure pytest if they hold this text.
const PYTEST_CONFIGS: [(&str, &str); 6] = [
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("setup.cfg", "[tool:pytest]"),
    ("tox.ini", "[pytest]"),
];
/// These mark a project of its own, even inside another.
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "manage.py"];
const TEST_RUNNERS: [&str; 4] = ["tox.ini", "tox.toml", "noxfile.py", "runtests.py"];
const OTHER_MARKERS: [&str; 2] = ["requirements.txt", "Pipfile"];

pub(super) struct Project {
    pub folder: String,
    /// Relative to `folder`.
    pub test_files: Vec<String>,
    /// The projects inside it that run their own tests, relative to `folder`.
    pub inner: Vec<String>,
    /// It has a config for pytest, or a `conftest.py`.
    pub configures_pytest: bool,
}

impl Project {
    fn new(tree: &Tree, folder: &str, inner: &[&str]) -> Self {
        let is_marked = is_marked(tree, folder);
        let is_own = |file: &&str| {
            !inner.iter().any(|other| path::is_under(file, other))
                && (is_marked || !is_borrowed(below(folder, path::parent(file))))
        };
        let files: Vec<&str> = tree.files_under(folder).filter(is_own).collect();
        let test_files = files.iter().filter(|file| is_test_file(file));
        let has_conftest = files
            .iter()
            .any(|file| path::file_name(file) == "conftest.py");
        Self {
            folder: folder.into(),
            test_files: test_files.map(|file| below(folder, file).into()).collect(),
            inner: inner
                .iter()
                .map(|other| below(folder, other).into())
                .collect(),
            configures_pytest: has_conftest || has_pytest_config(tree, folder),
        }
    }

    pub fn scope(&self, origin: impl Into<String>) -> Scope {
        Scope::new(&self.folder, origin).for_language(Language::Python)
    }
}

/// The project that the job started in or inside, or else those below it.
pub(super) fn find(tree: &Tree, started_in: &str) -> Vec<Project> {
    let top = top(tree, started_in);
    if !tree.files_under(top).any(|file| file.ends_with(".py")) {
        return Vec::new();
    }
    let top_is_marked = is_marked(tree, top);
    let is_project = |folder: &&str| {
        let is_marked = if top_is_marked {
            has_any(tree, folder, &MANIFESTS)
        } else {
            is_marked(tree, folder)
        };
        is_marked && !is_test_folder(below(top, folder))
    };
    let (mut inner, mut has_own_tests) = (BTreeSet::new(), false);
    for file in tree.files_under(top).filter(|file| is_test_file(file)) {
        let folders = path::ancestors(path::parent(file)).take_while(|folder| *folder != top);
        match folders.filter(is_project).last() {
            Some(owner) => _ = inner.insert(owner),
            None => has_own_tests = true,
        }
    }
    let runs_all_tests = (top_is_marked && has_own_tests)
        || has_pytest_config(tree, top)
        || has_any(tree, top, &TEST_RUNNERS);
    if runs_all_tests || inner.is_empty() {
        return vec![Project::new(tree, top, &[])];
    }
    let inner: Vec<&str> = inner.into_iter().collect();
    let ours = inner.iter().filter(|folder| is_ours(top, folder));
    let outer = has_own_tests.then(|| Project::new(tree, top, &inner));
    outer
        .into_iter()
        .chain(ours.map(|folder| Project::new(tree, folder, &[])))
        .collect()
}

/// The folder that the job started in, unless that is a part of a project above it.
fn top<'a>(tree: &Tree, start: &'a str) -> &'a str {
    let holds_tests = tree.files_under(start).any(is_test_file);
    // A folder with no Python in it belongs to some other project.
    let has_python = tree.files_under(start).any(|file| file.ends_with(".py"));
    if is_marked(tree, start) || !has_python {
        return start;
    }
    let above = path::ancestors(start).find(|folder| is_marked(tree, folder));
    // An app's tests need the settings of its Django site.
    let is_in_django_site = above.is_some_and(|folder| tree.has(folder, "manage.py"));
    if holds_tests && !is_test_folder(start) && !is_in_django_site {
        start
    } else {
        above.unwrap_or("")
    }
}

fn is_test_file(file: &str) -> bool {
    let name = path::file_name(file);
    if !name.ends_with(".py") || file.contains("site-packages/") {
        return false;
    }
    name.starts_with("test_")
        || name.ends_with("_test.py")
        || ["tests.py", "test.py"].contains(&name)
        || (name.starts_with("test") && role_of(file) == Role::Test)
}

fn is_marked(tree: &Tree, folder: &str) -> bool {
    let configs = PYTEST_CONFIGS.map(|(name, _)| name);
    [&configs[..], &MANIFESTS, &OTHER_MARKERS]
        .iter()
        .any(|names| has_any(tree, folder, names))
}

fn has_any(tree: &Tree, folder: &str, names: &[&str]) -> bool {
    names.iter().any(|name| tree.has(folder, name))
}

fn has_pytest_config(tree: &Tree, folder: &str) -> bool {
    PYTEST_CONFIGS
        .iter()
        .any(|(name, section)| tree.contains(folder, name, section))
}
