//! Which tests of an otherwise whole run are only listed. A listener that cannot do that runs them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::git::{ChangeSet, path};
use crate::lang::Fingerprint;

/// About what it costs to start a framework once more.
const ANY_SECONDS: f64 = 0.5;
const NEAR_SECONDS: f64 = 1.5;
/// A larger file is not parsed for the names of its edited functions.
const MAX_PARSED_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Sparing {
    /// Tests whose results are known.
    pub known: Vec<String>,
    pub sample: Option<Sample>,
    /// Run little more once a test has failed that is not among these.
    pub stop_at_failure_but: Option<Vec<String>>,
    /// Record a [`Trace`](super::Trace).
    pub trace: bool,
    /// The state that each of the known tests would change.
    pub writes: BTreeMap<String, Vec<String>>,
}

/// The part of a slow suite that runs: its first tests, and those nearest to a change.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Sample {
    /// Any test runs until tests have taken this long, so a quick suite runs whole.
    any_seconds: f64,
    /// A near test runs until the near ones have taken this long.
    near_seconds: f64,
    /// A test is near if it is one of these,
    pub tests: Vec<String>,
    /// if its file is named after one of these,
    subjects: BTreeSet<String>,
    /// or if it names one of these.
    functions: BTreeSet<String>,
}

impl Sample {
    pub fn near(change: &ChangeSet) -> Self {
        let mut functions = BTreeSet::new();
        for file in change.files.iter().filter(|it| it.old.is_some()) {
            let [old, new] = [&file.old, &file.new].map(|side| {
                let blob = side
                    .as_ref()
                    .filter(|it| it.bytes.len() <= MAX_PARSED_BYTES)?;
                Fingerprint::of(&file.path, &blob.text()?.content)
            });
            if let Some((old, new)) = old.zip(new) {
                functions.extend(old.edited_functions(&new).into_iter().map(String::from));
            }
        }
        let subjects = change.files.iter().map(|it| subject_of(it.old_path()));
        Self {
            any_seconds: ANY_SECONDS,
            near_seconds: NEAR_SECONDS,
            tests: Vec::new(),
            subjects: subjects.map(String::from).collect(),
            functions,
        }
    }
}

/// What a module and the file of its tests are both named after.
pub(crate) fn subject_of(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    stem.trim_start_matches("test_").trim_end_matches("_test")
}
