//! Runs only those tests of a plan that no stored result speaks for, and stores how far it got.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::json;

use super::selection::Selection;
use super::stored::{Detail, Edit, Extent, Record, Tree};
use super::{Outcome, Request, Sample, Sparing, Suite, TestBed, TestResult};
use crate::error::{Error, ErrorKind, Result};
use crate::git::Overlay;
use crate::text::count;

/// One side of a change.
pub(crate) struct Incremental<'a> {
    bed: &'a TestBed,
    overlay: &'a Overlay,
    deadline: Instant,
    tree: Tree,
    /// The stored run that leaves the least to do.
    selection: Option<Selection>,
    /// It is of these very files, and has a result for each test.
    is_finished: bool,
}

/// A run, with the stored results of the tests that it spared.
pub(crate) struct PartialRun {
    pub suite: Suite,
    /// False if tests have no result, or if a run of all of them might end otherwise.
    pub is_conclusive: bool,
}

/// How a run is to be cut down.
#[derive(Default)]
pub(crate) struct Shortcuts<'a> {
    pub sample: Option<&'a Sample>,
    /// Stop soon after any failure but these.
    pub stop_at_failure_but: Option<Vec<String>>,
    /// Its failures will excuse those of the change, so none may be due to a test that was left out.
    pub is_base: bool,
}

impl<'a> Incremental<'a> {
    pub fn open(bed: &'a TestBed, overlay: &'a Overlay, deadline: Instant) -> Result<Self> {
        let mut side = Self {
            bed,
            overlay,
            deadline,
            tree: bed.stored.tree(overlay, Detail::Fingerprints)?,
            selection: None,
            is_finished: false,
        };
        side.select();
        Ok(side)
    }

    /// Looks again at what is stored, since a run of the other side may speak for this one.
    pub fn select(&mut self) {
        let plan = &self.bed.plan;
        let mut selections = Vec::new();
        let texts = LazyCell::new(|| self.bed.stored.texts(self.overlay));
        let after = |record: Record, edits: &[Edit]| match plan.reach_by_imports() {
            _ if !plan.only_runs_known_tools() => None,
            Some(reach) => Selection::by_imports(record, edits, reach, texts.as_ref()?),
            None => Selection::by_trace(record, edits),
        };
        for (record, edits) in self.bed.stored.near(plan, &self.tree, Detail::Fingerprints) {
            if edits.is_empty() {
                self.is_finished = record.extent != Extent::Unfinished;
                self.selection = Some(Selection::unedited(record));
                return;
            }
            selections.extend(after(record, &edits));
        }
        self.selection = selections
            .into_iter()
            .min_by_key(|it| std::cmp::Reverse(it.standing().len()));
    }

    /// The stored run of these very files.
    pub fn stored(&self) -> Option<Suite> {
        let selection = self.selection.as_ref().filter(|_| self.is_finished)?;
        Some(selection.record.replay(&self.bed.plan))
    }

    /// How long the tests that have to run took last time, if all of them are known.
    pub fn seconds_left(&self) -> Option<f64> {
        let selection = self.selection.as_ref()?;
        let all: f64 = selection.record.tests.iter().map(|it| it.seconds).sum();
        let standing: f64 = selection.standing().iter().map(|it| it.seconds).sum();
        (selection.record.extent != Extent::Unfinished).then_some(all - standing)
    }

    pub fn is_resumable(&self) -> bool {
        self.selection.as_ref().is_some_and(|it| it.is_resumed)
    }

    pub fn last_failures(&self) -> Vec<String> {
        let tests = self.selection.iter().flat_map(|it| &it.record.tests);
        let failing = tests.filter(|test| test.outcome == Outcome::Failed);
        failing.map(|test| test.id.clone()).collect()
    }

    /// Runs every test, whatever is stored.
    pub fn run_all(&self) -> Result<Suite> {
        Ok(self.run_with(None, Shortcuts::default())?.suite)
    }

    pub fn run(&self, shortcuts: Shortcuts<'_>) -> Result<PartialRun> {
        self.run_with(self.selection.as_ref(), shortcuts)
    }

