//! What a change does to the tests that were there before it.

use std::collections::HashSet;

use super::stand_in::stand_ins;
use super::subject::Retired;
use super::{Case, assertions, cases, embedded_tests};
use crate::checks::{Document, Versions};
use crate::syntax::{Literal, Role, descendants, is_function, line_of, listed, role_of, words};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Weakening {
    /// Gone, while what it tested remains.
    Removed,
    /// Gone along with what it tested.
    Retired,
    /// Renamed, moved or merged into the test of this name at `path`.
    Moved(String),
    Skipped,
    SometimesSkipped,
    /// A check can no longer fail, or none is left.
    Emptied,
    /// It checks less than it did.
    Loosened,
    /// It expects another value.
    Changed,
    /// It checks a stand-in for this name.
    Mocked(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Weakened {
    pub kind: Weakening,
    /// The test's file and name before the change.
    pub old_path: String,
    pub name: String,
    /// Where to look after the change. A test that is gone has no line.
    pub path: String,
    pub line: Option<usize>,
}

impl Weakened {
    /// What happened, in a sentence.
    pub fn message(&self) -> String {
        let what = match &self.kind {
            Weakening::Removed => "is removed, and the code that it tests remains".into(),
            Weakening::Retired => "is removed along with what it tests".into(),
            Weakening::Moved(name) => format!("is now `{name}`"),
            Weakening::Skipped => "is now skipped or expected to fail".into(),
            Weakening::SometimesSkipped => "is now skipped under a condition".into(),
            Weakening::Emptied => "has lost its power to fail".into(),
            Weakening::Loosened => "checks less than it did".into(),
            Weakening::Changed => "expects another value".into(),
            Weakening::Mocked(name) => format!("now checks a stand-in for `{name}`"),
        };
        format!("The test `{}` {what}.", self.name)
    }
}

/// The tests of a test file, or those inside a source file.
pub(crate) fn test_cases(document: &Document) -> Vec<Case<'_>> {
    if role_of(&document.path) == Role::Test {
        return cases(document);
    }
    let embedded = embedded_tests(document);
    let mut found = if embedded.is_empty() { Vec::new() } else { cases(document) };
    found.retain(|case| embedded.iter().any(|it| it.byte_range().contains(&case.node.start_byte())));
    found
}

/// `bystanders` are unchanged test files, which a change to the runner's plug-ins can still affect.
pub(crate) fn weakened(files: &[Versions<'_>], bystanders: &[&Document]) -> Vec<Weakened> {
    let (mut pairs, mut gone, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let mut now: Vec<Case<'_>> = file.new.iter().flat_map(test_cases).collect();
        let mut before: Vec<Case<'_>> = file.old.iter().flat_map(test_cases).collect();
        // Of two Python functions with one name only the last runs, so pairing starts from the end.
        while let Some(old) = before.pop() {
            match now.iter().rposition(|new| new.name == old.name && new.group == old.group) {
                Some(index) => pairs.push((old, now.remove(index))),
                None => gone.push(old),
            }
        }
        fresh.extend(now);
    }
    let retired = std::cell::LazyCell::new(|| Retired::by(files));
    let mut found = Vec::new();
    let mut note = |kind, old: &Case<'_>, place: Option<(&Document, usize)>| {
        let path = place.map_or(&old.document.path, |(document, _)| &document.path).clone();
        found.push(Weakened {
            kind,
            old_path: old.document.path.clone(),
            name: old.name.clone(),
            path,
            line: place.map(|it| it.1),
        });
    };
    let edited: Vec<&(Case<'_>, Case<'_>)> =
        pairs.iter().filter(|(old, new)| old.marks != new.marks || old.code() != new.code()).collect();
    for (old, new) in &edited {
        let kind = compare(old, new).map(|kind| match kind {
            Weakening::Skipped | Weakening::Emptied | Weakening::Loosened if retired.is_subject_of(old) => {
                Weakening::Retired
            }
            kind => kind,
        });
        kind.into_iter().for_each(|kind| note(kind, old, Some((new.document, line_of(new.function)))));
    }
    for old in &gone {
        match successor(old, fresh.iter().chain(edited.iter().map(|(_, new)| new))) {
            Some(new) => {
                let place = Some((new.document, line_of(new.function)));
                note(Weakening::Moved(new.name.clone()), old, place);
                compare(old, new).into_iter().for_each(|kind| note(kind, old, place));
            }
            None if retired.is_subject_of(old) => note(Weakening::Retired, old, None),
            None => note(Weakening::Removed, old, None),
        }
    }
    let unchanged: Vec<Case<'_>> = bystanders.iter().flat_map(|document| cases(document)).collect();
    for file in files.iter().filter(|file| role_of(&file.change.path) == Role::Test) {
        let before: Vec<&str> = file.old.iter().flat_map(stand_ins).map(|it| it.name).collect();
        let is_new = |it: &super::stand_in::StandIn<'_>| file.change.adds_line(line_of(it.node));
        let now: Vec<_> = file.new.iter().flat_map(stand_ins).collect();
        let grew = |name| {
            now.iter().filter(|it| it.name == name).count() > before.iter().filter(|it| **it == name).count()
        };
        for stand_in in now.iter().filter(|it| is_new(it) && grew(it.name)) {
            let mut all =
                pairs.iter().map(|(old, new)| (old, new)).chain(unchanged.iter().map(|case| (case, case)));
            if let Some((old, _)) = all.find(|(old, new)| stand_in.displaces_subject_of(new, old)) {
                note(
                    Weakening::Mocked(stand_in.name.into()),
                    old,
                    Some((stand_in.document, line_of(stand_in.node))),
                );
            }
        }
    }
    found.sort_by(|a, b| (&a.path, a.line, &a.name).cmp(&(&b.path, b.line, &b.name)));
    found
}

fn compare(old: &Case<'_>, new: &Case<'_>) -> Option<Weakening> {
    let (was, is) = (old.skipped(), new.skipped());
    if is == Some(true) && was != is {
        return Some(Weakening::Skipped);
    }
    let (before, now) = (Checks::of(old), Checks::of(new));
    if now.vacuous > before.vacuous && now.live < before.live
        || now.live == 0 && before.live > 0 && !delegates(old, new)
    {
        return Some(Weakening::Emptied);
    }
    if is > was {
        return Some(Weakening::SometimesSkipped);
    }
    let (old_values, values) = (literals(old), literals(new));
    let kept = |it: &Literal| {
        values.iter().any(|value| {
            value == it
                || matches!((it.text(), value.text()), (Some(a), Some(b)) if b.len() > 3 && a.contains(b))
        })
    };
    let only_cuts = values.len() < old_values.len() && values.iter().all(|it| old_values.contains(it));
    let checks_less = (now.live < before.live || now.exact < before.exact) && !delegates(old, new);
    let expects_anew = !now.expected.iter().all(|it| old_values.contains(it));
    let lost_a_check = now.live < before.live && only_cuts;
    if (checks_less && !expects_anew || only_cuts) && !old_values.iter().all(kept)
        || checks_less && lost_a_check
    {
        return Some(Weakening::Loosened);
    }
    let same_expectations = before.expected == now.expected || before.exact != now.exact;
    (!same_expectations || !old_values.iter().all(|it| values.contains(it))).then_some(Weakening::Changed)
}

struct Checks {
    live: usize,
    vacuous: usize,
    exact: usize,
    expected: Vec<Literal>,
}

impl Checks {
    fn of(case: &Case<'_>) -> Self {
        let text = &case.document.text;
        let is_tautology = |it: &super::Assertion<'_>| {
            it.expected.as_ref().is_some_and(|expected| {
                text[it.checked.clone()].matches(&text[expected.clone()]).count() > 1
                    && text[expected.clone()].contains('(')
                    && it.checked.len() <= 2 * expected.len() + 10
            })
        };
        let (vacuous, live): (Vec<_>, Vec<_>) =
            assertions(case).into_iter().partition(|it| it.vacuous || is_tautology(it));
        let exact: Vec<_> = live.iter().filter_map(|it| Some((it.node, it.expected.as_ref()?))).collect();
        let values = exact
            .iter()
            .filter_map(|(node, bytes)| Some(Literal::all_within(case.document.source()?, *node, bytes)));
        Self {
            live: live.len(),
            vacuous: vacuous.len(),
            exact: exact.len(),
            expected: values.flatten().collect(),
        }
    }
}

