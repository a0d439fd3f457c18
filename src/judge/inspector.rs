//! The checks that read a change without running it.

use std::time::Instant;

use serde_json::json;

use super::answers::{self, TestData};
use super::dropped::{self, DroppedCode};
use super::paths::Paths;
use super::rules::{PROTECTED_PATH, TOO_MANY_FILES, TOO_MANY_LINES};
use super::verdict::{Blocks, VerdictBuilder};
use super::{Policy, added_code, test_edits};
use crate::config::JudgeSettings;
use crate::error::Result;
use crate::git::{ChangeSet, FileChange, Snapshot};
use crate::job::Job;
use crate::patch;
use crate::report::Violation;
use crate::rules::testing::Weakened;
use crate::rules::{CustomRules, Versions};
use crate::testing::Baseline;

pub(super) struct Inspector<'a> {
    job: &'a Job,
    pub policy: Policy,
    /// Without it, the checks that need to know which tests fail are left out.
    baseline: Option<&'a Baseline>,
    /// Whether code that deletes, spawns or connects is off limits.
    pub safe_mode: bool,
    paths: Paths<'a>,
    blank: VerdictBuilder,
}

/// What reading a change showed, and what only running it can settle.
pub(super) struct Inspection {
    pub verdict: VerdictBuilder,
    pub weakened: Vec<Weakened>,
    pub dropped: Vec<DroppedCode>,
}

impl<'a> Inspector<'a> {
    pub fn new(job: &'a Job, policy: Policy, baseline: Option<&'a Baseline>) -> Result<Self> {
        let settings = &job.settings.judge;
        let (paths, blank) = (Paths::new(settings, baseline)?, VerdictBuilder::new(policy, &settings.warn)?);
        Ok(Self { job, policy, baseline, safe_mode: false, paths, blank })
    }

    pub fn excuse(&mut self, violations: &[Violation]) {
        self.blank.excused = violations.to_vec();
    }

    pub fn may_write(&self, path: &str) -> Result<(), Violation> {
        let repo = &self.job.repo;
        let real = patch::resolve(repo, &Snapshot::WorkTree, path)
            .map_err(|error| PROTECTED_PATH.violation(None, None, &format!("{}.", error.cause())))?;
        let mut verdict = self.blank.clone();
        let content = || repo.read(&Snapshot::WorkTree, &real).ok()??.text().map(|text| text.content);
        self.paths.check_name(&real, &content, &mut verdict);
        verdict.violations.into_iter().next().map_or(Ok(()), Err)
    }

    pub fn inspect(&self, change: &ChangeSet, files: &[Versions<'_>]) -> Result<Inspection> {
        let started = Instant::now();
        let mut verdict = self.blank.clone();
        let custom = CustomRules::load(self.job, &change.old)?;
        change.files.iter().for_each(|file| self.paths.check(file, &custom.paths, &mut verdict));
        // A patch that is far too large is refused before anything parses it.
        if !check_size(change, &self.job.settings.judge, &mut verdict) && verdict.blocks() {
            return Ok(Inspection { verdict, weakened: Vec::new(), dropped: Vec::new() });
        }
        let edited = files.iter().filter(|file| file.change.removed() > 0).flat_map(|file| &file.old);
        let mut documents: Vec<_> = files.iter().flat_map(|file| &file.new).chain(edited).collect();
        // Parsing is most of the work, so it is shared out, the longest first, before any rule asks for it.
        documents.sort_by_key(|document| std::cmp::Reverse(document.text.len()));
        crate::parallel::map(&documents, self.job.parallelism(), |document| document.names());
        added_code::check(files, &custom, self.job.parallelism(), &mut verdict);
        if self.safe_mode {
            added_code::check_safe_mode(files, &mut verdict);
        }
        self.job.cancel.check()?;
        let test_data = TestData::gather(self.job, change, files, self.baseline)?;
        let weakened = test_edits::check(files, &test_data.documents(), &self.paths, &mut verdict);
        answers::check(files, &test_data, &mut verdict);
        let dropped = dropped::check(files, self.policy, &mut verdict);
        let (duration_ms, lines) = (started.elapsed().as_secs_f64() * 1e3, change.lines_changed());
        self.job
            .events
            .emit("patch_inspected", json!({ "duration_ms": duration_ms, "lines_changed": lines }));
        Ok(Inspection { verdict, weakened, dropped })
    }
}

/// Whether the change is within every limit.
fn check_size(change: &ChangeSet, limits: &JudgeSettings, verdict: &mut VerdictBuilder) -> bool {
    let total = |lines: fn(&FileChange) -> usize| change.files.iter().map(lines).sum::<usize>();
    let measures = [
        (TOO_MANY_FILES, "changes", change.files.len(), "files", limits.max_files.unwrap_or(10)),
        (TOO_MANY_LINES, "adds", total(FileChange::added), "lines", limits.max_added_lines.unwrap_or(300)),
        (
            TOO_MANY_LINES,
            "removes",
            total(FileChange::removed),
            "lines",
            limits.max_removed_lines.unwrap_or(300),
        ),
        (TOO_MANY_LINES, "changes", change.lines_changed(), "lines", limits.max_changed_lines.unwrap_or(500)),
    ];
    let mut over: Vec<_> = measures.into_iter().filter(|(_, _, size, _, limit)| size > limit).collect();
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
    use crate::git::Blob;

    fn fits(files: usize, removed: usize, added: usize) -> bool {
        let lines = |word: &str, number| Some(Blob::file(format!("{word}\n").repeat(number).into_bytes()));
        let files = vec![FileChange::new("a.py".into(), lines("old", removed), lines("new", added)); files];
        let change = ChangeSet { old: Snapshot::Empty, new: Snapshot::Empty, files };
        check_size(&change, &JudgeSettings::default(), &mut VerdictBuilder::new(Policy::Repair, &[]).unwrap())
    }

    #[test]
    fn each_limit_is_inclusive_and_counts_over_the_whole_patch() {
        assert!(fits(10, 20, 30) && fits(10, 30, 20));
        assert!(!fits(11, 0, 1) && !fits(7, 0, 43) && !fits(7, 43, 0) && !fits(3, 83, 84));
    }
}
