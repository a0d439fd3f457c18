//! Tests that are skipped with the change, and were not without it.

use super::Crossing;
use crate::judge::rules::TEST_SKIPPED;
use crate::judge::verdict::{Blocks, VerdictBuilder};
use crate::rules::testing::Weakening;
use crate::testing::TestResult;

pub(super) fn check(crossing: &Crossing<'_>, tests: &[&TestResult], verdict: &mut VerdictBuilder) {
    let edits = crossing.edits;
    for test in tests.iter().filter(|it| !crossing.runner.is_excused(it)) {
        let old = edits.old_case(test);
        let is_known = |kind: &Weakening| matches!(kind, Weakening::Retired | Weakening::Skipped);
        if old.is_some_and(|it| edits.fates(it).any(|it| is_known(&it.kind))) {
            continue;
        }
        let (id, file, line) = (&test.id, test.file.as_deref(), test.line);
        let never_runs = || {
            let new = edits.new_case(test).filter(|it| edits.is_fresh(it));
            new.is_some_and(|case| case.skipped() == Some(true))
        };
        let finding = if crossing.results_before.contains_key(id.as_str()) {
            format!("`{id}` ran before, and is now skipped or expected to fail.")
        } else if never_runs() {
            format!("`{id}` is new, and is always skipped or expected to fail.")
        } else {
            let message = format!("`{id}` is new, and was skipped here. Run it where it applies.");
            verdict.warn(TEST_SKIPPED, file, line, message);
            continue;
        };
        edits.rule_on(test, (TEST_SKIPPED, Blocks::Always), &finding, verdict);
    }
}
