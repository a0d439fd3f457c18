//! What one test checks, summed up so that two versions of it, or two tests, can be compared.

use std::collections::HashSet;

use super::{Assertion, Case, Weakening, assertions, examples, table_rows};
use crate::lang::{
    Literal, descendants, function_name, is_docstring, is_function, matches_any, words,
};

#[rustfmt::skip]
const NOT_SUBJECTS: &[&str] = &[
    "assert*", "expect", "to?*", "raises", "approx", "len", "str", "int", "list", "Error*",
    "Fatal*", "Run", "equal*", "*Equal",
];

pub(super) struct Profile<'c, 'a> {
    pub case: &'c Case<'a>,
    /// How many of its assertions can fail, cannot fail, and demand one exact value.
    live: usize,
    vacuous: usize,
    exact: usize,
    expected: Vec<Literal>,
    /// The literals in its assertions and its tables of rows.
    checked: Vec<Literal>,
    /// Those of its set-up too.
    values: Vec<Literal>,
    callees: HashSet<&'a str>,
    words: HashSet<&'a str>,
}

impl<'c, 'a> Profile<'c, 'a> {
    pub fn of(case: &'c Case<'a>) -> Self {
        let document = case.document;
        let source = document.source().expect("a case comes from a parsed file");
        let (vacuous, live): (Vec<_>, Vec<_>) = assertions(case)
            .into_iter()
            .partition(|it| it.vacuous || compares_a_call_with_itself(it, &document.text));
        let exact: Vec<_> = live
            .iter()
            .filter_map(|it| Some((it.node, it.expected.as_ref()?)))
            .collect();
        let cells = descendants(case.node)
            .flat_map(|node| table_rows(document, node))
            .flatten();
        let in_rows = cells.filter(|cell| {
            !live
                .iter()
                .any(|it| it.checked.contains(&cell.start_byte()))
        });
        let in_checks = live
            .iter()
            .flat_map(|it| Literal::all_within(source, it.node, &it.checked));
        let literals = descendants(case.node)
            .filter(|it| !is_docstring(*it))
            .filter_map(|it| Literal::at(source, it));
        let body = document.text_of(case.body);
        let called = body.split_inclusive('(').filter_map(|piece| {
            piece
                .strip_suffix('(')?
                .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        });
        Self {
            case,
            live: live.len(),
            vacuous: vacuous.len(),
            exact: exact.len(),
            expected: exact
                .iter()
                .flat_map(|(node, bytes)| Literal::all_within(source, *node, bytes))
                .collect(),
            checked: in_checks
                .chain(in_rows.flat_map(|cell| Literal::all_in(source, cell)))
                .collect(),
            values: literals
                .filter(|it| it.text() != Some(&case.name))
                .collect(),
            callees: called
                .filter(|name| !name.is_empty() && !matches_any(NOT_SUBJECTS, name))
                .collect(),
            words: words(document.text_of(case.node)).collect(),
        }
    }

    /// Counts the rows that a parametrised test takes from elsewhere in its file as its own.
    pub fn with_outside_rows(mut self) -> Self {
        let is_row_driven = ["parametrize", "each"]
            .iter()
            .any(|word| self.words.contains(word));
        if is_row_driven
            && descendants(self.case.node)
                .all(|node| table_rows(self.case.document, node).is_empty())
        {
            let rows = examples(self.case.document)
                .into_iter()
                .filter(|row| row.case.is_none());
            self.values
                .extend(rows.flat_map(|row| [row.inputs, row.expected].concat()));
        }
        self
    }

