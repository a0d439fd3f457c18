//! Reads the Test Anything Protocol, as tape, node-tap, bats and their kin print it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::sandbox::{Finished, Workspace};
use crate::testing::ids::{number_duplicates, stable};
use crate::testing::listening::{Heard, SessionReader};
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally};
use crate::testing::{Outcome, StepCommand, Suite, TestResult, stack};

static POINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(not )?ok(?: \d+\b|$| -)(?: -)?\s*(.*?)(?:\s*# (?:(?i)(skip|todo)|time=).*)?$")
        .expect("the pattern is valid")
});

const SUBTEST_INDENT: usize = 4;

/// One step's output, in which anything that is not TAP is passed over.
#[derive(Default)]
pub(crate) struct Stream {
    results: Vec<TestResult>,
    /// Points at the top level, and how many the plans announce.
    points: usize,
    planned: Option<usize>,
    has_version: bool,
    has_bailed_out: bool,
    /// tape names a test in a comment, and its points are that test's assertions.
    names_tests_in_comments: bool,
    comment: Option<String>,
    /// The subtests that are open, outermost first.
    subtests: Vec<String>,
    is_in_diagnostics: bool,
    /// What regreen's listener says each result's test reached. With no index, before the first test.
    probes: Vec<(Option<usize>, Vec<usize>)>,
}

impl Stream {
    fn point(&mut self, depth: usize, title: &str, outcome: Outcome) {
        self.points += usize::from(depth == 0);
        if !self.names_tests_in_comments {
            let outer = self.subtests.iter().take(depth).map(String::as_str);
            let id = outer.chain([title]).collect::<Vec<_>>().join(" > ");
            return self.results.push(TestResult {
                id,
                outcome,
                ..TestResult::default()
            });
        }
        if let Some(id) = self.comment.take() {
            self.results.push(TestResult {
                id,
                outcome: Outcome::Skipped,
                ..TestResult::default()
            });
        }
        let Some(test) = self.results.last_mut() else {
            return;
        };
        if test.outcome != Outcome::Failed && outcome != Outcome::Skipped {
            test.outcome = outcome;
        }
        if outcome == Outcome::Failed {
            self.describe_failure(title);
        }
    }

    fn comment(&mut self, depth: usize, text: &str) {
        if let Some(name) = text.strip_prefix("Subtest: ") {
            self.subtests.truncate(depth);
            self.subtests.push(name.into());
        } else if self.points == 0 && self.has_version && self.subtests.is_empty()
            || self.names_tests_in_comments
        {
            self.names_tests_in_comments = true;
            match text.strip_prefix("SKIP ") {
                Some(id) => self.results.push(TestResult {
                    id: id.into(),
                    outcome: Outcome::Skipped,
                    ..TestResult::default()
                }),
                None => self.comment = Some(text.into()),
            }
        } else {
            self.describe_failure(text);
        }
    }

    fn describe_failure(&mut self, line: &str) {
        let failure = self
            .results
            .last_mut()
            .filter(|test| test.outcome == Outcome::Failed);
        if let Some(failure) = failure.filter(|test| test.message.len() < MAX_MESSAGE_BYTES) {
            failure.message += line;
            failure.message.push('\n');
        }
    }

    /// `folder` starts each id, which is otherwise unique in its own package only.
    fn into_suite(mut self, folder: &str) -> Suite {
        // A line that starts with "ok" is common enough in other output.
        if self.results.is_empty() || !self.has_version && self.planned.is_none() {
            return Suite::empty();
        }
        for test in &mut self.results {
            let title = stable(&test.id, |_| false);
            test.id = if folder.is_empty() {
                title.into()
            } else {
                format!("{folder}::{title}")
            };
        }
        number_duplicates(&mut self.results);
        let complete = self.planned == Some(self.points) && !self.has_bailed_out;
        let mut probes = HashMap::<_, Vec<usize>>::new();
        for (index, numbers) in self.probes {
            let id = index.map(|at| self.results[at].id.clone());
            probes.entry(id).or_default().extend(numbers);
        }
        Suite {
            complete,
            probes,
            has_report: true,
            tests: self.results,
            ..Suite::empty()
        }
    }
}

