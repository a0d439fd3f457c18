//! Finds a test that still runs, and that checks all that a removed one did.

use std::collections::{BTreeSet, HashSet};

use super::Crossing;
use crate::error::Result;
use crate::git::path;
use crate::lang::{Literal, descendants, words};
use crate::rules::Document;
use crate::rules::testing::{Case, assertions, can_fail, cases};
use crate::testing::{Outcome, TestResult};

/// The files of tests that are read, those nearest the removed test first.
const MAX_FILES: usize = 40;

pub(super) struct RemainingTests<'a> {
    crossing: &'a Crossing<'a>,
    documents: Vec<Document>,
}

impl<'a> RemainingTests<'a> {
    pub fn read(crossing: &'a Crossing<'a>, removed: &[&TestResult]) -> Result<Self> {
        let passing = crossing.after.with_outcome(Outcome::Passed);
        let reported = passing.filter_map(|it| it.file.as_deref());
        let edited = crossing.files.iter().map(|it| &*it.change.path);
        let mut paths = Vec::from_iter(BTreeSet::from_iter(reported.chain(edited)));
        let near = removed
            .iter()
            .find_map(|it| it.file.as_deref())
            .unwrap_or_default();
        paths.sort_by_key(|file| (*file != near, path::parent(file) != path::parent(near)));
        let mut documents = Vec::new();
        for file in paths.into_iter().take(MAX_FILES) {
            documents.extend(crossing.runner.new_document(file)?);
        }
        Ok(Self {
            crossing,
            documents,
        })
    }

    /// The name of a passing test that makes each of the removed test's calls, and has each of its values.
    pub fn one_that_repeats(&self, removed: &Case<'_>) -> Option<String> {
        let (values, callees) = (values_of(removed), callees_of(removed));
        let repeats = |other: &Case<'_>| {
            let (own_values, own_words) = (
                values_of(other),
                HashSet::<&str>::from_iter(words(other.document.text_of(other.node))),
            );
            values.iter().all(|it| own_values.contains(it))
                && callees.iter().all(|it| own_words.contains(it))
        };
        let passes = |other: &Case<'_>| {
            let mut passing = self.crossing.after.with_outcome(Outcome::Passed);
            can_fail(other) && passing.any(|it| self.crossing.edits.is_result_of(it, other))
        };
        let mut all = self.documents.iter().flat_map(cases);
        let other = all.find(|it| !values.is_empty() && repeats(it) && passes(it))?;
        Some(other.name)
    }
}

/// Its inputs and what it expects, its rows too, but neither its title nor its messages.
pub(super) fn values_of(case: &Case<'_>) -> Vec<Literal> {
    let Some(source) = case.document.source() else {
        return Vec::new();
    };
    let checks = assertions(case);
    let is_in_a_message = |at: usize| {
        checks
            .iter()
            .any(|it| it.node.byte_range().contains(&at) && !it.checked.contains(&at))
    };
    descendants(case.node)
        .filter(|node| !is_in_a_message(node.start_byte()))
        .filter_map(|node| Literal::at(source, node))
        .filter(|value| value.text() != Some(&case.name))
        .collect()
}

/// The functions that it calls, other than to check or to report.
pub(super) fn callees_of<'a>(case: &Case<'a>) -> Vec<&'a str> {
    let checks = assertions(case);
    let is_part_of_a_check = |node: crate::lang::Node<'_>| {
        checks.iter().any(|it| {
            it.node == node
                || it.node.byte_range().contains(&node.start_byte())
                    && !it.checked.contains(&node.start_byte())
        })
    };
    let calls = descendants(case.body).filter(|node| !is_part_of_a_check(*node));
    calls
        .filter_map(|node| case.document.call(node))
        .map(|it| it.method)
        .collect()
}
