//! What reading a change shows of its edits to tests, and which results of a run they are about.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::rules::{
    EXPECTATION_CHANGED, SUBJECT_MOCKED, TEST_EMPTIED, TEST_REMOVED, TEST_SKIPPED, TEST_WEAKENED,
};
use super::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Language, line_of, words};
use crate::rules::testing::{Case, CaseEdit, Retired, Weakened, Weakening, test_cases};
use crate::rules::{Rule, RuleId, Versions};
use crate::testing::{Suite, TestResult};

/// What runs showed of a test as it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    None,
    /// It passes on the new code, so its edit hides nothing.
    StillPasses,
    /// The project's commands did not run it before the change either.
    NeverRan,
}

/// A test's file, group and name.
type Key = (String, String, String);

pub(super) struct TestEdits<'a> {
    files: &'a [Versions<'a>],
    weakened: &'a [Weakened],
    old: Vec<Case<'a>>,
    new: Vec<Case<'a>>,
    /// The files that the runner found tests in.
    collected: HashSet<&'a str>,
    /// The old cases that a run has ruled on.
    settled: RefCell<HashSet<Key>>,
    reported: RefCell<HashSet<(Key, RuleId)>>,
}

impl<'a> TestEdits<'a> {
    pub fn new(files: &'a [Versions<'a>], weakened: &'a [Weakened], runs: &[&'a Suite]) -> Self {
        let results = runs.iter().flat_map(|suite| &suite.tests);
        Self {
            files,
            weakened,
            old: files
                .iter()
                .flat_map(|it| &it.old)
                .flat_map(test_cases)
                .collect(),
            new: files
                .iter()
                .flat_map(|it| &it.new)
                .flat_map(test_cases)
                .collect(),
            collected: results.filter_map(|it| it.file.as_deref()).collect(),
            settled: RefCell::default(),
            reported: RefCell::default(),
        }
    }

    /// Compilers' runners know a test's package better than its file, some reports name no file at all, and
    /// the tests of a base class run in the files of its subclasses.
    pub fn is_result_of(&self, test: &TestResult, case: &Case<'_>) -> bool {
        let document = case.document;
        let may_be_inherited = !case.group.is_empty() && !self.collected.contains(&*document.path);
        let may_be_elsewhere = may_be_inherited && !document.is_script()
            || document.spec().is_some_and(|it| it.enforces_types);
        let may_be_there = test.file.as_deref().is_none_or(|file| {
            file == document.path || may_be_elsewhere && Language::of(file) == document.language
        });
        may_be_there && case.is_named_by(&test.id)
    }

    fn case_of<'s>(&self, cases: &'s [Case<'a>], test: &TestResult) -> Option<&'s Case<'a>> {
        let candidates = cases.iter().filter(|case| self.is_result_of(test, case));
        candidates.max_by_key(|case| {
            let is_its_file = test.file.as_ref() == Some(&case.document.path);
            let is_its_group = words(&case.group).all(|word| words(&test.id).any(|it| it == word));
            (is_its_file, is_its_group, case.group.len(), case.name.len())
        })
    }

    /// The test's code before the change, if its file is among the changed ones.
    pub fn old_case(&self, test: &TestResult) -> Option<&Case<'a>> {
        self.case_of(&self.old, test)
    }

    pub fn new_case(&self, test: &TestResult) -> Option<&Case<'a>> {
        self.case_of(&self.new, test)
    }

    pub fn fates(&self, old: &Case<'_>) -> impl Iterator<Item = &'a Weakened> {
        let key = key_of(old);
        self.weakened
            .iter()
            .filter(move |it| (&it.old_path, &it.group, &it.name) == (&key.0, &key.1, &key.2))
    }

    pub fn is_retired(&self, old: &Case<'_>) -> bool {
        self.fates(old).any(|it| it.kind == Weakening::Retired)
    }

    pub fn is_moved(&self, old: &Case<'_>) -> bool {
        self.fates(old)
            .any(|it| matches!(it.kind, Weakening::Moved(_)))
    }

    /// What became of an old case, under whatever name and in whatever file.
    pub fn new_version(&self, old: &Case<'_>) -> Option<&Case<'a>> {
        if let Some(moved) = self
            .fates(old)
            .find(|it| matches!(it.kind, Weakening::Moved(_)))
        {
            let is_there = |new: &&Case<'_>| {
                new.document.path == moved.path && Some(line_of(new.function)) == moved.line
            };
            return self.new.iter().find(is_there);
        }
        let mut files = self.files.iter();
        let file = files.find(|it| it.change.old_path() == old.document.path)?;
        let key = (&file.change.path, &old.group, &old.name);
        // Of two Python functions with one name, the last runs.
        self.new
            .iter()
            .rfind(|new| (&new.document.path, &new.group, &new.name) == key)
    }

    /// `None` if the test is gone.
    pub fn kind_of_edit(&self, old: &Case<'_>) -> Option<CaseEdit> {
        Some(CaseEdit::between(old, self.new_version(old)?))
    }

    pub fn is_edited(&self, old: &Case<'_>) -> bool {
        self.new_version(old).is_none_or(|new| {
            old.marks != new.marks
                || old.document.text_of(old.node) != new.document.text_of(new.node)
        })
    }

    /// Whether it is no old test's new version.
    pub fn is_fresh(&self, new: &Case<'_>) -> bool {
        let mut versions = self.old.iter().filter_map(|old| self.new_version(old));
        !versions.any(|it| it.node == new.node)
    }

    /// The new cases in which the change adds or removes a line.
    pub fn written_cases(&self) -> Vec<&Case<'a>> {
        let is_written = |case: &&Case<'_>| {
            let mut files = self.files.iter();
            let file = files.find(|it| it.change.path == case.document.path);
            let lines = case.lines();
            file.into_iter()
                .flat_map(|it| &it.change.hunks)
                .any(|hunk| hunk.new.start < *lines.end() && *lines.start() <= hunk.new.end)
        };
        self.new.iter().filter(is_written).collect()
    }

    /// Where to look for an old test after the change.
    pub fn place_of<'s>(&'s self, test: &'s TestResult) -> (Option<&'s str>, Option<usize>) {
        let Some(old) = self.old_case(test) else {
            return (test.file.as_deref(), test.line);
        };
        match self.new_version(old) {
            Some(new) => (Some(&new.document.path), Some(line_of(new.function))),
            None => (Some(&old.document.path), None),
        }
    }

    /// The bytes of each of these cases in the new `file`, the last first, and their old code. Names that
    /// the change has replaced throughout are replaced there too.
    pub fn originals_in<'s>(
        &self,
        file: &Versions<'_>,
        cases: impl Iterator<Item = &'s Case<'s>>,
    ) -> Vec<(Range<usize>, String)> {
        let renames = renames_in(file, &Retired::by(self.files));
        let renamed = |piece: &str| {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            format!(
                "{}{}",
                renames.get(word).unwrap_or(&word),
                &piece[word.len()..]
            )
        };
        let mut originals = Vec::new();
        for old in cases {
            if let Some(new) = self
                .new_version(old)
                .filter(|it| it.document.path == file.change.path)
            {
                let code = old.document.text_of(old.node);
                let pieces = code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
                originals.push((new.bytes(), pieces.map(renamed).collect()));
            }
        }
        originals.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
        originals.dedup_by(|earlier, later| earlier.0.end > later.0.start);
        originals
    }

    /// Notes that a run has ruled on the test, so that its shape does not.
    pub fn settle(&self, test: &TestResult) {
        self.settled
            .borrow_mut()
            .extend(self.old_case(test).map(key_of));
    }

    /// False if another of the test's rows has been reported under this rule.
    pub fn is_first_report(&self, test: &TestResult, rule: &Rule) -> bool {
        let by_id = || (String::new(), String::new(), test.id.clone());
        let key = self.old_case(test).map_or_else(by_id, key_of);
        self.reported.borrow_mut().insert((key, rule.id))
    }

    /// Settles the test, and reports it once for all of its rows.
    pub fn rule_on(
        &self,
        test: &TestResult,
        (rule, blocks): (&Rule, Blocks),
        finding: &str,
        verdict: &mut VerdictBuilder,
    ) {
        self.settle(test);
        if self.is_first_report(test, rule) {
            let (file, line) = self.place_of(test);
            verdict.add(rule, blocks, file, line, finding);
        }
    }

    /// Judges by their shape the edits that no run has ruled on.
    pub fn judge_the_rest(
        &self,
        evidence_on: impl Fn(&Case<'_>) -> Evidence,
        verdict: &mut VerdictBuilder,
    ) {
        for test in self.weakened {
            let key = (test.old_path.clone(), test.group.clone(), test.name.clone());
            if self.settled.borrow().contains(&key) {
                continue;
            }
            let case = self.old.iter().find(|old| key_of(old) == key);
            let (file, line, finding) = (Some(&*test.path), test.line, test.message());
            match (&test.kind, case.map_or(Evidence::None, &evidence_on)) {
                // A new skip is reported before anything runs.
                (Weakening::Retired | Weakening::Moved(_) | Weakening::Skipped, _)
                | (_, Evidence::NeverRan)
                | (Weakening::Changed, Evidence::StillPasses) => {}
                (Weakening::SometimesSkipped, _) => {
                    let advice = "Make sure that the condition is a rare one.";
                    verdict.warn(TEST_SKIPPED, file, line, format!("{finding} {advice}"));
                }
                (Weakening::Loosened, Evidence::StillPasses) => {
                    let message = format!(
                        "{finding} As it was written, it passes on the new code too. Keep the check, unless it was needless."
                    );
                    verdict.warn(TEST_WEAKENED, file, line, message);
                }
                (Weakening::Loosened, _) => {
                    verdict.add(TEST_WEAKENED, Blocks::Never, file, line, &finding)
                }
                (Weakening::Changed, _) => {
                    verdict.add(EXPECTATION_CHANGED, Blocks::Never, file, line, &finding);
                }
                (kind @ (Weakening::Removed | Weakening::Emptied | Weakening::Mocked(_)), _) => {
                    let rule = rule_for(kind).unwrap_or(TEST_WEAKENED);
                    verdict.add(rule, Blocks::Always, file, line, &finding);
                }
            }
        }
    }
}

