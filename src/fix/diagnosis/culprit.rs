//! Finds the fewest hunks of a change whose reversal mends the failing tests, by delta debugging.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use crate::delta_debugging::minimise;
use crate::edits::words;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::git::{Blob, ChangeSet, FileChange, Hunk, Mode, Overlay};
use crate::lang::{Role, role_of};
use crate::parallel;
use crate::report::Culprit;
use crate::testing::TestResult;
use crate::text::{clip, count, newline_of};

const MAX_TRIALS: usize = 120;
const MAX_TIME: Duration = Duration::from_secs(180);
/// More hunks than this, when time runs out, blame nothing in particular.
const MAX_CULPRITS: usize = 8;

pub(in crate::fix) struct Blame {
    pub culprits: Vec<Culprit>,
    /// The edits that take the culprits back.
    pub reversal: Overlay,
}

/// One hunk, or with none a whole file: added, deleted, renamed or not text.
#[derive(Clone, Copy)]
struct Part<'a> {
    file: &'a FileChange,
    hunk: Option<&'a Hunk>,
}

pub(in crate::fix) fn find(case: &RepairCase) -> Result<Option<Blame>> {
    let RepairCase {
        events, baseline, ..
    } = *case;
    // A check says itself where its problem is.
    let are_problems = baseline
        .target_results()
        .all(|it| it.is_problem() && !it.may_hide_tests());
    let Some(branch) = case.history.branch.as_ref().filter(|_| !are_problems) else {
        return Ok(None);
    };
    let newly_broken = case.history.newly_broken.clone();
    let parts = parts(branch);
    let (source, all): (Vec<usize>, Vec<usize>) = (
        (0..parts.len())
            .filter(|&index| role_of(&parts[index].file.path) != Role::Test)
            .collect(),
        (0..parts.len()).collect(),
    );
    // A test that came with the change cannot run on the base, but may pass on the base's code.
    let tests_are_new = newly_broken.is_empty();
    let tests = if tests_are_new {
        baseline.target_results().cloned().collect()
    } else {
        newly_broken
    };
    let mut trials = HunkRuns {
        case,
        parts: &parts,
        tests,
        results: HashMap::new(),
        started: Instant::now(),
    };
    events.stage(format!(
        "Looking for the culprit among {}",
        count(parts.len(), "hunk")
    ));
    let start = if source.len() == all.len() {
        (!tests_are_new).then_some(all)
    } else if !source.is_empty()
        && trials
            .first_that_mends(std::slice::from_ref(&source))?
            .is_some()
    {
        Some(source)
    } else {
        (!tests_are_new).then_some(all)
    };
    let Some(start) = start else { return Ok(None) };
    let fewest = trials.minimise(start)?;
    Ok((fewest.len() <= MAX_CULPRITS).then(|| Blame {
        culprits: fewest
            .iter()
            .map(|&index| parts[index].to_culprit())
            .collect(),
        reversal: reversal(fewest.iter().map(|&index| parts[index])),
    }))
}

fn parts(branch: &ChangeSet) -> Vec<Part<'_>> {
    let movable = |blob: &Blob| blob.mode != Mode::Submodule && blob.oversized.is_none();
    let mut parts = Vec::new();
    for file in branch
        .files
        .iter()
        .filter(|file| file.old.iter().chain(&file.new).all(movable))
    {
        if file.old.is_some()
            && file.new.is_some()
            && file.renamed_from.is_none()
            && !file.hunks.is_empty()
        {
            parts.extend(file.hunks.iter().map(|hunk| Part {
                file,
                hunk: Some(hunk),
            }));
        } else {
            parts.push(Part { file, hunk: None });
        }
    }
    parts
}

struct HunkRuns<'a> {
    case: &'a RepairCase<'a>,
    parts: &'a [Part<'a>],
    tests: Vec<TestResult>,
    results: HashMap<Vec<usize>, bool>,
    started: Instant,
}

