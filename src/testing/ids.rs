//! Test ids that are unique, and the same from one run to the next.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::TestResult;

/// What differs on each run: UUIDs, moments, long fractions, addresses, and long numbers in any base.
/// The listeners in Python and JavaScript use this pattern too.
pub(crate) const VOLATILE: &str = concat!(
    "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    "|(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T _])?[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.][0-9]+)?",
    "|[0-9]+[.][0-9]{6,}",
    "|(?:0x)?[0-9a-f]{8,}",
);

/// What stands in an id for a part that differs on each run.
pub(crate) const MASK: &str = "*";

/// `title` with its volatile parts masked. A part that the test's source spells out is no such part.
pub(crate) fn stable(title: &str, is_in_source: impl Fn(&str) -> bool) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(VOLATILE).expect("the pattern is valid"));
    PATTERN.replace_all(title, |found: &Captures<'_>| {
        if is_in_source(&found[0]) {
            found[0].to_owned()
        } else {
            MASK.to_owned()
        }
    })
}

/// The second test with an id gets `#2` after it, and so on.
pub(crate) fn number_duplicates(tests: &mut [TestResult]) {
    let mut uses = HashMap::<String, usize>::new();
    for test in tests {
        let plain = test.id.clone();
        while let Some(earlier) = uses.contains_key(&test.id).then(|| uses[&plain]) {
            uses.insert(plain.clone(), earlier + 1);
            test.id = format!("{plain}#{}", earlier + 1);
        }
        uses.insert(test.id.clone(), 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_source_does_not_spell_out_is_masked() {
        let source = |part: &str| "for total in [10000000, new_order()]".contains(part);
        assert_eq!(
            stable("ships 10000000 at 2026-01-02T03:04:05.678Z", source),
            "ships 10000000 at *Z"
        );
        assert_eq!(
            stable(
                "order 9f1c2b7a-0d3e-4c5f-8a6b-7c8d9e0f1a2b, 0.1234567",
                source
            ),
            "order *, *"
        );
        assert_eq!(
            stable("decodes 404 in 1.5 s", source),
            "decodes 404 in 1.5 s"
        );
    }

    #[test]
    fn a_number_that_a_title_already_has_is_passed_over() {
        let mut tests = ["a", "a#2", "a", "a"].map(|id| TestResult {
            id: id.into(),
            ..TestResult::default()
        });
        number_duplicates(&mut tests);
        assert_eq!(tests.map(|test| test.id), ["a", "a#2", "a#3", "a#4"]);
    }
}
