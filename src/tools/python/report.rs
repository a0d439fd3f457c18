//! Reads the lines of JSON that the driver writes as the tests run.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::Setup;
use super::lacking::Lack;
use crate::error::{Error, ErrorKind, Result};
use crate::events::Events;
use crate::testing::{Coverage, Outcome, Place, Step, Suite, TestResult};

const MAX_REPORT_BYTES: u64 = 1 << 30;
const SUSPICIOUSLY_LONG: Duration = Duration::from_secs(30);

/// Every kind of line has this shape, less the fields that it has no use for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    kind: String,
    id: String,
    outcome: String,
    file: Option<String>,
    line: Option<usize>,
    message: String,
    frames: Vec<(String, usize)>,
    seconds: f64,
    load_error: bool,
    cut_short: bool,
    lacks: Option<Lack>,
    steps: Option<Vec<(String, u32, u32)>>,
    framework: String,
    ids: Vec<String>,
    why: String,
    loaded_from_original: Option<String>,
}

/// Adds the report's tests to `suite`, and removes the file.
pub(super) fn read(report: &Path, mut suite: Suite, setup: &Setup) -> Result<Suite> {
    let mut positions: HashMap<String, usize> = HashMap::new();
    let (mut collected, mut running, mut ended) = (None, None, false);
    let mut coverage = Coverage::default();
    // A last line that a kill cut off does not parse, and neither does the end.
    for mut record in lines(report).map_while(|line| serde_json::from_str::<Record>(&line).ok()) {
        let steps = record.steps.take().map(|steps| {
            steps
                .into_iter()
                .map(|(file, from, to)| Step { file: coverage.file_index(&file), from, to })
                .collect()
        });
        match record.kind.as_str() {
            "loaded" => {
                setup.framework.get_or_init(|| record.framework);
                (collected, coverage.loading) = (Some(record.ids), steps.unwrap_or_default());
            }
            "started" => running = Some(record),
            "result" => {
                running = None;
                coverage.tests.extend(steps.map(|steps| (record.id.clone(), steps)));
                let result = to_result(record, setup);
                let position = *positions.entry(result.id.clone()).or_insert(suite.tests.len());
                match suite.tests.get_mut(position) {
                    Some(earlier) if earlier.outcome < result.outcome => *earlier = result,
                    Some(_) => {}
                    None => suite.tests.push(result),
                }
            }
            "unusable" => suite.environment_fault = Some(setup.surroundings.unusable(&record.why)),
            _ => {
                ended = true;
                suite.environment_fault = record.loaded_from_original.map(|file| not_the_copy(&file));
            }
        }
    }
    let _ = fs::remove_file(report);
    if let Some(record) = running {
        let message = match &suite.limit {
            Some(limit) => format!("The test was stopped by {limit}."),
            None => "The test runner exited during this test.".into(),
        };
        suite.tests.retain(|test| test.id != record.id);
        suite.tests.push(TestResult {
            outcome: Outcome::Failed,
            message,
            cut_short: true,
            ..to_result(record, setup)
        });
    }
    let reported: HashSet<&str> = suite.tests.iter().map(|test| test.id.as_str()).collect();
    let loaded = collected.is_some();
    suite.unfinished =
        collected.unwrap_or_default().into_iter().filter(|id| !reported.contains(id.as_str())).collect();
    suite.complete = loaded && ended && suite.unfinished.is_empty() && suite.environment_fault.is_none();
    suite.coverage = (!coverage.files.is_empty() || !coverage.tests.is_empty()).then_some(coverage);
    Ok(suite)
}

fn to_result(record: Record, setup: &Setup) -> TestResult {
    TestResult {
        outcome: match record.outcome.as_str() {
            "passed" => Outcome::Passed,
            "skipped" => Outcome::Skipped,
            _ => Outcome::Failed,
        },
        frames: record.frames.into_iter().map(|(file, line)| Place { file, line }).collect(),
        lacks: record.lacks.and_then(|lack| setup.surroundings.explain(&lack)),
        id: record.id,
        file: record.file,
        line: record.line,
        message: record.message,
        seconds: record.seconds,
        load_error: record.load_error,
        cut_short: record.cut_short,
        suggestions: Vec::new(),
    }
}

fn not_the_copy(file: &str) -> Error {
    Error::new(
        ErrorKind::Sandbox,
        format!("the tests imported {file} from your own tree instead of the sandbox's copy"),
        "Install bubblewrap, which shows the copy at the same path, or stop the tests from naming that path.",
    )
}

/// Only a regular file is read: the tests could have put a pipe or a link in its place.
fn open(report: &Path) -> Option<impl BufRead + use<>> {
    report.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Some(BufReader::new(File::open(report).ok()?.take(MAX_REPORT_BYTES)))
}

fn lines(report: &Path) -> impl Iterator<Item = String> {
    open(report).into_iter().flat_map(|reader| reader.lines().map_while(Result::ok))
}

/// Follows the report while `run` runs, so that a slow suite shows where it is and a hang is named early.
pub(super) fn while_showing_progress<T>(report: &Path, events: &Events, run: impl FnOnce() -> T) -> T {
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut reader, mut line) = (None, String::new());
            let (mut total, mut started, mut current, mut since) = (0, 0, String::new(), None);
            while waiting.recv_timeout(Duration::from_millis(500)) == Err(RecvTimeoutError::Timeout) {
                reader = reader.or_else(|| open(report));
                while reader.as_mut().is_some_and(|reader| reader.read_line(&mut line).is_ok())
                    && line.ends_with('\n')
                {
                    let record: Record = serde_json::from_str(&std::mem::take(&mut line)).unwrap_or_default();
                    total += record.ids.len();
                    if record.kind == "started" {
                        (started, current, since) = (started + 1, record.id, Some(Instant::now()));
                    }
                }
                if started > 0 {
                    events.progress(format!("{started}/{total} {current}"));
                }
                if since.take_if(|since| since.elapsed() > SUSPICIOUSLY_LONG).is_some() {
                    let seconds = SUSPICIOUSLY_LONG.as_secs();
                    events.warn(format!(
                        "{current} has run for {seconds}s. If it hangs, a shorter --timeout ends the wait."
                    ));
                }
            }
        });
        let result = run();
        drop(done);
        result
    })
}
