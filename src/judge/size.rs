//! How large a repair may be.

use super::rules::{TOO_MANY_FILES, TOO_MANY_LINES};
use super::verdict::{Blocks, VerdictBuilder};
use crate::config::JudgeConfig;
use crate::git::{ChangeSet, FileChange};

/// Whether the change is within every limit.
pub(super) fn check(
    change: &ChangeSet,
    limits: &JudgeConfig,
    verdict: &mut VerdictBuilder,
) -> bool {
    let total = |lines: fn(&FileChange) -> usize| change.files.iter().map(lines).sum::<usize>();
    let measures = [
        (
            TOO_MANY_FILES,
            "changes",
            change.files.len(),
            "files",
            limits.max_files,
        ),
        (
            TOO_MANY_LINES,
            "adds",
            total(FileChange::added),
            "lines",
            limits.max_added_lines,
        ),
        (
            TOO_MANY_LINES,
            "removes",
            total(FileChange::removed),
            "lines",
            limits.max_removed_lines,
        ),
        (
            TOO_MANY_LINES,
            "changes",
            change.lines_changed(),
            "lines",
            limits.max_changed_lines,
        ),
    ];
    let mut over: Vec<_> = measures
        .into_iter()
        .filter(|(_, _, size, _, limit)| size > limit)
        .collect();
    over.dedup_by_key(|(rule, ..)| rule.id);
    for (rule, verb, size, unit, limit) in &over {
        let finding = format!("The patch {verb} {size} {unit}, and a repair's limit is {limit}.");
        verdict.add(rule, Blocks::Repairs, None, None, &finding);
    }
    over.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, Snapshot};
    use crate::judge::Policy;

    fn fits(files: usize, removed: usize, added: usize) -> bool {
        let lines =
            |word: &str, number| Some(Blob::file(format!("{word}\n").repeat(number).into_bytes()));
        let files =
            vec![FileChange::new("a.py".into(), lines("old", removed), lines("new", added)); files];
        let change = ChangeSet {
            old: Snapshot::Empty,
            new: Snapshot::Empty,
            files,
        };
        check(
            &change,
            &crate::config::Config::default().judge,
            &mut VerdictBuilder::new(Policy::Repair, &[]).unwrap(),
        )
    }

    #[test]
    fn each_limit_is_inclusive_and_counts_over_the_whole_patch() {
        assert!(fits(10, 20, 30) && fits(10, 30, 20));
        assert!(!fits(11, 0, 1) && !fits(7, 0, 43) && !fits(7, 43, 0) && !fits(3, 83, 84));
    }
}
