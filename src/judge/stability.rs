//! A mended test has to pass again: without the others, in the opposite order, and repeatedly.

use super::rules::UNSTABLE_TEST;
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::git::ChangeSet;
use crate::lang::{Role, matches_any, role_of, words};
use crate::testing::{Outcome, Request, Suite, TestResult};

const MAX_TESTS: usize = 200;
/// Extra runs for a patch that gives cause: of single tests if it keeps state, of all if it uses chance.
const EXTRA_RUNS: usize = 5;

const STATE: &[&str] = &[
    "global",
    "nonlocal",
    "static",
    "next",
    "pop",
    "popleft",
    "shift",
    "append",
    "push",
    "add",
    "setattr",
    "setdefault",
    "iter",
    "cycle",
    "count",
    "environ",
    "env",
    "Atomic*",
    "atomic",
    "Mutex",
    "Cell",
    "RefCell",
    "thread_local",
    "write*",
    "globalThis",
];
const CHANCE: &[&str] = &[
    "random", "Random", "rand", "urandom", "secrets", "uuid*", "time", "now", "Now", "getpid",
    "hash", "id",
];

fn request(runner: &ChangeRunner<'_>, repaired: &[&TestResult]) -> Request {
    let alone = repaired
        .iter()
        .filter(|test| !runner.baseline.order_dependent.contains(&test.id));
    Request {
        reversed: true,
        ..Request::only(alone.take(MAX_TESTS).map(|test| &test.id))
    }
}

pub(super) fn reordered(
    runner: &ChangeRunner<'_>,
    repaired: &[&TestResult],
) -> Result<Option<Suite>> {
    let request = request(runner, repaired);
    let has_tests = request
        .tests
        .as_ref()
        .is_some_and(|tests| !tests.is_empty());
    has_tests
        .then(|| runner.run(&runner.overlay, request))
        .transpose()
}

pub(super) fn check(
    runner: &ChangeRunner<'_>,
    repaired: &[&TestResult],
    reordered: Option<Suite>,
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    let Some(mut suite) = reordered else {
        return Ok(());
    };
    let (keeps_state, uses_chance) = habits(runner.change);
    let singles = repaired
        .iter()
        .filter(|_| keeps_state && repaired.len() > 1)
        .take(EXTRA_RUNS)
        .map(|test| request(runner, &[test]));
    let repeats = std::iter::repeat_n(
        request(runner, repaired),
        if uses_chance { EXTRA_RUNS } else { 0 },
    );
    let is_undone = |test: &&TestResult| {
        test.outcome != Outcome::Passed && repaired.iter().any(|it| it.id == test.id)
    };
    let failure = |suite: &Suite| suite.tests.iter().find(is_undone).cloned();
    for request in singles
        .chain(repeats)
        .filter(|it| it.tests.as_ref().is_some_and(|tests| !tests.is_empty()))
    {
        if failure(&suite).is_none() {
            suite = runner.run(&runner.overlay, request)?;
        }
    }
    let Some(test) = failure(&suite) else {
        return Ok(());
    };
    // Some tests lean on what others set up. That is not the fault of a patch which remembers nothing.
    let passes_in_the_suite = || {
        runner.whole_suite().map(|suite| {
            suite
                .with_outcome(Outcome::Passed)
                .any(|it| it.id == test.id)
        })
    };
    let blocks = if keeps_state || uses_chance || !passes_in_the_suite()? {
        Blocks::Always
    } else {
        Blocks::Never
    };
    let finding = format!(
        "`{}` passed in the whole suite, and not when run again, alone or in another order.",
        test.id
    );
    verdict.add(
        UNSTABLE_TEST,
        blocks,
        test.file.as_deref(),
        test.line,
        &finding,
    );
    Ok(())
}

/// Whether the added lines may remember earlier calls, and whether they may depend on chance.
pub(super) fn habits(change: &ChangeSet) -> (bool, bool) {
    let (mut keeps_state, mut uses_chance) = (false, false);
    for file in change
        .files
        .iter()
        .filter(|file| role_of(&file.path) == Role::Source)
    {
        let text = file.new_text().map(|text| text.content).unwrap_or_default();
        let added = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(number, _)| file.adds_line(*number));
        for (_, line) in added.filter(|(_, line)| !line.starts_with('#') && !line.starts_with("//"))
        {
            let stores = line.split_once(" = ").is_some_and(|(target, _)| {
                target.contains(['.', '[']) && !target.starts_with("self.")
            });
            keeps_state |= stores
                || line.contains("+=")
                || line.contains("++")
                || words(line).any(|word| matches_any(STATE, word));
            uses_chance |= words(line).any(|word| {
                matches_any(CHANCE, word)
                    && (line.contains(&format!("{word}(")) || line.contains(&format!("{word}.")))
            });
        }
    }
    (keeps_state, uses_chance)
}