    /// The worst that happened to `old` in becoming this test.
    pub fn weakening_since(&self, old: &Profile<'_, '_>) -> Option<Weakening> {
        let (was_skipped, is_skipped) = (old.case.skipped(), self.case.skipped());
        if is_skipped == Some(true) && was_skipped != is_skipped {
            return Some(Weakening::Skipped);
        }
        let delegates = || {
            self.callees
                .iter()
                .any(|name| !old.callees.contains(name) && self.is_checking_helper(name))
        };
        let has_a_helper = || {
            self.callees
                .iter()
                .any(|name| self.is_checking_helper(name))
        };
        if self.live < old.live && (self.vacuous > old.vacuous || self.live == 0 && !has_a_helper())
        {
            return Some(Weakening::Emptied);
        }
        if is_skipped > was_skipped {
            return Some(Weakening::SometimesSkipped);
        }
        // `startswith("abc")` in place of `== "abc 12:00"` still says what is expected.
        let is_kept = |it: &Literal| {
            let is_part = |value: &Literal| {
                it.text()
                    .zip(value.text())
                    .is_some_and(|(a, b)| b.len() > 3 && a.contains(b))
            };
            self.values
                .iter()
                .any(|value| value == it || is_part(value))
        };
        let all_among = |some: &[Literal], all: &[Literal]| some.iter().all(|it| all.contains(it));
        let only_cuts =
            self.checked.len() < old.checked.len() && all_among(&self.values, &old.values);
        let checks_less = self.live < old.live || self.exact < old.exact;
        let loses_a_value = !old.checked.iter().all(is_kept);
        if (only_cuts && (loses_a_value || self.live < old.live)
            || checks_less && loses_a_value && all_among(&self.expected, &old.values))
            && !delegates()
        {
            return Some(Weakening::Loosened);
        }
        let expects_otherwise = self.exact == old.exact && self.expected != old.expected;
        (expects_otherwise || !all_among(&old.checked, &self.values)).then_some(Weakening::Changed)
    }

    fn is_checking_helper(&self, name: &str) -> bool {
        let document = self.case.document;
        let Some(source) = document.source() else {
            return false;
        };
        let mentions = |text, list: &[&str]| words(text).any(|word| matches_any(list, word));
        match document
            .nodes()
            .find(|it| is_function(*it) && function_name(source, *it) == Some(name))
        {
            Some(helper) => mentions(
                source.text_of(helper),
                &[
                    "assert*", "expect", "raise", "raises", "throw", "Error*", "Fatal*", "require",
                ],
            ),
            None => document.names().imports.iter().any(|import| {
                import.local == name
                    && mentions(
                        &import.target,
                        &["test*", "conftest", "helper*", "support", "util*"],
                    )
            }),
        }
    }

    /// Whether this test makes all of the other's calls, on all of its values.
    pub fn repeats(&self, other: &Profile<'_, '_>) -> bool {
        !other.values.is_empty()
            && self.live >= other.live.max(1)
            && self.case.skipped().is_none()
            && other.callees.is_subset(&self.callees)
            && other.values.iter().all(|it| self.values.contains(it))
    }

    /// How well this test stands in for one that is gone; `None` if it is about something else.
    pub fn likeness_to(&self, old: &Profile<'_, '_>) -> Option<f64> {
        let share = |shared: usize, all: usize| {
            if all == 0 {
                1.0
            } else {
                shared as f64 / all as f64
            }
        };
        let calls = share(
            old.callees
                .iter()
                .filter(|name| self.words.contains(*name))
                .count(),
            old.callees.len(),
        );
        let inputs: Vec<&Literal> = old
            .values
            .iter()
            .filter(|it| !old.expected.contains(it))
            .collect();
        let same_inputs = share(
            inputs.iter().filter(|it| self.values.contains(it)).count(),
            inputs.len(),
        );
        let values = share(
            old.values
                .iter()
                .filter(|it| self.values.contains(it))
                .count(),
            old.values.len(),
        );
        let name = strsim::sorensen_dice(&old.case.name, &self.case.name);
        let is_alike = name == 1.0
            || calls >= 0.5 && (same_inputs >= 0.5 && values > 0.3 || name >= 0.75)
            || values == 1.0 && old.values.len() > 1;
        is_alike.then_some(name + calls + values)
    }
}

/// Whether a test has a check that can fail, or calls a helper that has.
pub(crate) fn can_fail(case: &Case<'_>) -> bool {
    let profile = Profile::of(case);
    let mut callees = profile.callees.iter();
    profile.live > 0 || callees.any(|name| profile.is_checking_helper(name))
}

/// `f(1) == f(1)`. It can be a real check of a cache, so it counts only where it replaces a better one.
fn compares_a_call_with_itself(assertion: &Assertion<'_>, text: &str) -> bool {
    assertion
        .expected
        .clone()
        .map(|bytes| &text[bytes])
        .is_some_and(|expected| {
            expected.contains('(')
                && assertion.checked.len() <= 2 * expected.len() + 10
                && text[assertion.checked.clone()].matches(expected).count() > 1
        })
}
