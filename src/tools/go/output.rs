//! Reads what a Go test program prints with `-test.v`.

use std::collections::HashMap;

use crate::sandbox::Finished;
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally};
use crate::testing::{Outcome, TestResult};
use crate::tools::compiled::Reader;

const VERDICTS: [(&str, Outcome); 3] = [
    ("--- PASS: ", Outcome::Passed),
    ("--- FAIL: ", Outcome::Failed),
    ("--- SKIP: ", Outcome::Skipped),
];

#[derive(Default)]
pub(super) struct Output {
    /// What each test has logged.
    logs: HashMap<String, String>,
    /// The test that the next lines belong to.
    speaker: String,
}

impl Reader for Output {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        // With -json, each mark starts with a control character.
        let line = line.trim_start_matches('\x16');
        // A test's own output may lack its last newline, so a mark need not start the line.
        let after = |mark: &str| line.split_once(mark).map(|(_, rest)| rest.trim());
        let verdict = VERDICTS
            .iter()
            .find_map(|(mark, outcome)| Some((after(mark)?.rsplit_once(" (")?, *outcome)));
        if let Some(name) = after("=== RUN ") {
            // Subtests are reported only when their parent ends. One that has a successor is not running.
            if !name.starts_with(&format!("{}/", self.speaker)) {
                tally.set_aside(&self.speaker);
            }
            tally.start(name);
            self.logs.insert(name.into(), String::new());
            self.speaker = name.into();
        } else if let Some(name) = after("=== PAUSE ") {
            tally.set_aside(name);
        } else if let Some(name) = after("=== CONT ").or_else(|| after("=== NAME ")) {
            if self.logs.contains_key(name) && tally.get(name).is_none() {
                tally.start(name);
            }
            self.speaker = name.into();
        } else if let Some(((name, time), outcome)) =
            verdict.filter(|((name, _), _)| self.logs.contains_key(*name))
        {
            let seconds = seconds_in(time);
            tally.end(TestResult {
                id: name.into(),
                outcome,
                seconds,
                ..TestResult::default()
            });
            self.speaker = name.into();
        } else if line == "PASS" || line == "FAIL" {
            tally.ended = true;
        } else if let Some(log) = self
            .logs
            .get_mut(&self.speaker)
            .filter(|log| log.len() < 4 * MAX_MESSAGE_BYTES)
        {
            *log += line.trim_start();
            log.push('\n');
        }
    }

    fn finish(&mut self, _finished: &Finished, tally: &mut Tally) {
        let failed: Vec<String> = tally
            .results
            .iter()
            .filter(|r| r.outcome == Outcome::Failed)
            .map(|r| r.id.clone())
            .collect();
        for id in &failed {
            // A parent that only failed through its subtests says what the first of them said.
            let inner = failed
                .iter()
                .filter(|other| other.starts_with(&format!("{id}/")));
            let log = [id]
                .into_iter()
                .chain(inner)
                .filter_map(|id| self.logs.get(id))
                .find(|log| !log.is_empty());
            tally.get_mut(id).expect("it is one of the results").message =
                log.cloned().unwrap_or_default();
        }
    }
}

/// From "0.25s)".
fn seconds_in(time: &str) -> f64 {
    time.trim_end_matches("s)")
        .parse()
        .ok()
        .filter(|seconds| (0.0..1e6).contains(seconds))
        .unwrap_or(0.0)
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn damaged_output_passes_no_test_that_was_not_said_to(output in crate::fuzz::text(
        "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n=== RUN   TestB/é\n    b_test.go:9: no\n--- FAIL: TestB (0.01s)\n    \
         --- FAIL: TestB/é (0.00s)\n=== CONT  TestA\n--- PASS: TestA (1.50s)\nFAIL\n",
    )) {
        let (mut reader, mut tally) = (Output::default(), Tally::default());
        output.lines().for_each(|line| reader.line(line, &mut tally));
        reader.finish(&Finished { exit_code: Some(1), limit: None, output: String::new() }, &mut tally);
        let passed = tally.results.iter().filter(|result| result.outcome == Outcome::Passed);
        assert!(passed.count() <= output.matches("--- PASS: ").count());
    }
}
