//! Compares the run with the change to the run without it: each expected test must itself report a pass.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Policy;
use super::charges::{
    Blocks, Charges, INCOMPLETE_RUN, TEST_FAILED, TEST_REMOVED, TEST_SKIPPED, TEST_WEAKENED, UNSTABLE_TEST,
};
use super::trial::Bench;
use crate::checks::testing::{Case, Weakened, Weakening, test_cases};
use crate::checks::{Document, Versions};
use crate::error::Result;
use crate::runners::{Baseline, Outcome, Request, Suite, TestResult};
use crate::syntax::{Role, configures_runner, role_of, words};
use crate::text::{clip, count};

/// Runs without the change that a test gets to show that it was flaky already.
const FLAKE_RUNS: usize = 6;
/// More newly failing tests than this are no accident.
const MAX_FLAKES: usize = 3;

/// Returns how many of the violations are targets that still fail.
pub(super) fn check(
    bench: &Bench<'_>,
    files: &[Versions<'_>],
    weakened: &[Weakened],
    after: &Suite,
    charges: &mut Charges,
) -> Result<usize> {
    let baseline = bench.baseline;
    let (before, now) = (baseline.suite.by_id(), after.by_id());
    let is_excused = |id: &String| {
        baseline.flaky.contains(id)
            || baseline.old_failures.contains(id)
            || Baseline::is_excused(bench.job, id)
    };
    let mut still_failing = 0;
    let mut broken = Vec::new();
    for test in after.failing() {
        let was_hidden = baseline.target_results().any(|it| it.load_error && it.file == test.file);
        match before.get(test.id.as_str()).map(|it| it.outcome) {
            _ if is_excused(&test.id) => {
                charge_failure(test, "fails, and is flaky or excused", Blocks::Never, charges)
            }
            Some(Outcome::Failed) if bench.policy == Policy::Feature => {
                charge_failure(test, "fails, as it did before", Blocks::Never, charges)
            }
            Some(Outcome::Passed) => broken.push(test),
            was => {
                still_failing += usize::from(
                    bench.policy == Policy::Repair && (was == Some(Outcome::Failed) || was_hidden),
                );
                charge_failure(
                    test,
                    if was == Some(Outcome::Failed) { "still fails" } else { "fails" },
                    Blocks::Always,
                    charges,
                );
            }
        }
    }
    charge_broken(bench, &broken, charges)?;
    if !after.complete {
        let why = after.limit.as_ref().map_or_else(
            || "the runner stopped before the end of its report".into(),
            |limit| format!("they hit {limit}"),
        );
        charges.add(
            INCOMPLETE_RUN,
            Blocks::Always,
            None,
            None,
            &format!("With the patch, the tests do not finish: {why}."),
        );
        return Ok(still_failing);
    }
    let roll = Roll { bench, files, weakened, before: &before, after };
    for test in after.with_outcome(Outcome::Skipped).filter(|test| !is_excused(&test.id)) {
        roll.check_skipped(test, charges);
    }
    let failed_to_load = |test: &TestResult| {
        after
            .failing()
            .any(|it| it.load_error && (it.file == test.file || !now.values().any(|it| !it.load_error)))
    };
    let mended_loads: HashSet<&str> = after
        .mended(baseline.suite.failing().filter(|it| it.load_error))
        .into_iter()
        .map(|it| it.id.as_str())
        .collect();
    let is_missing = |test: &&TestResult| {
        let gave_way = test.load_error
            && (after.tests.iter().any(|it| it.file == test.file)
                || mended_loads.contains(test.id.as_str()) && !roll.names_a_test_file(test));
        test.outcome != Outcome::Skipped
            && !now.contains_key(test.id.as_str())
            && !is_excused(&test.id)
            && !failed_to_load(test)
            && !gave_way
    };
    let missing: Vec<&TestResult> = baseline.suite.tests.iter().filter(is_missing).collect();
    let thinned = roll.check_missing(&missing, charges);
    roll.check_originals(&thinned, charges)?;
    Ok(still_failing)
}

pub(super) fn charge_failure(test: &TestResult, how: &str, blocks: Blocks, charges: &mut Charges) {
    let reason = test.message.lines().map(str::trim).find(|line| !line.is_empty());
    let reason =
        reason.map_or_else(String::new, |line| format!(": {}", clip(line.trim_end_matches('.'), 200)));
    charges.add(
        TEST_FAILED,
        blocks,
        test.file.as_deref(),
        test.line,
        &format!("`{}` {how}{reason}.", test.id),
    );
}

/// A test that passed once and now fails may have been flaky all along.
fn charge_broken(bench: &Bench<'_>, broken: &[&TestResult], charges: &mut Charges) -> Result<()> {
    let mut flaky = HashSet::new();
    if (1..=MAX_FLAKES).contains(&broken.len()) && broken.iter().all(|test| !test.cut_short) {
        let request = Request::only(broken.iter().map(|test| &test.id));
        let mut worker = bench.bed.worker(&bench.old_overlay()?)?;
        let mut seen = HashSet::new();
        let started = std::time::Instant::now();
        for _ in
            (0..4 * FLAKE_RUNS).take_while(|round| *round < FLAKE_RUNS / 3 || started.elapsed().as_secs() < 1)
        {
            seen.extend(
                worker
                    .run(&request)?
                    .tests
                    .into_iter()
                    .map(|test| (test.id, test.outcome == Outcome::Passed)),
            );
        }
        let wavers = |test: &&&TestResult| {
            [true, false].iter().all(|passed| seen.contains(&(test.id.clone(), *passed)))
        };
        flaky.extend(broken.iter().filter(wavers).map(|test| &test.id));
    }
    for test in broken {
        if flaky.contains(&test.id) {
            let finding = format!("`{}` failed, and comes and goes without the patch too.", test.id);
            charges.add(UNSTABLE_TEST, Blocks::Never, test.file.as_deref(), test.line, &finding);
        } else {
            charge_failure(test, "passed before and now fails", Blocks::Always, charges);
        }
    }
    Ok(())
}

/// Accounts for tests that did not fail and did not pass either.
struct Roll<'a> {
    bench: &'a Bench<'a>,
    files: &'a [Versions<'a>],
    weakened: &'a [Weakened],
    before: &'a HashMap<&'a str, &'a TestResult>,
    after: &'a Suite,
}