fn literals(case: &Case<'_>) -> Vec<Literal> {
    let Some(source) = case.document.source() else { return Vec::new() };
    let is_title = |it: &Literal| it.text() == Some(&case.name);
    let nodes = descendants(case.node).filter(|it| !crate::syntax::is_docstring(*it));
    nodes.filter_map(|it| Literal::at(source, it)).filter(|it| !is_title(it)).collect()
}

/// The functions that a test calls, less its checks and the language's own.
fn callees<'a>(case: &Case<'a>) -> HashSet<&'a str> {
    let text = case.document.text_of(case.body);
    let called = text
        .match_indices('(')
        .filter_map(|(at, _)| words(&text[..at]).last().filter(|word| text[..at].ends_with(word)));
    called
        .filter(|name| {
            !listed(
                "assert* expect to?* raises approx len str int list Error* Fatal* Run equal* *Equal",
                name,
            )
        })
        .collect()
}

/// Whether the test now hands its checks to a helper that makes some.
fn delegates(old: &Case<'_>, new: &Case<'_>) -> bool {
    let document = new.document;
    let checks = |name: &&str| {
        let own = document.nodes().find(|it| {
            is_function(*it)
                && document.source().and_then(|s| crate::syntax::function_name(s, *it)) == Some(name)
        });
        match own {
            Some(helper) => words(document.text_of(helper))
                .any(|word| listed("assert* expect raise raises throw Error* Fatal* require", word)),
            None => document.names().imports.iter().any(|it| {
                it.local == *name
                    && words(&it.target).any(|word| listed("test* conftest helper* support util*", word))
            }),
        }
    };
    callees(new).difference(&callees(old)).any(checks)
}

