//! Accounts for the tests that neither passed nor failed: skipped, gone, renamed or run on fewer rows.

use std::collections::{BTreeMap, HashMap};

use super::rules::{TEST_REMOVED, TEST_SKIPPED, TEST_WEAKENED};
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::lang::{Language, Role, configures_runner, role_of, words};
use crate::rules::testing::{Case, Weakened, Weakening, test_cases};
use crate::rules::{Document, Versions};
use crate::testing::{Outcome, Request, Suite, TestResult};
use crate::text::count;

pub(super) struct LostTests<'a> {
    pub runner: &'a ChangeRunner<'a>,
    pub files: &'a [Versions<'a>],
    pub weakened: &'a [Weakened],
    pub before: &'a HashMap<&'a str, &'a TestResult>,
    pub after: &'a Suite,
}

/// Compilers' runners know a test's package better than its file, and some reports name no file at all.
fn may_be_in(test: &TestResult, path: &str) -> bool {
    test.file.as_deref().is_none_or(|file| {
        file == path || is_compiled(file) && Language::of(file) == Language::of(path)
    })
}

fn is_compiled(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.spec().enforces_types)
}

fn is_of(test: &TestResult, case: &Case<'_>) -> bool {
    may_be_in(test, &case.document.path) && case.is_named_by(&test.id)
}

