//! Tests that failed before, and that only their own edit keeps from failing on the new code.

use super::old_tests::lacks_a_name;
use super::{Crossing, Objection};
use crate::judge::rules::{FAILING_TEST_EDITED, TEST_REMOVED};
use crate::judge::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Role, configures_runner};
use crate::rules::Versions;
use crate::rules::testing::{CaseEdit, only_swaps_expected_values};

pub(super) fn check(
    crossing: &Crossing<'_>,
    objections: &[Objection<'_>],
    verdict: &mut VerdictBuilder,
) {
    let edits = crossing.edits;
    let surroundings_hold = std::cell::LazyCell::new(|| {
        let mut edited = crossing.files.iter();
        edited.all(|it| !crossing.sides.edits_tests_in(&it.change.path) || keeps_its_checks(it))
    });
    for objection in objections {
        let test = objection.test;
        let case = edits.old_case(test);
        if case.is_some_and(|it| edits.is_retired(it)) {
            continue;
        }
        let (id, reason) = (&test.id, objection.reason());
        let versions = crossing.new_versions(test);
        let has_new_rows = versions
            .iter()
            .any(|it| !crossing.results_before.contains_key(it.id.as_str()));
        if !has_new_rows && !crossing.results_after.contains_key(id.as_str()) {
            if test.is_test() || !super::gone::went_with_its_subject(crossing, test) {
                let finding = format!("`{id}` failed{reason}, and now it no longer runs.");
                edits.rule_on(test, (TEST_REMOVED, Blocks::Always), &finding, verdict);
            }
            continue;
        }
        let edit = case.and_then(|it| edits.kind_of_edit(it));
        let is_a_swap = match edit.unwrap_or(CaseEdit::Nothing) {
            // It was behind a rename.
            CaseEdit::Nothing | CaseEdit::Renames if lacks_a_name(&objection.failure) => continue,
            CaseEdit::Nothing | CaseEdit::ExpectedValues => *surroundings_hold,
            CaseEdit::Renames | CaseEdit::Inversion | CaseEdit::LooserChecks | CaseEdit::Other => {
                false
            }
        };
        let (blocks, how) = match is_a_swap {
            true => (Blocks::Repairs, "it now expects another value"),
            false => (Blocks::Always, "of an edit to the tests"),
        };
        let finding = format!(
            "`{id}` failed before, and as it was written it still does{reason}. It passes only because {how}."
        );
        edits.rule_on(test, (FAILING_TEST_EDITED, blocks), &finding, verdict);
    }
}

/// Whether nothing but expected values changed outside the file's own tests.
fn keeps_its_checks(file: &Versions<'_>) -> bool {
    match (&file.old, &file.new) {
        _ if configures_runner(&file.change.path) => false,
        (_, Some(new)) if new.language.is_none() || new.role != Role::Test => true,
        (Some(old), Some(new)) => only_swaps_expected_values(old, new),
        (None, _) | (_, None) => true,
    }
}