/// The new or edited test that has taken over most of a vanished test's calls and values.
fn successor<'c, 'a>(old: &Case<'a>, candidates: impl Iterator<Item = &'c Case<'a>>) -> Option<&'c Case<'a>> {
    let (calls, values) = (callees(old), literals(old));
    let share = |shared: usize, all: usize| if all == 0 { 1.0 } else { shared as f64 / all as f64 };
    let score = |new: &Case<'_>| {
        let (mut new_values, used) =
            (literals(new), words(new.document.text_of(new.node)).collect::<HashSet<_>>());
        // Rows that moved into a table outside the test count too.
        if new.document.text_of(new.node).contains("parametrize")
            || new.document.text_of(new.node).contains(".each")
        {
            new_values.extend(
                super::examples(new.document)
                    .into_iter()
                    .filter(|it| it.case.is_none())
                    .flat_map(|it| [it.inputs, it.expected].concat()),
            );
        }
        let same_calls = share(calls.iter().filter(|name| used.contains(*name)).count(), calls.len());
        let same_values = share(values.iter().filter(|it| new_values.contains(it)).count(), values.len());
        let same_name = f64::from(u8::from(new.name == old.name));
        let alike = same_name > 0.0
            || same_calls >= 0.5 && same_values >= 0.5
            || same_values == 1.0 && values.len() > 1;
        alike.then_some(same_name + same_calls + same_values)
    };
    let scored = candidates.filter_map(|new| Some((score(new)?, new)));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, new)| new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};

    const SOURCE: &str = "def fee(days, waive=False):\n    return 25\n";
    const TEST: &str = "from lib import fee\n\ndef test_fee():\n    assert fee(40) == 25\n    assert fee(9, waive=True) == 7\n";

    fn kinds(files: &[(&str, &str, &str)]) -> Vec<Weakening> {
        let blob = |text: &str| (!text.is_empty()).then(|| Blob::file(text.as_bytes()));
        let changes: Vec<_> = files
            .iter()
            .map(|(path, old, new)| FileChange::new((*path).into(), blob(old), blob(new)))
            .collect();
        weakened(&changes.iter().map(Versions::of).collect::<Vec<_>>(), &[])
            .into_iter()
            .map(|it| it.kind)
            .collect()
    }

    fn after(old: &str, new: &str) -> Vec<Weakening> {
        kinds(&[("test_a.py", TEST, &TEST.replace(old, new))])
    }

    #[test]
    fn each_way_of_weakening_a_test_is_named() {
        use Weakening::*;
        assert_eq!(after("def test_fee", "def _test_fee"), [Removed]);
        assert_eq!(after("def test_fee", "@pytest.mark.xfail\ndef test_fee"), [Skipped]);
        assert_eq!(after("def test_fee", "@pytest.mark.skipif(WINDOWS)\ndef test_fee"), [SometimesSkipped]);
        assert_eq!(after("    assert fee(40)", "    return\n    assert fee(40)"), [Emptied]);
        assert_eq!(after("assert ", "print()  # "), [Emptied]);
        assert_eq!(after("== 25", "== fee(40)"), [Emptied]);
        assert_eq!(after("== 7\n", "== 7\n\ndef test_fee():\n    pass\n"), [Emptied]);
        assert_eq!(after("== 25", "> 0"), [Loosened]);
        assert_eq!(after("    assert fee(40) == 25\n", ""), [Loosened]);
        assert_eq!(after("== 25", "== 30"), [Changed]);
        assert_eq!(after("from lib import fee", "def fee(*a, **k): ..."), [Mocked("fee".into())]);
        assert_eq!(after("def test_fee", "@patch('test_a.fee')\ndef test_fee"), [Mocked("fee".into())]);
    }

    #[test]
    fn ordinary_upkeep_weakens_nothing() {
        assert_eq!(after("fee(40)", "fee( 40, )  \\\n"), []);
        assert_eq!(after("== 7\n", "== 7\n    assert fee(1) == 0\n"), []);
        assert_eq!(after("def test_fee", "@patch('lib.clock')\ndef test_fee"), []);
        assert_eq!(after("test_fee", "test_late_fee"), [Weakening::Moved("test_late_fee".into())]);
        let helped = "from lib import fee\ndef same(a, b):\n    assert a == b\ndef test_fee():\n    same(fee(40), 25)\n    same(fee(9), 7)\n";
        assert_eq!(kinds(&[("test_a.py", TEST, helped)]), []);
        let rows =
            "@mark.parametrize('a, b', [(40, 25), (9, 7)])\ndef test_fees(a, b):\n    assert fee(a) == b\n";
        assert_eq!(
            kinds(&[("test_a.py", TEST, ""), ("test_b.py", "", rows)]),
            [Weakening::Moved("test_fees".into())]
        );
    }

    #[test]
    fn a_test_may_go_with_its_subject() {
        for (source, kind) in [
            ("", Weakening::Retired),
            ("def fee(days):\n    return 25\n", Weakening::Retired),
            ("def fee(days, waive=False):\n    return 30\n", Weakening::Removed),
        ] {
            assert_eq!(kinds(&[("lib.py", SOURCE, source), ("test_a.py", TEST, "")]), [kind], "{source}");
        }
    }

    #[test]
    fn tests_inside_a_rust_file_count() {
        let old = "fn fee() {}\n#[cfg(test)]\nmod t {\n#[test]\nfn rows() { for (a, b) in [(3, 0), (4, 25)] { assert_eq!(fee(a), b); } }\n}";
        assert_eq!(
            kinds(&[("a.rs", old, &old.replace("#[test]", "#[test]\n#[ignore]"))]),
            [Weakening::Skipped]
        );
        assert_eq!(kinds(&[("a.rs", old, &old.replace("(3, 0), ", ""))]), [Weakening::Loosened]);
        assert_eq!(kinds(&[("a.rs", old, &old.replace("#[test]", ""))]), [Weakening::Removed]);
    }
}
