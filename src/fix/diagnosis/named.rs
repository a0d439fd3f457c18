//! Suspects for failing tests that run none of the code's own lines, as when a class lacks a method.

use std::sync::Arc;

use super::Codebase;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::lang::{Role, line_of, words};
use crate::report::Suspect;
use crate::rules::Document;
use crate::rules::definitions::definitions;
use crate::testing::TestResult;

const MAX_TESTS: usize = 3;
const MAX_NAMES: usize = 8;

/// The first and the last line of each type that the tests' failures or their last lines name.
pub(super) fn definitions_in(
    case: &RepairCase,
    codebase: &Codebase,
    failing: &[Arc<TestResult>],
) -> Result<Vec<Suspect>> {
    let mut names: Vec<(&str, &str)> = Vec::new();
    for test in failing.iter().filter(|it| it.is_test()).take(MAX_TESTS) {
        let Some(file) = &test.file else { continue };
        for word in words(codebase.test_code(test)).chain(words(&test.message)) {
            if word.starts_with(char::is_uppercase) && names.iter().all(|(name, _)| *name != word) {
                names.push((word, file));
            }
        }
    }
    let (files, mut found) = (Files::new(case.repo, case.start), Vec::new());
    for (name, test_file) in names.into_iter().take(MAX_NAMES) {
        let modules = files.mentioning(name, test_file)?;
        let product = modules.iter().filter(|it| it.role == Role::Source);
        found.extend(product.flat_map(|module| ends_of(module, name)));
    }
    Ok(found)
}

/// The first and the last line of a definition.
pub(super) fn ends_of(module: &Document, name: &str) -> Vec<Suspect> {
    let all = definitions(module);
    let own = all.iter().find(|it| it.name == name && it.owner.is_empty());
    let ends = own
        .iter()
        .flat_map(|it| [line_of(it.node), it.node.end_position().row + 1]);
    let mut lines = Vec::from_iter(ends);
    lines.dedup();
    lines
        .into_iter()
        .map(|line| Suspect::at(&module.path, &module.text, line))
        .collect()
}
