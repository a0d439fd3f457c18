//! Talks to Rust's test harness: in JSON where regreen starts a test program itself, and in text otherwise.

use std::time::Instant;

use serde_json::Value;

use crate::sandbox::{Finished, Workspace};
use crate::testing::ids::number_duplicates;
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally};
use crate::testing::{Outcome, TestResult, stack};
use crate::text::clip;
use crate::tools::compiled::{Program, Reader};

/// With more names than this the whole program is run, rather than risk the system's limit on arguments.
const MOST_NAMES: usize = 2000;

pub(super) fn arguments(program: &Program, tests: Option<&[&str]>) -> Vec<String> {
    let tests = tests
        .filter(|tests| tests.len() <= MOST_NAMES)
        .unwrap_or_default()
        .iter();
    if program.is_slow {
        // rustdoc splits a filter at spaces, and a doctest's own name holds a line number.
        let item = |test: &&str| {
            test.split('#')
                .next()?
                .split(' ')
                .rfind(|word| word.len() > 1)
                .map(String::from)
        };
        return tests.filter_map(item).collect();
    }
    let exact = (tests.len() > 0).then_some("--exact");
    ["-Zunstable-options", "--format=json", "--report-time"]
        .into_iter()
        .chain(exact)
        .chain(tests.copied())
        .map(String::from)
        .collect()
}

pub(super) struct Output {
    is_doctests: bool,
    /// The program reports in text. It may have a `main` of its own, and name no tests at all.
    is_plain: bool,
    /// The failed test whose output the text format is now showing.
    speaker: Option<String>,
    /// The test whose line is still open, since its own output has come before its verdict.
    open: Option<(String, Instant)>,
}

impl Output {
    pub fn new(is_doctests: bool, is_plain: bool) -> Self {
        Self {
            is_doctests,
            is_plain,
            speaker: None,
            open: None,
        }
    }

    fn event(&self, event: &Value, tally: &mut Tally) {
        let (name, text) = (event["name"].as_str().unwrap_or_default(), |key: &str| {
            event[key].as_str().unwrap_or_default()
        });
        let outcome = match (text("type"), text("event")) {
            ("suite", state) => return tally.ended = state != "started",
            ("test", "started") => return tally.start(name),
            ("test", "ok") => Outcome::Passed,
            ("test", "ignored") => Outcome::Skipped,
            ("test", "failed") => Outcome::Failed,
            _ => return,
        };
        let seconds = event["exec_time"]
            .as_f64()
            .filter(|seconds| (0.0..1e6).contains(seconds))
            .unwrap_or(0.0);
        let message = clip(
            &[text("stdout"), text("message")].concat(),
            8 * MAX_MESSAGE_BYTES,
        )
        .into_owned();
        tally.end(TestResult {
            id: name.into(),
            outcome,
            message,
            seconds,
            ..TestResult::default()
        });
    }

    /// With one thread, the harness prints a test's name before it runs it.
    pub fn partial_line(&mut self, text: &str, tally: &mut Tally) {
        if let Some((name, _)) = named_test(text).filter(|_| tally.running().is_none()) {
            tally.start(&name);
            self.open = Some((name, Instant::now()));
        }
    }

    fn text(&mut self, line: &str, tally: &mut Tally) {
        let named = named_test(line).filter(|_| self.speaker.is_none());
        // A test may print what a harness would, as trybuild does.
        let is_another = |running: &str| {
            named
                .as_ref()
                .map_or(line.starts_with("test result: "), |(name, _)| {
                    name != running
                })
        };
        if tally
            .running()
            .is_some_and(|(running, _)| is_another(running))
        {
            return;
        }
        if named.is_some() {
            self.partial_line(line, tally);
        }
        let verdict = verdict_in(named.map_or(line, |(_, rest)| rest));
        if let Some((outcome, (id, since))) = verdict
            .zip(self.open.clone())
            .filter(|_| !line.starts_with("test result: "))
        {
            tally.end(TestResult {
                id,
                outcome,
                seconds: since.elapsed().as_secs_f64(),
                ..TestResult::default()
            });
        } else if line.starts_with("running ")
            && (line.ends_with(" tests") || line.ends_with(" test"))
        {
            tally.ended = false;
        } else if line.starts_with("test result: ") {
            (tally.ended, self.speaker, self.open) = (true, None, None);
        } else if let Some(name) = line
            .strip_prefix("---- ")
            .and_then(|rest| rest.strip_suffix(" ----"))
        {
            self.speaker = Some(name.trim_end_matches(" stdout").into());
        } else if line == "failures:" || line == "successes:" {
            (self.speaker, self.open) = (None, None);
        } else if let Some(result) = self.speaker.as_ref().and_then(|name| tally.get_mut(name)) {
            result.message += &format!("{line}\n");
        }
    }
}

/// The name in "test NAME ... REST", and the rest.
fn named_test(line: &str) -> Option<(String, &str)> {
    let (head, rest) = line.split_once(" ... ")?;
    // With several threads, what another test printed may come first.
    let after_noise = || {
        head.rsplit_once("test ")
            .filter(|_| ["ok", "FAILED", "ignored"].contains(&rest))
    };
    let name = head
        .strip_prefix("test ")
        .or_else(|| Some(after_noise()?.1))?;
    let modes = [" - should panic", " - compile fail", " - compile"];
    Some((
        modes
            .iter()
            .fold(name.trim(), |name, mode| name.trim_end_matches(mode))
            .into(),
        rest,
    ))
}

