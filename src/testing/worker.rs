//! A worker runs the same code many times over, and tries small edits of it.
//!
//! Workers trade exactness for speed. What they report is a lead; only a run from files is proof.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::{Behaviour, Request, Suite, TestResult};
use crate::error::Result;
use crate::git::Blob;
use crate::text::Text;

pub(crate) trait Worker: Send {
    /// Runs tests on the unedited code.
    fn run(&mut self, request: &Request) -> Result<Suite>;

    /// How many candidates make a worthwhile call to [`Self::screen`].
    fn batch_size(&self) -> usize;

    /// Tries each splice alone, in order, and stops early at `deadline`.
    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening>;

    /// Runs the code around each splice on inputs that the deciding tests give it, and on variations of
    /// them. One behaviour for each splice, in order; `None` if this worker cannot.
    fn observe(&mut self, _batch: &[Group]) -> Result<Option<Vec<Behaviour>>> {
        Ok(None)
    }
}

/// A file that candidates edit.
#[derive(Debug)]
pub(crate) struct Subject {
    pub path: String,
    pub blob: Blob,
    pub text: Text,
}

impl Subject {
    /// The file with these splices, which do not overlap. `None` if its encoding cannot hold them.
    pub fn spliced(&self, splices: &[&Splice]) -> Option<Blob> {
        let mut splices = splices.to_vec();
        splices.sort_by_key(|splice| std::cmp::Reverse((splice.range.start, splice.range.end)));
        let mut content = self.text.content.clone();
        for splice in splices {
            // The file may have been saved since the range was taken.
            content.get(splice.range.clone())?;
            content.replace_range(splice.range.clone(), &splice.text);
        }
        Some(Blob::new(self.text.encode(&content)?, self.blob.mode))
    }
}

/// Bytes of a subject's decoded text, and what replaces them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// The tests that decide on candidates at one place.
#[derive(Debug, Default)]
pub(crate) struct DecidingTests {
    /// The same for the same tests throughout a job, so that a worker can remember them.
    pub id: usize,
    /// The failing tests that reach the place.
    pub failing: Vec<Arc<TestResult>>,
    /// How many of `failing` are tried first: a candidate that mends none of them is dropped at once.
    pub first_tried: usize,
    /// Passing tests that reach the place. A candidate that breaks one is dropped.
    pub passing: Vec<Arc<TestResult>>,
}

/// Candidates that share a file and their deciding tests.
#[derive(Debug, Clone)]
pub(crate) struct Group {
    pub subject: Arc<Subject>,
    pub deciding: Arc<DecidingTests>,
    pub splices: Vec<Splice>,
}

#[derive(Debug, Default)]
pub(crate) struct Screening {
    /// How many candidates had a test run on them. One that does not compile is not counted.
    pub tried: usize,
    pub survivors: Vec<Survivor>,
    /// Candidates that mended a first test and then broke a passing test.
    pub near_misses: Vec<Survivor>,
    /// Candidates that this worker has no short cut for, as group and splice. They are tried from files.
    pub declined: Vec<(usize, usize)>,
    /// The same for those that mended a first test, and may only seem to break another.
    pub unconfirmed: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub(crate) struct Survivor {
    /// Indices into the batch, and into that group's splices.
    pub group: usize,
    pub splice: usize,
    /// Indices into the deciding tests that fail.
    pub mends: Vec<usize>,
}
