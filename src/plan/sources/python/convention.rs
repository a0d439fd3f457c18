//! How Python tests run where the project does not say: with pytest, or with unittest's discovery.

use std::collections::BTreeSet;

use super::project::Project;
use crate::git::path;
use crate::plan::sources::{Chain, chain_of};
use crate::plan::tree::Tree;
use crate::plan::words::quote;

/// Test files are fetched this many at a time, since the first few usually settle the question.
const FILES_AT_ONCE: usize = 256;

pub(super) fn tests(tree: &Tree, project: &Project) -> Chain {
    let pytest_collects =
        |file: &String| path::file_name(file).starts_with("test_") || file.ends_with("_test.py");
    if !project.configures_pytest && !project.test_files.iter().any(pytest_collects) {
        return discovery(tree, project);
    }
    let mut line = String::from("python -m pytest");
    for inner in &project.inner {
        line += &format!(" --ignore={}", quote(inner));
    }
    let mut steps = chain_of(tree, &line, &project.scope("Python's convention"));
    if !project.configures_pytest && !any_test_needs_pytest(tree, project) {
        steps[0].fallback = discovery(tree, project);
    }
    steps
}

/// Discovery enters only packages, so each plain folder with tests needs a run of its own.
fn discovery(tree: &Tree, project: &Project) -> Chain {
    let is_package = |folder: &str| tree.has(&project.folder, &path::join(folder, "__init__.py"));
    let mut lines = BTreeSet::new();
    for file in &project.test_files {
        let mut line = String::from("python -m unittest discover");
        let start = path::ancestors(path::parent(file)).find(|folder| !is_package(folder));
        if let Some(start) = start.filter(|start| !start.is_empty()) {
            line += &format!(" -s {}", quote(start));
        }
        if !path::file_name(file).starts_with("test") {
            line += " -p '*_test.py'";
        }
        lines.insert(line);
    }
    lines
        .iter()
        .flat_map(|line| chain_of(tree, line, &project.scope("Python's convention")))
        .collect()
}

fn any_test_needs_pytest(tree: &Tree, project: &Project) -> bool {
    let files: Vec<String> = project
        .test_files
        .iter()
        .map(|file| path::join(&project.folder, file))
        .collect();
    files.chunks(FILES_AT_ONCE).any(|files| {
        tree.prefetch(&files.iter().map(String::as_str).collect::<Vec<_>>());
        files
            .iter()
            .filter_map(|file| tree.text("", file))
            .any(|text| needs_pytest(&text))
    })
}

/// unittest would pass over a test that is a function, or is in a class with no base.
fn needs_pytest(source: &str) -> bool {
    let signs = ["import pytest", "from pytest", "def test", "async def test"];
    source.lines().any(|line| {
        signs.iter().any(|sign| line.starts_with(sign))
            || (line.starts_with("class Test") && !line.contains('('))
    })
}
