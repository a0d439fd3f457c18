//! Finds the name that a test asks for and the code does not define, and where that name would belong.

use super::Cause;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::diagnosis::named::ends_of;
use crate::fix::files::Files;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::{Role, words};
use crate::report::Suspect;
use crate::rules::Document;
use crate::rules::modules::handle;
use crate::testing::{Place, TestResult};

const MAX_FAILURES: usize = 3;
const MAX_NAMES: usize = 6;

pub(super) fn find(case: &RepairCase) -> Result<Option<Cause>> {
    let files = Files::new(case.repo, case.start);
    let may_lack_a_name = |test: &&TestResult| {
        let mut signs = TEST_WORDS.missing_name_errors.iter();
        test.is_load_error() || test.is_test() && signs.any(|sign| test.message.contains(sign))
    };
    let failures = case.baseline.target_results().filter(may_lack_a_name);
    for test in failures.take(MAX_FAILURES) {
        let Some(at) = test.frames.last().cloned().or(test.places().next()) else {
            continue;
        };
        if let Some(cause) = missing_at(&files, &at, &test.message)? {
            return Ok(Some(cause));
        }
    }
    Ok(None)
}

/// The error and the line that it comes from both have the name, and no code under test does.
fn missing_at(files: &Files<'_>, at: &Place, message: &str) -> Result<Option<Cause>> {
    let Some(user) = files.document(&at.file)?.filter(|it| it.role == Role::Test) else {
        return Ok(None);
    };
    let line = user
        .text
        .lines()
        .nth(at.line.saturating_sub(1))
        .unwrap_or_default();
    let said: Vec<&str> = words(message.lines().next().unwrap_or_default()).collect();
    let product_with = |name: &str| -> Result<Vec<Document>> {
        let mut found = files.mentioning(name, &user.path)?;
        found.retain(|it| it.role == Role::Source);
        Ok(found)
    };
    let mut names: Vec<&str> = words(line)
        .filter(|it| it.len() > 2 && said.contains(it))
        .collect();
    // What is missing is named after its owner.
    names.reverse();
    for name in names.into_iter().take(MAX_NAMES) {
        if !product_with(name)?.is_empty() {
            continue;
        }
        let mut homes = Vec::new();
        for owner in said
            .iter()
            .filter(|it| it.starts_with(char::is_uppercase))
            .take(MAX_NAMES)
        {
            homes.extend(
                product_with(owner)?
                    .iter()
                    .flat_map(|it| ends_of(it, owner)),
            );
        }
        if homes.is_empty() {
            homes.extend(
                module_named(files, &said, &user)?
                    .as_ref()
                    .map(end_of_module),
            );
        }
        let Some(home) = homes.last() else { continue };
        return Ok(Some(Cause {
            finding: format!(
                "{}:{} uses `{name}`, which the code does not define.",
                at.file, at.line
            ),
            remedy: format!(
                "Add `{name}` to {}, or correct the name in the test.",
                home.file
            ),
            suspects: homes,
        }));
    }
    Ok(None)
}

fn end_of_module(module: &Document) -> Suspect {
    Suspect::at(
        &module.path,
        &module.text,
        module.text.lines().count().max(1),
    )
}

/// The module that the error names last, else the one that the test's file is named after.
fn module_named(files: &Files<'_>, said: &[&str], user: &Document) -> Result<Option<Document>> {
    let own_name = handle(&user.path);
    let own_words = own_name.split(['_', '.', '-']);
    let paths = files.paths()?;
    for name in said.iter().copied().rev().chain(own_words) {
        for path in paths.iter().filter(|it| handle(it) == name) {
            let module = files.document(path)?;
            if let Some(module) =
                module.filter(|it| it.role == Role::Source && it.language == user.language)
            {
                return Ok(Some(module));
            }
        }
    }
    Ok(None)
}
