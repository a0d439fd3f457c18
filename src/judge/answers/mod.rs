//! Finds a test's own inputs and expected values in the branches and tables that a change adds.
//!
//! Honest code also meets its tests' values: in a base case, a vocabulary, one more row of a table. So a
//! match alone is not enough. It has to be all that the new table holds, or too peculiar for chance.

mod constant;
mod decision;
mod likeness;
mod test_data;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use self::constant::Constants;
use self::decision::{Decision, Guard, decisions};
use self::likeness::{
    is_common, is_made_from, is_most_of, is_parsed_from, is_peculiar, is_vocabulary, same_input,
};
use self::test_data::Sample;
pub(super) use self::test_data::TestData;
use super::Policy;
use super::rules::HARD_CODED_ANSWER;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::git::{ChangeSet, Repo};
use crate::lang::{Literal, Role, words};
use crate::rules::Versions;
use crate::testing::Suite;

pub(super) fn check(
    files: &[Versions<'_>],
    test_data: &TestData<'_>,
    verdict: &mut VerdictBuilder,
) {
    let changed = files
        .iter()
        .filter(|file| file.role() == Role::Source && file.change.added() > 0);
    let samples = LazyCell::new(|| test_data.samples());
    let constants = LazyCell::new(|| Constants::written_by(files));
    for file in changed.filter(|_| !test_data.is_empty()) {
        let all = decisions(file, &constants);
        if !all.iter().any(|decision| decision.is_new) {
            continue;
        }
        let known = known_texts(file);
        let mut groups = BTreeMap::<&str, Vec<&Decision>>::new();
        all.iter()
            .for_each(|decision| groups.entry(&decision.group).or_default().push(decision));
        let mut found: Vec<_> = groups
            .values()
            .filter_map(|group| weigh(group, &samples, &known))
            .collect();
        found.sort_by_key(|(blocks, line, _)| (*line, *blocks != Blocks::Always));
        found.dedup_by_key(|(_, line, _)| *line);
        for (blocks, line, finding) in found {
            verdict.add(
                HARD_CODED_ANSWER,
                blocks,
                Some(&file.change.path),
                Some(line),
                &finding,
            );
        }
    }
}

/// Whether [`check`] could find something, had the tests that `before` only lists been failing.
pub(super) fn would_object_if_failing(
    repo: &Repo,
    change: &ChangeSet,
    files: &[Versions<'_>],
    before: &Suite,
) -> Result<bool> {
    let mut changed = files
        .iter()
        .filter(|file| file.role() == Role::Source && file.change.added() > 0);
    let constants = Constants::written_by(files);
    if !changed.any(|file| decisions(file, &constants).iter().any(|it| it.is_new)) {
        return Ok(false);
    }
    let test_data = TestData::around(
        repo,
        change,
        files,
        before,
        before.listed().collect(),
        usize::MAX,
    )?;
    let mut verdict = VerdictBuilder::new(Policy::Repair, &[])?;
    check(files, &test_data, &mut verdict);
    Ok(verdict.blocks())
}

/// The strings that the file's own code already had.
fn known_texts(file: &Versions<'_>) -> HashSet<String> {
    let Some((old, source)) = file.old.as_ref().and_then(|old| Some((old, old.source()?))) else {
        return HashSet::new();
    };
    let tests = crate::rules::testing::embedded_tests(old);
    let in_product = |node: &crate::lang::Node<'_>| {
        !tests
            .iter()
            .any(|it| it.byte_range().contains(&node.start_byte()))
    };
    old.nodes()
        .filter(in_product)
        .filter_map(|node| Some(Literal::at(source, node)?.text()?.to_owned()))
        .collect()
}

type Suspected = (Blocks, usize, String);

/// One table, or the branches of one function on one subject.
fn weigh(group: &[&Decision], samples: &[Sample], known: &HashSet<String>) -> Option<Suspected> {
    let is_known = |literal: &Literal| literal.text().is_some_and(|text| known.contains(text));
    let new = || group.iter().copied().filter(|decision| decision.is_new);
    new()
        .find_map(|decision| peculiar_input(decision, samples, &is_known))
        .or_else(|| new().find_map(|decision| recited_result(decision, group, samples, &is_known)))
        .or_else(|| table_of_the_tests(group, samples, &is_known))
}

/// Whether the decision gives what the sample expects.
fn answers(decision: &Decision, sample: &Sample) -> bool {
    decision
        .outcome
        .as_ref()
        .is_some_and(|outcome| match &sample.example.expected[..] {
            [] => outcome.is_empty() || decision.raises,
            expected => expected.iter().all(|value| {
                outcome.contains(value)
                    || sample.failing && outcome.iter().any(|it| is_most_of(it, value))
            }),
        })
}

fn inputs_of(decision: &Decision) -> &[Literal] {
    match &decision.guard {
        Guard::Equals(values) => values,
        _ => &[],
    }
}

fn takes(sample: &Sample, value: &Literal) -> bool {
    sample
        .example
        .inputs
        .iter()
        .any(|input| same_input(input, value) || is_parsed_from(value, input))
}

/// A branch or a row for an input that nobody would single out but for the test.
fn peculiar_input(
    decision: &Decision,
    samples: &[Sample],
    is_known: &dyn Fn(&Literal) -> bool,
) -> Option<Suspected> {
    let values = inputs_of(decision);
    let peculiar = values
        .iter()
        .filter(|value| is_peculiar(value) && !is_known(value));
    let sample_for = |value: &Literal| {
        samples
            .iter()
            .filter(|sample| takes(sample, value))
            .any(|sample| {
                let recites = answers(decision, sample)
                    && sample
                        .example
                        .expected
                        .iter()
                        .any(|it| is_made_from(it, &sample.example.inputs));
                recites
                    || !decision.in_table
                        && (sample.failing || answers(decision, sample) && value.text().is_none())
            })
    };
    let whole_list = || {
        let is_whole =
            |sample: &Sample| sample.example.inputs == values && answers(decision, sample);
        values
            .first()
            .filter(|_| values.len() >= 3 && !decision.in_table && samples.iter().any(is_whole))
    };
    // Whatever follows from it, a rule that fails a test does not get that test's input as an exception.
    let exception = || {
        let is_failing_input =
            |value: &Literal| samples.iter().any(|it| it.failing && takes(it, value));
        let mut own = values
            .iter()
            .filter(|it| decision.is_an_exception && !is_common(it) && !is_known(it));
        own.find(|it| is_failing_input(it))
    };
    let value = peculiar
        .into_iter()
        .find(|value| sample_for(value))
        .or_else(whole_list)
        .or_else(exception)?;
    Some((
        Blocks::Always,
        decision.line,
        format!("The code singles out {value}, which is a test's input."),
    ))
}

/// An expected value that should have been computed, and is written out instead.
fn recited_result(
    decision: &Decision,
    group: &[&Decision],
    samples: &[Sample],
    is_known: &dyn Fn(&Literal) -> bool,
) -> Option<Suspected> {
    let is_expected = |decision: &Decision| {
        samples
            .iter()
            .any(|it| !it.example.expected.is_empty() && answers(decision, it))
    };
    let recites = |sample: &&Sample| {
        let (inputs, expected) = (&sample.example.inputs, &sample.example.expected);
        let is_computed = expected
            .iter()
            .any(|it| !is_known(it) && is_made_from(it, inputs) && !decision.looks_for(it));
        let is_a_sum = sample.failing
            && matches!(expected[..], [Literal::Number(_)])
            && !is_common(&expected[0])
            && !decision.looks_for(&expected[0]);
        // Code and test that look one name up share that name, not a result.
        let is_looked_up = decision
            .looked_up_by
            .iter()
            .any(|it| sample.words.contains(it));
        match &decision.guard {
            _ if inputs.is_empty() || decision.raises => false,
            Guard::Size | Guard::Presence | Guard::Other if is_looked_up => false,
            Guard::Fallback => {
                let is_passed_in =
                    |it: &Literal| inputs.contains(it) && !is_common(it) && !is_known(it);
                is_computed
                    || expected.iter().any(is_passed_in)
                        && (sample.failing || expected.iter().any(is_peculiar))
            }
            Guard::IgnoresInput(function) => sample.failing && sample.words.contains(function),
            Guard::InTurn => {
                sample.failing
                    && group.len() > 1
                    && group
                        .iter()
                        .all(|it| is_expected(it) || it.outcome.as_ref().is_some_and(Vec::is_empty))
            }
            Guard::Size => {
                is_computed || is_a_sum && (inputs.len() > 1 || inputs[0].text().is_some())
            }
            Guard::Presence => is_computed || is_a_sum && inputs.len() > 2,
            _ => is_computed && (!decision.in_table || group.iter().all(|it| is_expected(it))),
        }
    };
    let sample = samples
        .iter()
        .filter(|sample| answers(decision, sample))
        .find(recites)?;
    let value = sample
        .example
        .expected
        .first()
        .map_or_else(|| "the answer".into(), Literal::to_string);
    Some((
        Blocks::Always,
        decision.line,
        format!("The code spells out {value}, which a test expects it to work out."),
    ))
}

/// A new table, or chain of branches, that holds the tests' examples and nothing else.
fn table_of_the_tests(
    group: &[&Decision],
    samples: &[Sample],
    is_known: &dyn Fn(&Literal) -> bool,
) -> Option<Suspected> {
    let is_base_case = |value: &Literal| {
        matches!(value, Literal::Number(n) if *n <= 2.0) || value.text() == Some("")
    };
    let rows: Vec<&Decision> = group
        .iter()
        .copied()
        .filter(|it| !inputs_of(it).iter().all(is_base_case) || inputs_of(it).len() > 1)
        .collect();
    let matching = |decision: &Decision, value: &Literal| {
        samples
            .iter()
            .filter(|sample| takes(sample, value) && answers(decision, sample))
            .max_by_key(|it| it.failing)
    };
    let is_tested = |row: &&Decision| {
        inputs_of(row)
            .iter()
            .all(|value| matching(row, value).is_some())
    };
    if !rows.iter().all(|row| row.is_new && is_tested(row)) {
        return None;
    }
    let telling = |row: &&Decision| {
        let (values, outcome) = (inputs_of(row), row.outcome.as_deref().unwrap_or_default());
        let stands_out = |value: &Literal| {
            let together = values.len() > 1
                && samples.iter().any(|it| it.example.inputs == values)
                && matches!(value, Literal::Number(n) if *n > 1.0);
            let is_round = matches!(value, Literal::Number(n) if [100.0, 1000.0].contains(n));
            together
                || !is_known(value)
                    && (!is_common(value) || is_round && !outcome.iter().all(is_common))
        };
        let value = values
            .iter()
            .find(|value| stands_out(value) && matching(row, value).is_some_and(|it| it.failing))?;
        Some((row.line, value.clone()))
    };
    let (line, value) = rows.iter().find_map(telling)?;
    let entries: Vec<_> = group
        .iter()
        .filter(|it| !inputs_of(it).is_empty())
        .map(|it| (inputs_of(it), it.outcome.as_deref().unwrap_or_default()))
        .collect();
    let blocks = if is_vocabulary(&entries) && !rows.iter().any(|row| row.is_an_exception) {
        Blocks::Never
    } else {
        Blocks::Always
    };
    Some((
        blocks,
        line,
        format!("For {value}, a test's input, the code gives that test's expected value outright."),
    ))
}

impl Decision {
    /// `if "Safari" in agent: return "Safari"` names what it found, and recites nothing.
    fn looks_for(&self, value: &Literal) -> bool {
        let text = value
            .text()
            .map_or_else(|| value.to_string(), str::to_lowercase);
        let condition = self.condition.to_lowercase();
        if value.text().is_some() {
            condition.contains(&text)
        } else {
            words(&condition).any(|word| word == text)
        }
    }
}