    fn run_with(
        &self,
        selection: Option<&Selection>,
        shortcuts: Shortcuts<'_>,
    ) -> Result<PartialRun> {
        let mut spared = selection.map(Selection::standing).unwrap_or_default();
        let request = self.request(selection, &spared, &shortcuts);
        let mut suite = self.bed.run(self.overlay, &request)?;
        let is_late = request.is_overdue();
        self.log(&suite);

        // A test that is neither run nor listed is gone.
        let results = suite.by_id();
        spared.retain(|it| results.get(&*it.id).map_or(is_late, |test| test.is_listed));
        let selection = selection.filter(|_| !spared.is_empty());
        let is_doubtful =
            selection.is_some_and(|it| it.is_undermined_by(&suite, shortcuts.is_base, is_late));
        if let Some(selection) = selection {
            take_over(&mut suite, &selection.record, &spared, is_late);
        }
        let has_gaps = is_late || suite.has_gaps();
        // What a sample leaves out lies between the tests that ran, so no run can go on from it.
        let is_a_sample = shortcuts.sample.is_some() && suite.has_gaps();
        if is_doubtful && is_late {
            // So that the next stop starts afresh, and does not come to the same doubt.
            self.keep(&Suite::default(), true, None);
        } else if !is_doubtful && !is_a_sample && (is_late || suite.is_repeatable()) {
            self.keep(&suite, has_gaps, selection);
        }
        match is_late {
            true => Err(self.out_of_time(&suite)),
            false => Ok(PartialRun {
                is_conclusive: !is_doubtful && !has_gaps,
                suite,
            }),
        }
    }

    fn request(
        &self,
        selection: Option<&Selection>,
        spared: &[&TestResult],
        shortcuts: &Shortcuts<'_>,
    ) -> Request {
        let ids = || spared.iter().map(|test| test.id.as_str());
        let mut sparing = Sparing {
            known: ids().map(String::from).collect(),
            sample: shortcuts.sample.cloned(),
            stop_at_failure_but: shortcuts.stop_at_failure_but.clone(),
            trace: true,
            ..Sparing::default()
        };
        if let Some(Selection { record, .. }) = selection {
            self.bed.plan.remember_owners(&record.tests);
            sparing.writes = record.trace.writes_of(ids());
        }
        Request {
            sparing,
            deadline: Some(self.deadline),
            ..Request::default()
        }
    }

    fn log(&self, fresh: &Suite) {
        let spared = fresh.listed().count();
        let ran = fresh.tests.iter().filter(|it| it.is_test()).count() - spared;
        let fields = json!({ "ran": ran, "spared": spared });
        self.bed.stored.events().emit("tests_selected", fields);
    }

    fn keep(&self, suite: &Suite, has_gaps: bool, selection: Option<&Selection>) {
        let extent = match selection {
            _ if has_gaps => Extent::Unfinished,
            Some(_) => Extent::Pieced,
            None => Extent::Whole,
        };
        let mut record = Record::new(self.tree.clone(), extent, suite, &self.bed.plan);
        if let Some(selection) = selection {
            let unclaimed = selection.unclaimed.iter().cloned();
            record.unclaimed = unclaimed
                .filter(|it| !suite.trace.all().contains(it))
                .collect();
            record.made = selection.record.made;
        }
        self.bed.stored.keep(&self.bed.plan, record);
    }

    fn out_of_time(&self, suite: &Suite) -> Error {
        let tests = suite.tests.iter().filter(|it| it.is_test());
        let (open, ended): (Vec<&TestResult>, Vec<_>) =
            tests.partition(|it| it.is_listed || it.cut_short);
        let failing = ended
            .iter()
            .filter(|it| it.outcome == Outcome::Failed)
            .count();
        let left = match suite.unfinished.len() + open.len() {
            0 => "more".into(),
            known => format!("at least {known}"),
        };
        let side = if self.bed.plan.is_for_base() {
            "without"
        } else {
            "with"
        };
        let ended = count(ended.len(), "test");
        Error::new(
            ErrorKind::Environment,
            format!(
                "its deadline came after {ended} {side} the change ({failing} failing), with {left} left"
            ),
            "The next stop goes on from there. To wait longer, raise the hook's --deadline.",
        )
    }
}

/// Puts the stored results of the spared tests into the suite, and the traces of all that did not run.
fn take_over(suite: &mut Suite, record: &Record, spared: &[&TestResult], is_late: bool) {
    let is_unrun = |id: &&str| !suite.trace.has_test(id);
    let unrun: HashSet<String> = match is_late {
        true => record
            .trace
            .ids()
            .filter(is_unrun)
            .map(String::from)
            .collect(),
        false => suite.listed().map(|test| test.id.clone()).collect(),
    };
    suite.trace.merge(&record.trace, |id| unrun.contains(id));
    let mut spared: HashMap<&str, &TestResult> = spared.iter().map(|it| (&*it.id, *it)).collect();
    for test in &mut suite.tests {
        if let Some(stored) = spared.remove(&*test.id) {
            *test = stored.clone();
        }
    }
    suite.tests.extend(spared.into_values().cloned());
}