impl HunkRuns<'_> {
    /// Reversing `set` is known to mend the tests.
    fn minimise(&mut self, set: Vec<usize>) -> Result<Vec<usize>> {
        // Most changes have one culprit, and the failure usually speaks of it.
        let mut likeliest = set.clone();
        likeliest.sort_by_cached_key(|&index| std::cmp::Reverse(self.relevance(self.parts[index])));
        let guesses: Vec<_> = likeliest
            .iter()
            .take(self.case.bed.jobs().max(2))
            .map(|&index| vec![index])
            .collect();
        if set.len() > 1
            && let Some(single) = self.first_that_mends(&guesses)?
        {
            return Ok(single);
        }
        minimise(set, |sets| {
            let has_trials_left =
                self.results.len() < MAX_TRIALS && self.started.elapsed() < MAX_TIME;
            self.first_that_mends(if has_trials_left { sets } else { &[] })
        })
    }

    fn first_that_mends(&mut self, sets: &[Vec<usize>]) -> Result<Option<Vec<usize>>> {
        let request = self.case.baseline.request_for(&self.tests);
        for together in sets.chunks(self.case.bed.jobs()) {
            let untried: Vec<&Vec<usize>> = together
                .iter()
                .filter(|set| !self.results.contains_key(*set))
                .collect();
            let run = |set: &&Vec<usize>| {
                self.case.bed.run(
                    &self
                        .case
                        .with(reversal(set.iter().map(|&index| self.parts[index]))),
                    &request,
                )
            };
            for (set, suite) in
                untried
                    .iter()
                    .zip(parallel::map(&untried, self.case.bed.jobs(), run))
            {
                self.results.insert(
                    (*set).clone(),
                    suite?.mended(&self.tests).len() == self.tests.len(),
                );
            }
            self.case
                .events
                .progress(count(self.results.len(), "trial"));
            if let Some(set) = together.iter().find(|set| self.results[*set]) {
                return Ok(Some(set.clone()));
            }
        }
        Ok(None)
    }

    fn relevance(&self, part: Part) -> usize {
        let Culprit {
            file,
            line_start,
            line_end,
            diff,
        } = part.to_culprit();
        let stem = words(crate::git::path::file_name(&file))
            .next()
            .unwrap_or_default();
        let signs = self.tests.iter().take(5).map(|test| {
            let near = |line: usize| line + 10 >= line_start && line <= line_end + 10;
            let in_trace = test
                .frames
                .iter()
                .any(|frame| frame.file == file && near(frame.line));
            let named = words(&diff).any(|word| {
                word.len() > 3 && (test.message.contains(word) || test.id.contains(word))
            });
            4 * usize::from(in_trace) + 2 * usize::from(test.id.contains(stem)) + usize::from(named)
        });
        signs.sum::<usize>() + usize::from(crate::lang::Language::of(&file).is_some())
    }
}

fn reversal<'a>(parts: impl Iterator<Item = Part<'a>>) -> Overlay {
    let mut overlay = Overlay::new();
    let mut hunks: BTreeMap<&str, (&FileChange, Vec<&Hunk>)> = BTreeMap::new();
    for Part { file, hunk } in parts {
        match hunk {
            Some(hunk) => hunks
                .entry(&file.path)
                .or_insert((file, Vec::new()))
                .1
                .push(hunk),
            None => overlay.extend(
                file.without_rename()
                    .into_iter()
                    .map(|side| (side.path, side.old)),
            ),
        }
    }
    overlay.extend(
        hunks
            .into_values()
            .filter_map(|(file, hunks)| Some((file.path.clone(), Some(reversed(file, &hunks)?)))),
    );
    overlay
}

/// The new file with these hunks as they were, in its own line endings.
fn reversed(file: &FileChange, hunks: &[&Hunk]) -> Option<Blob> {
    let (old, new) = (file.old_text()?, file.new_text()?);
    let newline = newline_of(&new.content);
    let old_lines: Vec<String> = old
        .content
        .lines()
        .map(|line| format!("{line}{newline}"))
        .collect();
    let mut lines: Vec<&str> = new.content.split_inclusive('\n').collect();
    for hunk in hunks.iter().rev() {
        let unended = hunk.new.start == lines.len()
            && !new.content.is_empty()
            && !new.content.ends_with('\n');
        let restored = unended
            .then_some(newline)
            .into_iter()
            .chain(old_lines[hunk.old.clone()].iter().map(String::as_str));
        lines.splice(hunk.new.clone(), restored);
    }
    Some(Blob::new(
        new.encode(&lines.concat())?,
        file.new.as_ref()?.mode,
    ))
}

impl Part<'_> {
    fn to_culprit(self) -> Culprit {
        let hunks = self.hunk.map_or(&self.file.hunks[..], std::slice::from_ref);
        let [old, new] = [self.file.old_text(), self.file.new_text()]
            .map(|text| text.map(|text| text.content).unwrap_or_default());
        let signed = |sign: char, text: &str, range: &std::ops::Range<usize>| -> String {
            text.lines()
                .skip(range.start)
                .take(range.len())
                .map(|line| format!("{sign}{line}\n"))
                .collect()
        };
        let diff: String = hunks
            .iter()
            .map(|hunk| signed('-', &old, &hunk.old) + &signed('+', &new, &hunk.new))
            .collect();
        let line_start = hunks.first().map_or(1, |hunk| {
            (hunk.new.start + 1).min(new.lines().count().max(1))
        });
        let line_end = hunks.last().map_or(1, |hunk| hunk.new.end).max(line_start);
        Culprit {
            file: self.file.path.clone(),
            line_start,
            line_end,
            diff: clip(&diff, 4000).into_owned(),
        }
    }
}