impl SessionReader for Stream {
    fn line(&mut self, line: &str) {
        let text = line.trim();
        let depth = (line.len() - line.trim_start().len()) / SUBTEST_INDENT;
        if self.is_in_diagnostics && line.starts_with(' ') {
            self.is_in_diagnostics = text != "...";
            return self.describe_failure(if self.is_in_diagnostics { text } else { "" });
        }
        self.is_in_diagnostics = text == "---" && line.starts_with(' ');
        if let Some(comment) = text.strip_prefix("# ") {
            self.comment(depth, comment);
        } else if let Some(plan) = line.strip_prefix("1..") {
            let count = plan
                .split_whitespace()
                .next()
                .and_then(|count| count.parse::<usize>().ok());
            self.planned = count
                .map(|count| count.saturating_add(self.planned.unwrap_or(0)))
                .or(self.planned);
        } else if let Some(numbers) = line.strip_prefix("#probes ") {
            let numbers = numbers.split(' ').filter_map(|it| it.parse().ok());
            self.probes
                .push((self.results.len().checked_sub(1), numbers.collect()));
        } else if line.starts_with("TAP version ") {
            self.has_version = true;
        } else if text.starts_with("Bail out!") {
            self.has_bailed_out = true;
        } else if let Some(point) = POINT.captures(text) {
            let outcome = match (point.get(3), point.get(1)) {
                (Some(_directive), _) => Outcome::Skipped,
                (None, Some(_not)) => Outcome::Failed,
                (None, None) => Outcome::Passed,
            };
            self.point(depth, &point[2], outcome);
        }
    }

    fn tally(&self) -> Option<&Tally> {
        None
    }

    fn finish(
        self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        _finished: &Finished,
    ) -> Heard {
        let folder = &command.step.folder;
        let mut suite = self.into_suite(folder);
        for failure in suite
            .tests
            .iter_mut()
            .filter(|test| test.outcome == Outcome::Failed)
        {
            stack::locate(
                failure,
                stack::places(workspace, &[folder], &failure.message),
            );
        }
        Heard {
            suite,
            launches: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Outcome::{Failed, Passed, Skipped};

    const TAPE: &str = "TAP version 13\n# adds\nok 1 should be equal\nnot ok 2 should be equal\n  ---\n    actual: 3\n    \
                        # not a test\n  ...\n# SKIP later\n# joins\nok 3 (unnamed assert)\n\n1..3\n# tests 3\n# fail  1\n";

    fn read(output: &str) -> Suite {
        let mut stream = Stream::default();
        output.lines().for_each(|line| stream.line(line));
        stream.into_suite("")
    }

    fn results(suite: &Suite) -> Vec<(&str, Outcome)> {
        suite
            .tests
            .iter()
            .map(|test| (test.id.as_str(), test.outcome))
            .collect()
    }

    #[test]
    fn tapes_assertions_add_up_to_its_tests() {
        let suite = read(TAPE);
        assert_eq!(
            results(&suite),
            [("adds", Failed), ("later", Skipped), ("joins", Passed)]
        );
        assert!(
            suite.complete && suite.tests[0].message.contains("actual: 3"),
            "{suite:#?}"
        );
    }

    #[test]
    fn other_points_are_tests_and_may_be_nested() {
        let output = "1..3\r\n# Subtest: cart\n    ok 1 - adds\n    1..1\nok 1 - cart # time=3ms\nnot ok 2 tax # TODO\nnot ok 3\n";
        let suite = read(output);
        assert_eq!(
            results(&suite),
            [
                ("cart > adds", Passed),
                ("cart", Passed),
                ("tax", Skipped),
                ("", Failed)
            ]
        );
        assert!(suite.complete);
    }

    #[test]
    fn a_stream_that_breaks_off_is_incomplete_and_other_output_is_no_report() {
        assert!(
            !read(&TAPE[..TAPE.find("1..3").unwrap()]).complete && !read("1..2\nok 1\n").complete
        );
        assert!(!read("ok  \tshop\t0.1s\nok 3 files checked\n").has_report);
    }

    proptest::proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        #[test]
        fn damaged_output_passes_no_test_that_was_not_said_to(output in crate::fuzz::text(TAPE)) {
            assert!(read(&output).with_outcome(Passed).count() <= output.matches("ok").count());
        }
    }
}