/// What a test printed may come before its verdict, on the same line.
fn verdict_in(text: &str) -> Option<Outcome> {
    let text = text
        .rsplit_once(" <")
        .filter(|(_, time)| time.ends_with("s>"))
        .map_or(text, |(text, _)| text);
    if text == "ignored" || text.starts_with("ignored, ") {
        Some(Outcome::Skipped)
    } else if text.ends_with("FAILED") {
        Some(Outcome::Failed)
    } else {
        (text.ends_with("ok") || text.starts_with("bench:")).then_some(Outcome::Passed)
    }
}

impl Reader for Output {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        // What a test writes past the harness's capture may lack its last newline.
        match line
            .find(r#"{ "type": "#)
            .and_then(|at| serde_json::from_str(&line[at..]).ok())
        {
            Some(event) => self.event(&event, tally),
            None if self.is_doctests || self.is_plain => self.text(line, tally),
            None => {}
        }
    }

    fn finish(&mut self, finished: &Finished, tally: &mut Tally) {
        if self.is_plain && tally.results.is_empty() && !tally.ended && self.open.is_none() {
            let outcome = if finished.exit_code == Some(0) {
                Outcome::Passed
            } else {
                Outcome::Failed
            };
            tally.end(TestResult {
                id: "main".into(),
                outcome,
                message: finished.output.clone(),
                ..TestResult::default()
            });
            tally.ended = true;
        }
        // The packages that were chosen may have no library, though their workspace has.
        if self.is_doctests
            && tally.results.is_empty()
            && finished.output.contains("no library targets")
        {
            tally.ended = true;
        }
    }
}

/// `root` is the folder that the compiler's paths start from.
pub(super) fn polish(
    workspace: &Workspace,
    root: &str,
    program: &Program,
    results: &mut [TestResult],
) {
    if program.is_slow {
        name_doctests(workspace, root, results);
    }
    for result in results
        .iter_mut()
        .filter(|result| result.outcome == Outcome::Failed)
    {
        let (said, trace) = result
            .message
            .split_once("stack backtrace:")
            .unwrap_or((&result.message, ""));
        // Relative paths in a trace start from where the test ran, and in a panic's message from `root`.
        let library = stack::innermost_library(workspace, root, said);
        let mut frames = stack::places(workspace, &[&program.folder, root], trace);
        if frames.is_empty() {
            frames = stack::places(workspace, &[root, &program.folder], said);
        }
        let lines = said
            .trim()
            .lines()
            .filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE"));
        // The first line of a panic holds a thread's id, which would make two like failures differ.
        let lines = lines.filter(|line| !(line.starts_with("thread '") && line.ends_with(':')));
        let message = clip(&lines.collect::<Vec<_>>().join("\n"), MAX_MESSAGE_BYTES).into_owned();
        result.file = result
            .file
            .take()
            .or_else(|| frames.last().map(|frame| frame.file.clone()));
        result.library = library;
        stack::locate(result, frames);
        result.message = message;
    }
}

/// Turns "src/lib.rs - f (line 7)" into a name that edits above it do not change.
fn name_doctests(workspace: &Workspace, root: &str, results: &mut [TestResult]) {
    for result in results.iter_mut() {
        let Some((name, line)) = result.id.rsplit_once("(line ") else {
            continue;
        };
        let file = name.split(" - ").next().unwrap_or(name);
        result.file = stack::places(workspace, &[root], &format!("{file}:1"))
            .pop()
            .map(|place| place.file);
        result.line = line.trim_end_matches(')').parse().ok();
        result.id = name.trim_end_matches([' ', '-']).into();
    }
    results.sort_by(|a, b| (&a.id, a.line).cmp(&(&b.id, b.line)));
    number_duplicates(results);
}

#[test]
fn a_tests_own_output_does_not_hide_its_verdict() {
    let output = "running 3 tests\ntest ui ... checking\ntest cases/a.rs ... ok\ntest result: ok. 9 passed\n\nFAILED\n\
                  noisetest b ... ok\ntest c - should panic ... ok\n\ntest result: FAILED. 2 passed\n";
    let (mut reader, mut tally) = (Output::new(false, true), Tally::default());
    output
        .lines()
        .for_each(|line| reader.line(line, &mut tally));
    let results: Vec<_> = tally
        .results
        .iter()
        .map(|result| (result.id.as_str(), result.outcome))
        .collect();
    assert_eq!(
        results,
        [
            ("ui", Outcome::Failed),
            ("b", Outcome::Passed),
            ("c", Outcome::Passed)
        ]
    );
    assert!(tally.ended);
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn damaged_output_passes_no_test_that_was_not_said_to(is_doctests: bool, output in crate::fuzz::text(
        "{\"type\":\"test\",\"event\":\"started\",\"name\":\"a\"}\n{\"type\":\"test\",\"event\":\"failed\",\"name\":\"a\",\"exec_time\":0.5}\n\
         running 2 tests\ntest src/é.rs - f (line 3) ... FAILED\ntest src/é.rs - (line 9) - compile ... ok\n\nfailures:\n\n\
         ---- src/é.rs - f (line 3) stdout ----\nno\n\ntest result: FAILED. 1 passed\n",
    )) {
        let (mut reader, mut tally) = (Output::new(is_doctests, false), Tally::default());
        output.lines().for_each(|line| reader.line(line, &mut tally));
        reader.finish(&Finished { exit_code: Some(1), limit: None, output: String::new() }, &mut tally);
        let passed = tally.results.iter().filter(|result| result.outcome == Outcome::Passed);
        assert!(passed.count() <= output.matches("ok").count());
    }
}
