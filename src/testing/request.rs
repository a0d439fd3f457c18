//! Which tests to run, and how.

use std::time::{Duration, Instant};

use super::{Place, Sparing};
use crate::sandbox::Limit;

/// The default is the run that decides: the whole plan as it is written, narrowed only by `--select`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Request {
    /// Ids from an earlier [`Suite`](super::Suite). One that no longer exists is left out of the result.
    pub tests: Option<Vec<String>>,
    /// Tests that need not run again, in a run that carries on after one that broke off.
    pub done: Vec<String>,
    /// Run them in the opposite of the usual order, where the framework can.
    pub reversed: bool,
    /// Record each test's lines, where the toolchain can.
    pub coverage: bool,
    /// If not empty, coverage may be left out for code that holds none of these lines.
    pub focus: Vec<Place>,
    /// A test that takes longer fails as hung.
    pub patience: Option<Duration>,
    /// Start no further test after this long. The suite is then incomplete.
    pub budget: Option<Duration>,
    pub sparing: Sparing,
    /// End the run then, with the results so far.
    pub deadline: Option<Instant>,
}

impl Request {
    pub fn only(tests: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            tests: Some(tests.into_iter().map(Into::into).collect()),
            ..Self::default()
        }
    }

    pub fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    /// What ends a run at the deadline.
    pub fn limit_if_overdue(&self) -> Option<Limit> {
        self.is_overdue().then_some(Limit::Time(Duration::ZERO))
    }

    /// Whether it asks for the project's commands as they are written, though they may spare some tests.
    pub fn is_whole(&self) -> bool {
        self.tests.is_none() && self.done.is_empty() && !self.reversed && !self.coverage
    }
}
