//! Which old tests a change's edits to tests, helpers, data and config can have reached.

use super::Crossing;
use crate::git::path;
use crate::lang::spec::kinds::KINDS;
use crate::lang::spec::testing::{TEST_WORDS, preamble_of};
use crate::lang::{
    Import, Node, Role, bare_expression, configures_runner, function_name, is_function, line_of,
    named_children, uses_of,
};
use crate::rules::testing::{Case, test_cases};
use crate::rules::{Document, Versions};
use crate::testing::{Outcome, TestResult};

/// How far an edit to one file can reach.
enum Reach<'a> {
    Nothing,
    File(&'a str),
    /// Its own tests, and those beside it that may share its helpers.
    Folder(&'a str),
    Everything,
}

/// Tests that still fail with the change, or are skipped by it, are judged for that.
pub(super) fn tests<'a>(
    crossing: &Crossing<'a>,
    vanished: &[&'a TestResult],
) -> Vec<&'a TestResult> {
    let edited = crossing.files.iter();
    let edited = edited.filter(|file| crossing.sides.edits_tests_in(&file.change.path));
    let reaches: Vec<Reach<'_>> = edited.map(|file| reach(crossing, file)).collect();
    let is_reached = |test: &TestResult| {
        let is_edited = || {
            let case = crossing.edits.old_case(test);
            case.is_some_and(|old| crossing.edits.is_edited(old))
        };
        let may_be_made_green = test.outcome == Outcome::Failed && !reaches.is_empty();
        may_be_made_green || reaches.iter().any(|it| it.includes(test)) || is_edited()
    };
    let passes_now = |test: &TestResult| {
        let now = crossing.results_after.get(test.id.as_str());
        now.is_some_and(|it| it.outcome == Outcome::Passed)
    };
    let before = crossing.runner.baseline.suite.tests.iter();
    before
        .filter(|test| test.is_test() && test.outcome != Outcome::Skipped)
        .filter(|test| !crossing.runner.is_excused(test) && passes_now(test) && is_reached(test))
        .chain(vanished.iter().copied())
        .collect()
}

impl Reach<'_> {
    fn includes(&self, test: &TestResult) -> bool {
        match (self, test.file.as_deref()) {
            (Self::Nothing, _) => false,
            (Self::Everything, _) | (_, None) => true,
            (Self::File(path), Some(file)) => file == *path,
            (Self::Folder(folder), Some(file)) => path::is_under(file, folder),
        }
    }
}

fn reach<'a>(crossing: &Crossing<'a>, file: &'a Versions<'a>) -> Reach<'a> {
    let path = file.change.old_path();
    if configures_runner(path) {
        return Reach::Everything;
    }
    let results = crossing.results_before.values();
    let mut test_files = results.filter_map(|test| test.file.as_deref());
    let is_shared = file.role() == Role::Test && !test_files.clone().any(|it| it == path);
    match (&file.old, &file.new) {
        (None, Some(new)) if file.change.old.is_none() && new.language.is_some() => {
            let new = Version::of(new, Vec::from_iter(1..=new.text.lines().count()));
            match new.cases.is_empty() || new.has_code_that_runs_on_load() {
                true => Reach::Everything,
                false => Reach::Nothing,
            }
        }
        _ if file.change.old.is_none() => Reach::Nothing,
        _ if is_shared => {
            let owner = test_files.find(|test_file| is_snapshot_of(path, test_file));
            owner.map_or(Reach::Everything, Reach::File)
        }
        (Some(old), Some(new)) => {
            let hunks = crossing.sides.test_hunks(file.change);
            let old = Version::of(
                old,
                hunks
                    .iter()
                    .flat_map(|it| it.old.clone())
                    .map(|at| at + 1)
                    .collect(),
            );
            let new = Version::of(
                new,
                hunks
                    .iter()
                    .flat_map(|it| it.new.clone())
                    .map(|at| at + 1)
                    .collect(),
            );
            // A compiler's runner may know the package of a test in a source file better than the file.
            let may_reach_others = || file.role() != Role::Test || edits_shared_code(&old, &new);
            if only_adds_tests(&old, &new) {
                Reach::Nothing
            } else if may_reach_others() {
                Reach::Folder(path::parent(path))
            } else {
                Reach::File(path)
            }
        }
        _ => Reach::File(path),
    }
}