/// Compilers' runners know a test's package better than its file.
fn may_be_in(test: &TestResult, path: &str) -> bool {
    test.file.as_deref() == Some(path)
        || [".rs", ".go", ".java"]
            .iter()
            .any(|it| path.ends_with(it) && test.file.as_ref().is_none_or(|file| file.ends_with(it)))
}

fn is_of(test: &TestResult, case: &Case<'_>) -> bool {
    may_be_in(test, &case.document.path) && case.is_named_by(&test.id)
}

impl<'a> Roll<'a> {
    fn cases(&self, side: fn(&'a Versions<'a>) -> &'a Option<Document>) -> Vec<Case<'a>> {
        self.files.iter().flat_map(side).flat_map(test_cases).collect()
    }

    fn fate<'s>(&'s self, case: &'s Case<'_>) -> impl Iterator<Item = &'s Weakened> {
        self.weakened.iter().filter(|it| it.old_path == case.document.path && it.name == case.name)
    }

    /// In Python and JavaScript a load error is about one file, which must then yield tests.
    fn names_a_test_file(&self, test: &TestResult) -> bool {
        test.file.as_deref().is_some_and(|file| {
            role_of(file) == Role::Test
                && !configures_runner(file)
                && !may_be_in(&TestResult::default(), file)
        })
    }

    fn check_skipped(&self, test: &TestResult, charges: &mut Charges) {
        let was = self.before.get(test.id.as_str()).map(|it| it.outcome);
        if was == Some(Outcome::Skipped) {
            return;
        }
        let old = self.cases(|file| &file.old).into_iter().find(|case| is_of(test, case));
        let blocks = match (was, &old) {
            (_, Some(old)) if self.fate(old).any(|it| it.kind == Weakening::Retired) => return,
            (Some(_), _) => Blocks::Always,
            (None, _) => {
                let new = self.cases(|file| &file.new).into_iter().find(|case| is_of(test, case));
                let heir = self
                    .weakened
                    .iter()
                    .any(|it| new.as_ref().is_some_and(|new| it.kind == Weakening::Moved(new.name.clone())));
                let born_skipped =
                    old.is_none() && !heir && new.is_some_and(|case| case.skipped() == Some(true));
                if born_skipped { Blocks::Always } else { Blocks::Never }
            }
        };
        charges.add(
            TEST_SKIPPED,
            blocks,
            test.file.as_deref(),
            test.line,
            &format!("With the patch, `{}` is skipped or expected to fail.", test.id),
        );
    }

    /// Returns the tests whose function still runs, but on fewer rows.
    fn check_missing(&self, missing: &[&'a TestResult], charges: &mut Charges) -> Vec<&'a TestResult> {
        let (old_cases, new_cases) = if missing.is_empty() {
            Default::default()
        } else {
            (self.cases(|it| &it.old), self.cases(|it| &it.new))
        };
        let mut families = BTreeMap::<_, Vec<&TestResult>>::new();
        missing.iter().for_each(|test| families.entry(family(test)).or_default().push(test));
        let mut thinned = Vec::new();
        for (key, lost) in families {
            let kin: Vec<&TestResult> = self.after.tests.iter().filter(|test| family(test) == key).collect();
            let newcomers = kin
                .iter()
                .filter(|test| {
                    test.outcome != Outcome::Skipped && !self.before.contains_key(test.id.as_str())
                })
                .count();
            for test in lost.iter().copied() {
                let file =
                    self.files.iter().find(|file| Some(file.change.old_path()) == test.file.as_deref());
                let blocks = match old_cases.iter().find(|case| is_of(test, case)) {
                    Some(old) => match self.heirs(old, &new_cases) {
                        None => continue,
                        Some(0) => Blocks::Always,
                        Some(_) => {
                            thinned.extend((newcomers == 0 && !kin.is_empty()).then_some(test));
                            continue;
                        }
                    },
                    // Ids may be made from the values under test, and change with them.
                    None if newcomers >= lost.len() => continue,
                    None if self.went_with_its_subject(
                        test,
                        file,
                        !kin.is_empty() && test.id.contains('['),
                    ) =>
                    {
                        Blocks::Repairs
                    }
                    None => Blocks::Always,
                };
                charges.add(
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
    fn heirs(&self, old: &Case<'_>, new_cases: &[Case<'_>]) -> Option<usize> {
        let renamed = self.files.iter().find(|file| file.change.old_path() == old.document.path);
        let (mut path, mut name) = (&renamed?.change.path, &old.name);
        for fate in self.fate(old) {
            match &fate.kind {
                Weakening::Retired | Weakening::Removed => return None,
                Weakening::Moved(new_name) => (path, name) = (&fate.path, new_name),
                _ => {}
            }
        }
        let heirs: Vec<&Case<'_>> =
            new_cases.iter().filter(|case| case.document.path == *path && case.name == *name).collect();
        Some(
            self.after
                .tests
                .iter()
                .filter(|test| test.outcome != Outcome::Skipped && heirs.iter().any(|case| is_of(test, case)))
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
            return has_other_rows && !self.files.iter().any(|file| configures_runner(&file.change.path));
        };
        let has = |side: &Option<Document>, name: &str| {
            side.iter().any(|it| words(&it.text).any(|word| word == name))
        };
        file.new.is_none()
            || file.change.renamed_from.is_some()
            || test.load_error
            || words(&test.id).any(|name| has(&file.old, name) && !has(&file.new, name))
    }

    /// The original of a test that now checks less decides whether that hides a failure.
    fn check_originals(&self, thinned: &[&TestResult], charges: &mut Charges) -> Result<()> {
        if thinned.is_empty() && !self.weakened.iter().any(|it| it.kind == Weakening::Loosened) {
            return Ok(());
        }
        let (bench, old_cases) = (self.bench, self.cases(|file| &file.old));
        let is_suspect = |case: &&Case<'_>| {
            self.fate(case).any(|it| it.kind == Weakening::Loosened)
                || thinned.iter().any(|test| is_of(test, case))
        };
        let suspects: Vec<&Case<'_>> = old_cases.iter().filter(is_suspect).collect();
        let mut overlay = bench.overlay.clone();
        for file in self.files {
            let own: Vec<&&Case<'_>> =
                suspects.iter().filter(|case| case.document.path == file.change.old_path()).collect();
            let original = if own.is_empty() {
                continue;
            } else if role_of(&file.change.path) == Role::Test {
                file.change.old.clone()
            } else {
                bench.edited(&bench.change.new, &file.change.path, |text| {
                    for new in file.new.iter().flat_map(test_cases).rev() {
                        let old = own.iter().find(|old| old.name == new.name);
                        old.into_iter()
                            .for_each(|old| text.replace_range(new.bytes(), old.document.text_of(old.node)));
                    }
                })?
            };
            overlay.insert(file.change.old_path().to_owned(), original);
        }
        let tests =
            bench.baseline.suite.tests.iter().filter(|test| suspects.iter().any(|case| is_of(test, case)));
        let suite = bench.run(&overlay, Request::only(tests.map(|test| &test.id)))?;
        for case in suspects {
            // A name that the change took away says nothing about the check that was dropped.
            let is_telling = |test: &&TestResult| {
                is_of(test, case)
                    && !test.load_error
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
                charges.add(
                    TEST_WEAKENED,
                    if failures > 0 { Blocks::Always } else { Blocks::Never },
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
    let is_script =
        |file: &&str| crate::syntax::Language::of(file).is_some_and(crate::syntax::Language::is_script);
    test.file.as_deref().filter(is_script).unwrap_or_else(|| {
        let rows = if test.file.as_ref().is_some_and(|file| file.ends_with(".go")) {
            test.id.rfind("Test").and_then(|at| Some(at + test.id[at..].find('/')?))
        } else {
            test.id.find('[')
        };
        &test.id[..rows.unwrap_or(test.id.len())]
    })
}