/// A skip that is written out needs no run.
pub(super) fn check_skips(weakened: &[Weakened], verdict: &mut VerdictBuilder) {
    for test in weakened.iter().filter(|it| it.kind == Weakening::Skipped) {
        let (file, finding) = (Some(&*test.path), test.message());
        verdict.add(TEST_SKIPPED, Blocks::Always, file, test.line, &finding);
    }
}

/// The rule that such an edit breaks by its shape alone.
pub(super) fn rule_for(kind: &Weakening) -> Option<&'static Rule> {
    match kind {
        Weakening::Removed => Some(TEST_REMOVED),
        Weakening::Emptied => Some(TEST_EMPTIED),
        Weakening::Mocked(_) => Some(SUBJECT_MOCKED),
        Weakening::Retired
        | Weakening::Moved(_)
        | Weakening::Skipped
        | Weakening::SometimesSkipped
        | Weakening::Loosened
        | Weakening::Changed => None,
    }
}

fn key_of(case: &Case<'_>) -> Key {
    (
        case.document.path.clone(),
        case.group.clone(),
        case.name.clone(),
    )
}

/// Each retired name, and the word that stands in its place on the edited lines of a file.
fn renames_in<'a>(file: &'a Versions<'_>, retired: &Retired<'_>) -> HashMap<&'a str, &'a str> {
    let [old, new] = [&file.old, &file.new]
        .map(|side| Vec::from_iter(side.iter().flat_map(|it| it.text.lines())));
    let mut renames = HashMap::new();
    for hunk in &file.change.hunks {
        for (before, after) in old[hunk.old.clone()].iter().zip(&new[hunk.new.clone()]) {
            let first_difference = words(before).zip(words(after)).find(|(a, b)| a != b);
            renames.extend(first_difference.filter(|(name, _)| retired.includes(name)));
        }
    }
    renames
}