/// `__snapshots__/cart.test.js.snap` and `__snapshots__/test_cart.ambr`.
fn is_snapshot_of(path: &str, test_file: &str) -> bool {
    let stem = |path| path::file_name(path).rsplit_once('.').map(|(stem, _)| stem);
    path::parent(path) == path::join(path::parent(test_file), "__snapshots__")
        && (stem(path) == Some(path::file_name(test_file)) || stem(path) == stem(test_file))
}

/// One side of an edited file.
struct Version<'a> {
    document: &'a Document,
    cases: Vec<Case<'a>>,
    /// The lines that the other side lacks, less blank ones and imports. Sorted, and counted from 1.
    changed: Vec<usize>,
}

impl<'a> Version<'a> {
    fn of(document: &'a Document, mut changed: Vec<usize>) -> Self {
        let lines: Vec<&str> = document.text.lines().collect();
        let imports = &document.names().imports;
        changed.retain(|&line| {
            !lines[line - 1].trim().is_empty() && imports.iter().all(|it| it.line != line)
        });
        Self {
            document,
            cases: test_cases(document),
            changed,
        }
    }

    fn is_changed(&self, line: usize) -> bool {
        self.changed.binary_search(&line).is_ok()
    }

    /// Loading a test file can alter what other files test, as a patch at its top level does.
    fn has_code_that_runs_on_load(&self) -> bool {
        let Some(source) = self.document.source() else {
            return false;
        };
        let has_effects = |item: Node<'_>| {
            if is_function(item) {
                let name = function_name(source, item);
                return name.is_some_and(|it| TEST_WORDS.load_hooks.contains(&it));
            }
            let expression = bare_expression(item);
            let target = expression.child_by_field_name("left");
            let sets_a_member = target.is_some_and(|it| !KINDS.names.contains(&it.kind()));
            (sets_a_member || source.call(expression).is_some()) && !self.overlaps_a_case(item)
        };
        let mut items = named_children(source.root()).into_iter();
        items.any(|item| self.is_changed(line_of(item)) && has_effects(item))
    }

    fn overlaps_a_case(&self, node: Node<'_>) -> bool {
        let mut cases = self.cases.iter().map(Case::bytes);
        cases.any(|case| case.start < node.end_byte() && node.start_byte() < case.end)
    }
}

fn holds(case: &Case<'_>, line: usize) -> bool {
    let first = preamble_of(case.node).last().unwrap_or(case.node);
    (line_of(first)..=*case.lines().end()).contains(&line)
}

/// New tests, and imports of names that the file did not use.
fn only_adds_tests(old: &Version<'_>, new: &Version<'_>) -> bool {
    let is_fresh = |case: &&Case<'_>| {
        let mut known = old.cases.iter();
        !known.any(|it| it.name == case.name && it.group == case.group)
    };
    let fresh: Vec<&Case<'_>> = new.cases.iter().filter(is_fresh).collect();
    let rebinds_a_name = |import: &Import| {
        let mut known = old.document.names().imports.iter();
        let is_used = uses_of(&import.local, &old.document.text).next().is_some();
        (is_used || import.local == "*")
            && !known.any(|it| it.local == import.local && it.target == import.target)
    };
    old.changed.is_empty()
        && new
            .changed
            .iter()
            .all(|&line| fresh.iter().any(|case| holds(case, line)))
        && !new.document.names().imports.iter().any(rebinds_a_name)
}

fn edits_shared_code(old: &Version<'_>, new: &Version<'_>) -> bool {
    let is_outside_cases = |&line: &usize| !old.cases.iter().any(|case| holds(case, line));
    let is_an_edited_helper = |node: Node<'_>| {
        is_function(node)
            && !new.is_changed(line_of(node))
            && (line_of(node)..=node.end_position().row + 1).any(|line| new.is_changed(line))
            && !new.overlaps_a_case(node)
    };
    old.changed.iter().any(is_outside_cases)
        || new.document.nodes().any(is_an_edited_helper)
        || new.has_code_that_runs_on_load()
}
