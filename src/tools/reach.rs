//! Which tests an edit can reach by way of imports, where nothing shows what each test ran.

use std::collections::{BTreeMap, HashSet};

use super::{Framework, go, javascript};
use crate::testing::TestResult;

/// The text of each of the project's files, by path.
pub(crate) type Texts = BTreeMap<String, String>;

/// The ids of the tests that the `edited` files cannot reach. `None` if they may reach any.
pub(crate) type Reach = fn(&Texts, &[&str], &[TestResult]) -> Option<HashSet<String>>;

impl Framework {
    /// Only for one that gives each file or package a process or a realm of its own.
    pub fn reach_by_imports(self) -> Option<Reach> {
        match self {
            Self::Jest | Self::Vitest | Self::NodeTest | Self::Ava => Some(javascript::unreached),
            Self::GoTest => Some(go::unreached),
            Self::Pytest | Self::Unittest | Self::Django | Self::Mocha | Self::Tape => None,
            Self::CargoTest | Self::Nextest | Self::Maven | Self::Gradle => None,
        }
    }
}

/// `start`, and all that uses it, however indirectly.
pub(super) fn with_users<'a>(
    start: impl IntoIterator<Item = &'a str>,
    users_of: impl Fn(&'a str) -> Vec<&'a str>,
) -> HashSet<&'a str> {
    let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(start));
    while let Some(unit) = pending.pop() {
        if reached.insert(unit) {
            pending.extend(users_of(unit));
        }
    }
    reached
}
