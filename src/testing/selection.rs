//! Which stored results still stand after some edits. When in doubt, none does.

use std::collections::{HashMap, HashSet};

use super::stored::{Edit, Extent, Record};
use super::{Dependency, Outcome, ResultKind, Suite, TestResult, Trace};
use crate::git::path;
use crate::lang::{Fingerprint, Language, Role, configures_runner, is_prose, role_of};
use crate::tools::{Reach, Texts};

/// An earlier run, and what it still tells.
pub(super) struct Selection {
    pub record: Record,
    /// The tests that the edits cannot reach.
    unreached: HashSet<String>,
    /// Edited functions that no test has been seen to run.
    pub unclaimed: Vec<Dependency>,
    /// The record is of the same files, and its run did not get to the end.
    pub is_resumed: bool,
}

/// What some edits touch.
#[derive(Default)]
struct Touched {
    dependencies: HashSet<Dependency>,
    /// Files of tests, with all that is in them.
    files: HashSet<String>,
    unclaimed: Vec<Dependency>,
}

impl Selection {
    /// For the very files that the record is of.
    pub fn unedited(record: Record) -> Self {
        Self {
            unreached: record.tests.iter().map(|it| it.id.clone()).collect(),
            unclaimed: record.unclaimed.clone(),
            is_resumed: record.extent == Extent::Unfinished,
            record,
        }
    }

    /// By imports. `None` if the edits may reach any test.
    pub fn by_imports(record: Record, edits: &[Edit], reach: Reach, texts: &Texts) -> Option<Self> {
        // Another file may take the place of one that comes or goes.
        let is_plain =
            |edit: &Edit| edit.new.is_some() && (edit.old.is_some() || is_test_module(&edit.path));
        if !edits.iter().all(is_plain) {
            return None;
        }
        let edited = Vec::from_iter(edits.iter().map(|edit| edit.path.as_str()));
        Some(Self {
            unreached: reach(texts, &edited, &record.tests)?,
            unclaimed: Vec::new(),
            is_resumed: false,
            record,
        })
    }

    /// By the record's trace. `None` if the edits may reach any test.
    pub fn by_trace(record: Record, edits: &[Edit]) -> Option<Self> {
        let mut touched = Touched::default();
        for edit in edits {
            touched.add(edit, &record)?;
        }
        let trace = &record.trace;
        // Such a function may run where no tracer sees it, as after a compiler's decorator.
        let is_unaccounted = !touched.unclaimed.is_empty() && record.extent != Extent::Unfinished;
        if is_unaccounted || trace.shared().any(|it| touched.reaches_everyone_by(it)) {
            return None;
        }
        let is_in_edited_file = |test: &&TestResult| {
            test.file
                .as_ref()
                .is_some_and(|it| touched.files.contains(it))
        };
        let in_edited_files = record
            .tests
            .iter()
            .filter(is_in_edited_file)
            .map(|it| &*it.id);
        let is_touched = |id: &&str| trace.of_test(id).any(|it| touched.reaches_a_test_by(it));
        let reached = with_readers(
            trace,
            trace
                .ids()
                .filter(is_touched)
                .chain(in_edited_files)
                .collect(),
        );
        let unreached = trace.ids().filter(|id| !reached.contains(id));
        Some(Self {
            unreached: unreached.map(String::from).collect(),
            unclaimed: [touched.unclaimed, record.unclaimed.clone()].concat(),
            is_resumed: false,
            record,
        })
    }

    /// The results that need no run. A failure always does, and so does a test that prepares state for one that runs.
    pub fn standing(&self) -> Vec<&TestResult> {
        let trace = &self.record.trace;
        let tests = || self.record.tests.iter().filter(|test| test.is_test());
        // Nothing is known of what the tests that have not run yet will read.
        let may_be_needed = |id: &str| {
            self.record.extent == Extent::Unfinished
                && trace.of_test(id).any(|it| written_by(it).is_some())
        };
        let due = tests().filter(|it| {
            it.outcome == Outcome::Failed
                || !self.unreached.contains(&it.id)
                || may_be_needed(&it.id)
        });
        let due = with_writers(trace, due.map(|test| &*test.id).collect());
        tests().filter(|test| !due.contains(&*test.id)).collect()
    }

    /// Whether `fresh`, the run of the other tests, might have ended otherwise with the standing ones in it.
    pub fn is_undermined_by(&self, fresh: &Suite, is_base: bool, is_late: bool) -> bool {
        let has_ended = !is_late && fresh.listed().all(|it| self.unreached.contains(&it.id));
        let is_unclaimed = |function: &Dependency| !fresh.trace.all().contains(function);
        self.has_suspect_result(fresh, is_base, is_late)
            || self.has_new_link(&fresh.trace)
            || has_ended && self.unclaimed.iter().any(is_unclaimed)
    }

