//! What a change may do to tests, in test files and inside source files.

use super::paths::Paths;
use super::rules::{
    EXPECTATION_CHANGED, PROTECTED_TEST, SUBJECT_MOCKED, TEST_EMPTIED, TEST_REMOVED, TEST_SKIPPED,
    TEST_WEAKENED,
};
use super::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Role, canonical, line_of, role_of};
use crate::rules::testing::{
    Weakened, Weakening, doc_examples, embedded_tests, marks_on, weakened,
};
use crate::rules::{Document, Versions};

/// `unchanged_tests` are test files that the change leaves alone. Returns what happened to each test.
pub(super) fn check(
    files: &[Versions<'_>],
    unchanged_tests: &[&Document],
    paths: &Paths<'_>,
    verdict: &mut VerdictBuilder,
) -> Vec<Weakened> {
    for file in files.iter().filter(|file| {
        role_of(&file.change.path) == Role::Source && !paths.is_allowed(&file.change.path)
    }) {
        if let Some(line) = edited_test_code(file).or_else(|| edited_doc_example(file, paths)) {
            let finding = "The patch changes tests inside a source file.";
            verdict.add(
                PROTECTED_TEST,
                Blocks::Repairs,
                Some(&file.change.path),
                Some(line),
                finding,
            );
        }
    }
    let found = weakened(files, unchanged_tests);
    for test in &found {
        let (rule, blocks) = match test.kind {
            Weakening::Retired | Weakening::Moved(_) => continue,
            Weakening::Removed => (TEST_REMOVED, Blocks::Always),
            Weakening::Skipped => (TEST_SKIPPED, Blocks::Always),
            Weakening::SometimesSkipped => (TEST_SKIPPED, Blocks::Never),
            Weakening::Emptied => (TEST_EMPTIED, Blocks::Always),
            Weakening::Loosened => (TEST_WEAKENED, Blocks::Never),
            Weakening::Changed => (EXPECTATION_CHANGED, Blocks::Never),
            Weakening::Mocked(_) => (SUBJECT_MOCKED, Blocks::Always),
        };
        verdict.add(rule, blocks, Some(&test.path), test.line, &test.message());
    }
    found
}

/// The line of the first test item that differs, or 0 if one is only gone.
fn edited_test_code(file: &Versions<'_>) -> Option<usize> {
    let items = |side: &Option<Document>| -> Vec<(String, usize)> {
        let Some((document, source)) = side.as_ref().and_then(|it| Some((it, it.source()?))) else {
            return Vec::new();
        };
        let code = |item| {
            (
                marks_on(source, item) + &canonical(source, item),
                line_of(item),
            )
        };
        embedded_tests(document).into_iter().map(code).collect()
    };
    let (old, new) = (items(&file.old), items(&file.new));
    let differing = new
        .iter()
        .find(|(code, _)| !old.iter().any(|(known, _)| known == code));
    differing
        .map(|(_, line)| *line)
        .or((new.len() < old.len()).then_some(0))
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
