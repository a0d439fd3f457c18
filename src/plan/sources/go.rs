//! The tests of each Go module.

use super::{Chain, chain_of, make};
use crate::error::Result;
use crate::git::path;
use crate::lang::Language;
use crate::plan::scope::Scope;
use crate::plan::tree::Tree;
use crate::plan::{Choices, projects};

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let mut chains = Vec::new();
    for folder in projects::with_manifest(tree, choices.folder, "go.mod") {
        if has_tests(tree, folder) {
            let scope = Scope::new(folder, path::join(folder, "go.mod")).for_language(Language::Go);
            let convention = chain_of(tree, "go test ./...", &scope);
            chains.push(make::test_target_or(tree, folder, Language::Go, convention));
        }
    }
    Ok(chains)
}

/// Those of a module inside it are not its own.
fn has_tests(tree: &Tree, module: &str) -> bool {
    let is_own = |file: &str| {
        path::ancestors(file).find(|folder| tree.has(folder, "go.mod")) == Some(module)
    };
    tree.files_under(module)
        .any(|file| file.ends_with("_test.go") && is_own(file))
}

#[test]
fn only_a_module_with_tests_of_its_own_is_run() {
    let files = [
        ("go.mod", ""),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
        ("testdata/go.mod", ""),
    ];
    assert_eq!(
        crate::plan::examples::steps(&files),
        ["Tests go test ./... (in api)"]
    );
}
