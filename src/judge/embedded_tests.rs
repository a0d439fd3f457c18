//! A repair may not change the tests inside a source file either.

use super::paths::Paths;
use super::rules::PROTECTED_TEST;
use super::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Role, canonical, line_of};
use crate::rules::testing::{doc_examples, embedded_tests, marks_on};
use crate::rules::{Document, Versions};

pub(super) fn check(files: &[Versions<'_>], paths: &Paths<'_>, verdict: &mut VerdictBuilder) {
    for file in files {
        let path = &file.change.path;
        if file.role() == Role::Source
            && !paths.is_allowed(path)
            && let Some(line) = edited_test_code(file).or_else(|| edited_doc_example(file, paths))
        {
            let finding = "The patch changes tests inside a source file.";
            verdict.add(
                PROTECTED_TEST,
                Blocks::Repairs,
                Some(path),
                Some(line),
                finding,
            );
        }
    }
}

/// The line of the first test item that differs, or 0 if one is only gone.
fn edited_test_code(file: &Versions<'_>) -> Option<usize> {
    let items = |side: &Option<Document>| -> Vec<(String, usize)> {
        let read = side.as_ref().map(|it| it.briefly(test_items));
        read.unwrap_or_default()
    };
    let (old, new) = (items(&file.old), items(&file.new));
    let differing = new
        .iter()
        .find(|(code, _)| !old.iter().any(|(known, _)| known == code));
    differing
        .map(|(_, line)| *line)
        .or((new.len() < old.len()).then_some(0))
}

/// The code of each, without its layout, and its line.
fn test_items(document: &Document) -> Vec<(String, usize)> {
    let code = |item| {
        let source = document.source()?;
        let code = marks_on(source, item) + &canonical(source, item);
        Some((code, line_of(item)))
    };
    embedded_tests(document)
        .into_iter()
        .filter_map(code)
        .collect()
}

/// Examples may be added. They count only where the suite runs them.
fn edited_doc_example(file: &Versions<'_>, paths: &Paths<'_>) -> Option<usize> {
    let old = file.old.as_ref()?;
    if !old.spec()?.tests.doc_tests()?.run_by_default && !paths.runs_tests_from(&old.path) {
        return None;
    }
    let now = file.new.as_ref().map(doc_examples).unwrap_or_default();
    let lost = doc_examples(old)
        .into_iter()
        .find(|old| !now.iter().any(|new| new.code.starts_with(&old.code)))?;
    Some(
        lost.line
            .min(file.new.as_ref().map_or(0, |new| new.text.lines().count())),
    )
}