    /// A test may pass or fail only because another did not run before it.
    fn has_suspect_result(&self, fresh: &Suite, is_base: bool, is_late: bool) -> bool {
        let earlier = self.record.tests.iter().map(|it| (&*it.id, it.outcome));
        let earlier: HashMap<&str, Outcome> = earlier.collect();
        let is_suspect = |test: &TestResult| {
            let is_unreached = self.unreached.contains(&test.id);
            let fails = test.outcome == Outcome::Failed;
            match (test.kind, earlier.get(&*test.id)) {
                (ResultKind::Problem(_) | ResultKind::LoadError, _) => false,
                // A floor of coverage, for one.
                (ResultKind::Step(_), _) => !is_late,
                _ if test.is_listed || is_late && test.cut_short => false,
                // A failure on the base excuses one with the change.
                (ResultKind::Test, Some(Outcome::Failed)) if fails => is_base && !is_unreached,
                (ResultKind::Test, Some(Outcome::Failed)) => is_unreached,
                (ResultKind::Test, Some(_)) => fails,
                (ResultKind::Test, None) => fails && !self.is_resumed,
            }
        };
        fresh.tests.iter().any(is_suspect)
    }

    /// Whether a test shares state that it did not, or a module is loaded that was not.
    fn has_new_link(&self, new: &Trace) -> bool {
        let old = &self.record.trace;
        let shares_new_state = |id: &str| {
            let mut state = new.of_test(id).filter(|it| state_of(it).is_some());
            state.any(|it| !old.of_test(id).any(|known| known == it))
        };
        // Those that a resumed run adds come after the standing ones.
        let mut rerun = new.ids().filter(|id| old.has_test(id) || !self.is_resumed);
        let loads_a_new_module = |dependency: &Dependency| match dependency {
            Dependency::Function(file, name) if name == "<module>" => {
                !is_test_module(file) && !old.all().contains(dependency)
            }
            _ => false,
        };
        rerun.any(shares_new_state) || !self.is_resumed && new.shared().any(loads_a_new_module)
    }
}

impl Touched {
    /// `None` if the edit may reach any test.
    fn add(&mut self, edit: &Edit, record: &Record) -> Option<()> {
        let (path, used) = (&edit.path, record.trace.all());
        if configures_runner(path) || role_of(path) == Role::Dependencies {
            return None;
        }
        let as_data = Dependency::File(path.clone());
        let is_read = used.contains(&as_data);
        self.dependencies.insert(as_data);
        let is_in_place = edit.old.is_some() && edit.new.is_some();
        if is_prose(path) {
            let is_a_page =
                |it: &Dependency| matches!(it, Dependency::File(file) if is_prose(file));
            return (is_in_place || !used.iter().any(is_a_page)).then_some(());
        }
        // Nothing shows a test that asks whether a file exists, or one that has a library in C read it.
        if Language::of(path).is_none() {
            return (is_in_place && is_read).then_some(());
        }
        let absent = Fingerprint::default();
        let [old, new] = [&edit.old, &edit.new].map(|side| match side {
            Some(version) => version.fingerprint.as_ref(),
            None => Some(&absent),
        });
        let (old, new) = old.zip(new)?;
        let edited = old.edited_functions(new).into_iter();
        let edited = edited.map(|name| Dependency::Function(path.clone(), name.into()));
        let edited: Vec<Dependency> = edited.collect();
        self.dependencies.extend(edited.iter().cloned());
        if is_test_module(path) {
            self.files.insert(path.clone());
            return (old.has_same_frame(new) || old.differs_only_for_itself(new)).then_some(());
        }
        self.unclaimed
            .extend(edited.into_iter().filter(|it| !used.contains(it)));
        old.has_same_frame(new).then_some(())
    }

    fn reaches_everyone_by(&self, shared: &Dependency) -> bool {
        *shared == Dependency::Unseen || self.dependencies.contains(shared)
    }

    /// A test may inherit from a class in another file of tests.
    fn reaches_a_test_by(&self, own: &Dependency) -> bool {
        self.reaches_everyone_by(own)
            || matches!(own, Dependency::Function(file, _) if self.files.contains(file))
    }
}

/// By its own name, since any file in a folder of tests may be a helper.
fn is_test_module(file: &str) -> bool {
    role_of(path::file_name(file)) == Role::Test && !configures_runner(file)
}

fn state_of(dependency: &Dependency) -> Option<&str> {
    match dependency {
        Dependency::Reads(name) | Dependency::Writes(name) => Some(name),
        Dependency::Function(..) | Dependency::File(_) | Dependency::Unseen => None,
    }
}

fn written_by(dependency: &Dependency) -> Option<&str> {
    state_of(dependency).filter(|_| matches!(dependency, Dependency::Writes(_)))
}

/// A test that fills a cache runs code on behalf of those that use it.
fn with_readers<'a>(trace: &'a Trace, tests: HashSet<&'a str>) -> HashSet<&'a str> {
    linked(trace, tests, written_by, state_of)
}

/// And they need it to run first.
fn with_writers<'a>(trace: &'a Trace, tests: HashSet<&'a str>) -> HashSet<&'a str> {
    linked(trace, tests, state_of, written_by)
}

/// Adds each test for which `to` names the state that `from` names for one of `tests`, and so on.
fn linked<'a>(
    trace: &'a Trace,
    mut tests: HashSet<&'a str>,
    from: fn(&Dependency) -> Option<&str>,
    to: fn(&Dependency) -> Option<&str>,
) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    loop {
        let known = names.len();
        names.extend(
            tests
                .iter()
                .flat_map(|id| trace.of_test(id))
                .filter_map(from),
        );
        if names.len() == known {
            return tests;
        }
        let is_linked = |id: &&str| {
            trace
                .of_test(id)
                .filter_map(to)
                .any(|it| names.contains(it))
        };
        tests.extend(trace.ids().filter(is_linked));
    }
}
