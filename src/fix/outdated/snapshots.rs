//! Has the test runner write its snapshots anew.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::git::Overlay;
use crate::lang::{Role, role_of};
use crate::testing::{Baseline, TestResult};
use crate::tools::snapshots::{SIGNS, updating_command};

/// `overlay` with what the runners write among the tests. `state` is that of the tests with `overlay`.
pub(super) fn updated(case: &RepairCase, overlay: &Overlay, state: &Baseline) -> Result<Overlay> {
    let (files, mut overlay) = (Files::new(case.repo, overlay), overlay.clone());
    let mut failing: Vec<&TestResult> = Vec::new();
    for test in state.target_results().filter(|it| it.is_test()) {
        let document = test
            .file
            .as_deref()
            .map(|it| files.document(it))
            .transpose()?
            .flatten();
        let text = (document.map(|it| it.text).unwrap_or_default() + &test.message).to_lowercase();
        failing.extend(SIGNS.iter().any(|sign| text.contains(sign)).then_some(test));
    }
    for index in BTreeSet::from_iter(failing.iter().map(|it| it.step)) {
        let Some(command) = state
            .suite
            .step(index)
            .and_then(|it| updating_command(&it.step))
        else {
            continue;
        };
        // An inline snapshot stands in its test's own file.
        let may_hold_one = |file: &&str| {
            role_of(file) == Role::Test || failing.iter().any(|it| it.file.as_deref() == Some(file))
        };
        let paths = files.paths()?;
        let written = case.bed.rewrite(
            &overlay,
            index,
            &command,
            paths.iter().map(String::as_str).filter(may_hold_one),
        )?;
        overlay.extend(written);
    }
    Ok(overlay)
}
