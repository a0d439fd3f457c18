//! Looks for a slip inside a larger edit, by taking its small parts back one at a time.

use super::signs::LogicEdit;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::parallel;
use crate::testing::{Splice, TestResult};

/// An operator, a name, a `not`, a `+ 1`.
const MAX_TOKENS: usize = 3;
const MAX_TRIALS: usize = 8;

pub(super) fn is_among(
    case: &RepairCase,
    edits: &[LogicEdit],
    failures: &[&TestResult],
) -> Result<bool> {
    let mut small: Vec<&LogicEdit> = edits.iter().filter(|it| it.tokens <= MAX_TOKENS).collect();
    small.sort_by_key(|it| it.tokens);
    small.truncate(MAX_TRIALS);
    let request = case.baseline.request_for(failures.iter().copied());
    let mends_when_taken_back = |edit: &&LogicEdit| -> Result<bool> {
        let mut files = Files::new(case.repo, case.start);
        let splice = Splice {
            range: edit.range.clone(),
            text: if edit.range.is_empty() {
                format!(" {} ", edit.old)
            } else {
                edit.old.clone()
            },
        };
        files.splice(&edit.file, &[splice])?;
        let suite = case.bed.run(&files.overlay, &request)?;
        Ok(!suite.mended(failures.iter().copied()).is_empty())
    };
    let results = parallel::map(&small, case.bed.jobs(), mends_when_taken_back);
    Ok(results
        .into_iter()
        .collect::<Result<Vec<bool>>>()?
        .contains(&true))
}
