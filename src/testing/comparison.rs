//! The one comparison of two runs of a plan: before a change, and with it.

use std::collections::{HashMap, HashSet};

use super::{Outcome, ResultKind, Suite, TestResult, problems};
use crate::git::FileChange;

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    /// Passed before, and fail now.
    pub broken: Vec<&'a TestResult>,
    /// Fail now, and were skipped or not there before. New problems are among them.
    pub new_failures: Vec<&'a TestResult>,
    /// Fail on both sides.
    pub old_failures: Vec<&'a TestResult>,
    /// Skipped now, and not before.
    pub newly_skipped: Vec<&'a TestResult>,
    /// Tests and test files of the earlier run that are gone, with no failure to account for it.
    pub vanished: Vec<&'a TestResult>,
}

impl<'a> Comparison<'a> {
    /// `changed` tells which files were renamed, since their old problems go with them.
    pub fn new(before: &'a Suite, after: &'a Suite, changed: &[FileChange]) -> Self {
        let renames: HashMap<&str, &str> = changed
            .iter()
            .filter_map(|file| Some((file.renamed_from.as_deref()?, file.path.as_str())))
            .collect();
        let outcomes_before: HashMap<String, Outcome> = before
            .tests
            .iter()
            .map(|test| (problems::id_after_renames(test, &renames), test.outcome))
            .collect();
        let mut comparison = Self::default();
        for test in &after.tests {
            let list = match (outcomes_before.get(&test.id), test.outcome) {
                (Some(Outcome::Passed), Outcome::Failed) => &mut comparison.broken,
                (Some(Outcome::Failed), Outcome::Failed) => &mut comparison.old_failures,
                (Some(Outcome::Skipped) | None, Outcome::Failed) => &mut comparison.new_failures,
                (Some(Outcome::Passed | Outcome::Failed) | None, Outcome::Skipped) => {
                    &mut comparison.newly_skipped
                }
                (Some(Outcome::Skipped), Outcome::Skipped) | (_, Outcome::Passed) => continue,
            };
            list.push(test);
        }
        let present: HashSet<&str> = after.tests.iter().map(|test| test.id.as_str()).collect();
        let absent = before
            .tests
            .iter()
            .filter(|test| !present.contains(test.id.as_str()));
        let expected = absent.filter(|test| {
            test.outcome != Outcome::Skipped && (test.is_test() || test.is_load_error())
        });
        let hiding: Vec<&TestResult> = comparison
            .new_failures
            .iter()
            .copied()
            .filter(|it| it.may_hide_tests())
            .collect();
        comparison.vanished = expected
            .filter(|test| !hiding.iter().any(|failure| hides(failure, test, after)))
            .collect();
        comparison
    }

    /// The failures that the change brought.
    pub fn regressions(&self) -> impl Iterator<Item = &'a TestResult> {
        self.broken.iter().chain(&self.new_failures).copied()
    }
}

/// Whether `failure` is why `test` has no result, so that the test is not reported as removed too.
fn hides(failure: &TestResult, test: &TestResult, after: &Suite) -> bool {
    let its_step_has_tests = || {
        after
            .tests
            .iter()
            .any(|other| other.is_test() && other.step == test.step)
    };
    match failure.kind {
        ResultKind::LoadError if failure.file == test.file => true,
        ResultKind::Step(_) if failure.cut_short && failure.step == test.step => true,
        // A compiler knows a test's package better than its file.
        ResultKind::LoadError if test.id.starts_with(&format!("{}::", failure.id)) => true,
        _ => !its_step_has_tests(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::tally::load_error;

    fn suite(results: &[(&str, Outcome)]) -> Suite {
        let result = |&(id, outcome): &(&str, Outcome)| TestResult {
            id: id.into(),
            outcome,
            file: id.split("::").next().map(String::from),
            ..TestResult::default()
        };
        Suite {
            tests: results.iter().map(result).collect(),
            ..Suite::empty()
        }
    }

    fn ids<'a>(tests: &[&'a TestResult]) -> Vec<&'a str> {
        tests.iter().map(|test| test.id.as_str()).collect()
    }

    #[test]
    fn each_pair_of_outcomes_has_one_meaning() {
        use Outcome::{Failed, Passed, Skipped};
        let before = suite(&[
            ("a", Passed),
            ("b", Failed),
            ("c", Passed),
            ("d", Passed),
            ("e", Skipped),
            ("f", Failed),
        ]);
        let after = suite(&[
            ("a", Failed),
            ("b", Failed),
            ("c", Skipped),
            ("f", Passed),
            ("g", Failed),
        ]);
        let found = Comparison::new(&before, &after, &[]);
        let lists = [
            &found.broken,
            &found.old_failures,
            &found.newly_skipped,
            &found.vanished,
            &found.new_failures,
        ];
        assert_eq!(
            lists.map(|list| ids(list)),
            [["a"], ["b"], ["c"], ["d"], ["g"]]
        );
    }

    #[test]
    fn only_a_new_load_error_accounts_for_the_tests_of_its_file() {
        let unloadable = || TestResult {
            file: Some("x.py".into()),
            ..load_error("x.py", "")
        };
        let mut before = suite(&[("x.py::a", Outcome::Passed), ("y.py::b", Outcome::Passed)]);
        let mut after = suite(&[("y.py::b", Outcome::Passed)]);
        after.tests.push(unloadable());
        assert!(Comparison::new(&before, &after, &[]).vanished.is_empty());
        before.tests.push(unloadable());
        assert_eq!(
            ids(&Comparison::new(&before, &after, &[]).vanished),
            ["x.py::a"]
        );
    }
}
