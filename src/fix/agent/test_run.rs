//! A run of the tests on the agent's edits, and what it is told of that run.

use std::collections::HashSet;

use super::digest::{most_telling, names, problem_list};
use crate::llm::Reader;
use crate::secrets::Masker;
use crate::testing::{Baseline, Outcome, Suite, TestResult, stack};
use crate::text::clip;

const FAILURES_SHOWN: usize = 6;
const OUTPUT_BYTES: usize = 2_500;

/// Which tests were run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Whole,
    /// Those that failed before, of a slow suite.
    Targets,
    Chosen,
}

pub(super) struct TestRun<'a> {
    pub suite: Suite,
    pub scope: Scope,
    pub baseline: &'a Baseline,
}

/// The ids that a name stands for: its own, or those that hold it. One that is unknown may be a new test's.
pub(super) fn ids_for(name: &str, suite: &Suite) -> Vec<String> {
    let holding = suite
        .tests
        .iter()
        .filter(|test| test.id.contains(name) || test.file.as_deref() == Some(name));
    let ids: Vec<String> = holding.map(|test| test.id.clone()).collect();
    if ids.is_empty() || ids.iter().any(|id| id == name) {
        return vec![name.to_owned()];
    }
    ids
}

/// Whether it failed from the start, and is not the agent's to mend.
pub(super) fn is_excused(baseline: &Baseline, test: &TestResult) -> bool {
    [&baseline.flaky, &baseline.known, &baseline.old_failures]
        .iter()
        .any(|ids| ids.contains(&test.id))
}

impl TestRun<'_> {
    pub fn describe(&self, reader: &Reader<'_>, masker: &Masker) -> String {
        let Self {
            suite,
            scope,
            baseline,
        } = self;
        if *scope == Scope::Chosen && suite.tests.is_empty() && suite.complete {
            return "No test has such a name. Give a test's id as it was shown to you, a part of one, or a file.".into();
        }
        let (excused, failing): (Vec<_>, Vec<_>) = suite
            .failing()
            .partition(|test| *scope != Scope::Chosen && is_excused(baseline, test));
        let (problems, failures): (Vec<&TestResult>, Vec<_>) =
            failing.iter().partition(|it| it.is_problem());
        let (shown, rest) = most_telling(failures, FAILURES_SHOWN);
        let mut parts = vec![match scope {
            Scope::Targets => format!(
                "{}; only the tests that failed before were run",
                suite.to_report().message
            ),
            Scope::Whole | Scope::Chosen => suite.to_report().message,
        }];
        parts.extend(
            shown
                .iter()
                .map(|test| format!("FAILED {}", reader.test_result(test))),
        );
        let talkative = suite
            .with_outcome(Outcome::Passed)
            .filter(|test| !test.details.is_empty());
        if *scope == Scope::Chosen {
            parts.extend(
                talkative
                    .take(FAILURES_SHOWN)
                    .map(|test| format!("PASSED {}", reader.test_result(test))),
            );
        }
        let mut add = |label: &str, text: String| {
            parts.extend((!text.is_empty()).then(|| format!("{label}{text}")))
        };
        add("Also failing: ", names(rest.iter().map(|test| &test.id)));
        add(
            "Failing for other reasons; leave them: ",
            names(excused.iter().map(|test| &test.id)),
        );
        add(
            "Problems that the checks report:\n",
            problem_list(&problems),
        );
        if *scope == Scope::Chosen || !failing.is_empty() || !suite.complete {
            add("Other output:\n", self.other_output(masker));
        }
        parts.join("\n\n")
    }

    /// Most frameworks do not say which test printed a line, so these are the lines that no result holds.
    fn other_output(&self, masker: &Masker) -> String {
        let plain = |text: &str| masker.mask(&stack::without_colour(text)).into_owned();
        let (output, usual) = (
            plain(&self.suite.output),
            plain(&self.baseline.suite.output),
        );
        let told = self
            .suite
            .tests
            .iter()
            .flat_map(|test| test.message.lines().chain(test.details.lines()));
        let mut known: HashSet<&str> = told.map(str::trim).chain([""]).collect();
        if self.scope != Scope::Chosen {
            known.extend(usual.lines().map(str::trim));
        }
        let is_news = |line: &&str| !known.contains(line.trim()) && !is_framing(line.trim());
        clip(
            &output
                .lines()
                .filter(is_news)
                .collect::<Vec<_>>()
                .join("\n"),
            OUTPUT_BYTES,
        )
        .into_owned()
    }
}

/// A framework's ruled headings, its events in JSON and the frames of its traces.
fn is_framing(line: &str) -> bool {
    let is_ruled = |rule: &&str| line.starts_with(*rule) && line.ends_with(*rule);
    ["===", "---", "___"].iter().any(is_ruled)
        || line.starts_with(r#"{ "type": "#)
        || line.starts_with("at ") && line.contains(':')
}