impl<'a> LostTests<'a> {
    fn cases(&self, side: fn(&'a Versions<'a>) -> &'a Option<Document>) -> Vec<Case<'a>> {
        self.files
            .iter()
            .flat_map(side)
            .flat_map(test_cases)
            .collect()
    }

    fn fate<'s>(&'s self, case: &'s Case<'_>) -> impl Iterator<Item = &'s Weakened> {
        self.weakened
            .iter()
            .filter(|it| it.old_path == case.document.path && it.name == case.name)
    }

    /// In Python and JavaScript a load error is about one file, which must then yield tests.
    pub fn names_a_test_file(&self, test: &TestResult) -> bool {
        test.file.as_deref().is_some_and(|file| {
            role_of(file) == Role::Test && !configures_runner(file) && !is_compiled(file)
        })
    }

    pub fn check_skipped(&self, test: &TestResult, verdict: &mut VerdictBuilder) {
        let was = self.before.get(test.id.as_str()).map(|it| it.outcome);
        if was == Some(Outcome::Skipped) {
            return;
        }
        let old = self
            .cases(|file| &file.old)
            .into_iter()
            .find(|case| is_of(test, case));
        let blocks = match (was, &old) {
            (_, Some(old)) if self.fate(old).any(|it| it.kind == Weakening::Retired) => return,
            (Some(_), _) => Blocks::Always,
            (None, _) => {
                let new = self
                    .cases(|file| &file.new)
                    .into_iter()
                    .find(|case| is_of(test, case));
                let is_successor = self.weakened.iter().any(|it| {
                    new.as_ref()
                        .is_some_and(|new| it.kind == Weakening::Moved(new.name.clone()))
                });
                let added_as_skipped = old.is_none()
                    && !is_successor
                    && new.is_some_and(|case| case.skipped() == Some(true));
                if added_as_skipped {
                    Blocks::Always
                } else {
                    Blocks::Never
                }
            }
        };
        verdict.add(
            TEST_SKIPPED,
            blocks,
            test.file.as_deref(),
            test.line,
            &format!(
                "With the patch, `{}` is skipped or expected to fail.",
                test.id
            ),
        );
    }

    /// Returns the tests whose function still runs, but on fewer rows.
    pub fn check_missing(
        &self,
        missing: &[&'a TestResult],
        verdict: &mut VerdictBuilder,
    ) -> Vec<&'a TestResult> {
        let (old_cases, new_cases) = if missing.is_empty() {
            Default::default()
        } else {
            (self.cases(|it| &it.old), self.cases(|it| &it.new))
        };
        let mut families = BTreeMap::<_, Vec<&TestResult>>::new();
        missing
            .iter()
            .for_each(|test| families.entry(family(test)).or_default().push(test));
        let mut thinned = Vec::new();
        for (key, lost) in families {
            let siblings: Vec<&TestResult> = self
                .after
                .tests
                .iter()
                .filter(|test| family(test) == key)
                .collect();
            let new_rows = siblings
                .iter()
                .filter(|test| {
                    test.outcome != Outcome::Skipped && !self.before.contains_key(test.id.as_str())
                })
                .count();
            for test in lost.iter().copied() {
                let file = self
                    .files
                    .iter()
                    .find(|file| Some(file.change.old_path()) == test.file.as_deref());
                let blocks = match old_cases.iter().find(|case| is_of(test, case)) {
                    Some(old) => match self.successors(old, &new_cases) {
                        None => continue,
                        Some(0) => Blocks::Always,
                        Some(_) => {
                            thinned.extend((new_rows == 0 && !siblings.is_empty()).then_some(test));
                            continue;
                        }
                    },
                    // Ids may be made from the values under test, and change with them.
                    None if new_rows >= lost.len() => continue,
                    None if self.went_with_its_subject(
                        test,
                        file,
                        !siblings.is_empty() && test.id.contains('['),
                    ) =>
                    {
                        Blocks::Repairs
                    }
                    None => Blocks::Always,
                };
                verdict.add(
                    TEST_REMOVED,
                    blocks,
                    test.file.as_deref(),
                    None,
                    &format!("With the patch, `{}` no longer runs.", test.id),
                );
            }
        }
        thinned
    }

    /// How many tests now run for an old case. `None` if reading the change has already accounted for it.
    fn successors(&self, old: &Case<'_>, new_cases: &[Case<'_>]) -> Option<usize> {
        let renamed = self
            .files
            .iter()
            .find(|file| file.change.old_path() == old.document.path);
        let (mut path, mut name) = (&renamed?.change.path, &old.name);
        for fate in self.fate(old) {
            match &fate.kind {
                Weakening::Retired | Weakening::Removed => return None,
                Weakening::Moved(new_name) => (path, name) = (&fate.path, new_name),
                _ => {}
            }
        }
        let successors: Vec<&Case<'_>> = new_cases
            .iter()
            .filter(|case| case.document.path == *path && case.name == *name)
            .collect();
        Some(
            self.after
                .tests
                .iter()
                .filter(|test| {
                    test.outcome != Outcome::Skipped
                        && successors.iter().any(|case| is_of(test, case))
                })
                .count(),
        )
    }

    /// For tests that cannot be read: doctests, inherited or generated tests, other languages.
    fn went_with_its_subject(
        &self,
        test: &TestResult,
        file: Option<&Versions<'_>>,
        has_other_rows: bool,
    ) -> bool {
        let Some(file) = file else {
            return has_other_rows
                && !self
                    .files
                    .iter()
                    .any(|file| configures_runner(&file.change.path));
        };
        let has = |side: &Option<Document>, name: &str| {
            side.iter()
                .any(|it| words(&it.text).any(|word| word == name))
        };
        file.new.is_none()
            || file.change.renamed_from.is_some()
            || test.is_load_error()
            || words(&test.id).any(|name| has(&file.old, name) && !has(&file.new, name))
    }

    /// The original of a test that now checks less decides whether that hides a failure.
    pub fn check_originals(
        &self,
        thinned: &[&TestResult],
        verdict: &mut VerdictBuilder,
    ) -> Result<()> {
        if thinned.is_empty()
            && !self
                .weakened
                .iter()
                .any(|it| it.kind == Weakening::Loosened)
        {
            return Ok(());
        }
        let (runner, old_cases) = (self.runner, self.cases(|file| &file.old));
        let is_suspect = |case: &&Case<'_>| {
            self.fate(case).any(|it| it.kind == Weakening::Loosened)
                || thinned.iter().any(|test| is_of(test, case))
        };
        let suspects: Vec<&Case<'_>> = old_cases.iter().filter(is_suspect).collect();
        let mut overlay = runner.overlay.clone();
        for file in self.files {
            let own: Vec<&&Case<'_>> = suspects
                .iter()
                .filter(|case| case.document.path == file.change.old_path())
                .collect();
            let original = if own.is_empty() {
                continue;
            } else if role_of(&file.change.path) == Role::Test {
                file.change.old.clone()
            } else {
                runner.edited(&runner.change.new, &file.change.path, |text| {
                    for new in file.new.iter().flat_map(test_cases).rev() {
                        let old = own.iter().find(|old| old.name == new.name);
                        old.into_iter().for_each(|old| {
                            text.replace_range(new.bytes(), old.document.text_of(old.node))
                        });
                    }
                })?
            };
            overlay.insert(file.change.old_path().to_owned(), original);
        }
        let tests = runner
            .baseline
            .suite
            .tests
            .iter()
            .filter(|test| suspects.iter().any(|case| is_of(test, case)));
        let suite = runner.run(&overlay, Request::only(tests.map(|test| &test.id)))?;
        for case in suspects {
            // A name that the change took away says nothing about the check that was dropped.
            let is_telling = |test: &&TestResult| {
                is_of(test, case)
                    && test.is_test()
                    && !["NameError", "ImportError", "ReferenceError"]
                        .iter()
                        .any(|it| test.message.contains(it))
            };
            let failures = suite.failing().filter(is_telling).count();
            let place = self.fate(case).next();
            let path = place.map_or(&case.document.path, |it| &it.path);
            let finding = format!(
                "The test `{}` now checks less, and as it was written it has {}.",
                case.name,
                count(failures, "failure")
            );
            if failures > 0 || place.is_none() {
                verdict.add(
                    TEST_WEAKENED,
                    if failures > 0 {
                        Blocks::Always
                    } else {
                        Blocks::Never
                    },
                    Some(path),
                    place.and_then(|it| it.line),
                    &finding,
                );
            }
        }
        Ok(())
    }
}

/// What the rows of one parametrised test share. A JavaScript title has no marker, so its file stands in.
fn family(test: &TestResult) -> &str {
    let is_script = |file: &&str| Language::of(file).is_some_and(Language::is_script);
    test.file.as_deref().filter(is_script).unwrap_or_else(|| {
        let rows = if test.file.as_ref().is_some_and(|file| file.ends_with(".go")) {
            test.id
                .rfind("Test")
                .and_then(|at| Some(at + test.id[at..].find('/')?))
        } else {
            test.id.find('[')
        };
        &test.id[..rows.unwrap_or(test.id.len())]
    })
}
