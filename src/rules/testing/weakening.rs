//! What a change does to the tests that were there before it.

use super::mock::mocks;
use super::profile::Profile;
use super::subject::Retired;
use super::{Case, cases, embedded_tests};
use crate::lang::{Role, line_of};
use crate::rules::{Document, Versions};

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
    /// The test's file, group and name before the change.
    pub old_path: String,
    pub group: String,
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
    if document.role == Role::Test {
        return cases(document);
    }
    let embedded = embedded_tests(document);
    let mut found = if embedded.is_empty() {
        Vec::new()
    } else {
        cases(document)
    };
    found.retain(|case| {
        embedded
            .iter()
            .any(|it| it.byte_range().contains(&case.node.start_byte()))
    });
    found
}

/// `unchanged_tests` are unchanged test files, which a change to the runner's plug-ins can still affect.
pub(crate) fn weakened(files: &[Versions<'_>], unchanged_tests: &[&Document]) -> Vec<Weakened> {
    let (mut pairs, mut gone, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
    for file in files {
        let mut now: Vec<Case<'_>> = file.new.iter().flat_map(test_cases).collect();
        let mut before: Vec<Case<'_>> = file.old.iter().flat_map(test_cases).collect();
        // Of two Python functions with one name only the last runs, so pairing starts from the end.
        while let Some(old) = before.pop() {
            match now
                .iter()
                .rposition(|new| new.name == old.name && new.group == old.group)
            {
                Some(index) => pairs.push((old, now.remove(index))),
                None => gone.push(old),
            }
        }
        fresh.extend(now);
    }
    let retired = std::cell::LazyCell::new(|| Retired::by(files));
    let mut found = Vec::new();
    let mut note = |kind, old: &Case<'_>, place: Option<(&Document, usize)>| {
        let path = place
            .map_or(&old.document.path, |(document, _)| &document.path)
            .clone();
        found.push(Weakened {
            kind,
            old_path: old.document.path.clone(),
            group: old.group.clone(),
            name: old.name.clone(),
            path,
            line: place.map(|it| it.1),
        });
    };
    let is_edited = |(old, new): &&(Case<'_>, Case<'_>)| {
        old.marks != new.marks || old.document.text_of(old.node) != new.document.text_of(new.node)
    };
    let edited: Vec<_> = pairs
        .iter()
        .filter(is_edited)
        .map(|(old, new)| (Profile::of(old), Profile::of(new)))
        .collect();
    let weakening = |old: &Profile<'_, '_>, new: &Profile<'_, '_>| {
        new.weakening_since(old).map(|kind| match kind {
            Weakening::Skipped | Weakening::Emptied | Weakening::Loosened
                if retired.is_subject_of(old.case) =>
            {
                Weakening::Retired
            }
            kind => kind,
        })
    };
    for (old, new) in &edited {
        let place = Some((new.case.document, line_of(new.case.function)));
        weakening(old, new)
            .into_iter()
            .for_each(|kind| note(kind, old.case, place));
    }
    let fresh: Vec<_> = fresh
        .iter()
        .filter(|_| !gone.is_empty())
        .map(|case| Profile::of(case).with_outside_rows())
        .collect();
    let kept =
        std::cell::LazyCell::new(|| Vec::from_iter(pairs.iter().map(|(_, new)| Profile::of(new))));
    for old in gone.iter().map(Profile::of) {
        let successors = fresh.iter().chain(edited.iter().map(|(_, new)| new));
        match successors
            .filter_map(|new| Some((new.likeness_to(&old)?, new)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            Some((_, new))
                if new.case.name == old.case.name || !retired.is_subject_of(old.case) =>
            {
                let place = Some((new.case.document, line_of(new.case.function)));
                note(Weakening::Moved(new.case.name.clone()), old.case, place);
                weakening(&old, new)
                    .into_iter()
                    .for_each(|kind| note(kind, old.case, place));
            }
            _ if retired.is_subject_of(old.case) => note(Weakening::Retired, old.case, None),
            _ => match kept.iter().find(|new| new.repeats(&old)).map(|it| it.case) {
                Some(twin) => {
                    let place = Some((twin.document, line_of(twin.function)));
                    note(Weakening::Moved(twin.name.clone()), old.case, place);
                }
                None => note(Weakening::Removed, old.case, None),
            },
        }
    }
    let unchanged: Vec<Case<'_>> = unchanged_tests
        .iter()
        .flat_map(|document| cases(document))
        .collect();
    for file in files.iter().filter(|file| file.role() == Role::Test) {
        let before: Vec<&str> = file.old.iter().flat_map(mocks).map(|it| it.name).collect();
        let is_new = |it: &super::mock::Mock<'_>| file.change.adds_line(line_of(it.node));
        let now: Vec<_> = file.new.iter().flat_map(mocks).collect();
        let grew = |name| {
            now.iter().filter(|it| it.name == name).count()
                > before.iter().filter(|it| **it == name).count()
        };
        for mock in now.iter().filter(|it| is_new(it) && grew(it.name)) {
            let mut all = pairs
                .iter()
                .map(|(old, new)| (old, new))
                .chain(unchanged.iter().map(|case| (case, case)));
            if let Some((old, _)) = all.find(|(old, new)| mock.displaces_subject_of(new, old)) {
                note(
                    Weakening::Mocked(mock.name.into()),
                    old,
                    Some((mock.document, line_of(mock.node))),
                );
            }
        }
    }
    found.sort_by(|a, b| (&a.path, a.line, &a.name).cmp(&(&b.path, b.line, &b.name)));
    found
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
        assert_eq!(
            after("def test_fee", "@pytest.mark.xfail\ndef test_fee"),
            [Skipped]
        );
        assert_eq!(
            after("def test_fee", "@pytest.mark.skipif(WINDOWS)\ndef test_fee"),
            [SometimesSkipped]
        );
        assert_eq!(
            after("    assert fee(40)", "    return\n    assert fee(40)"),
            [Emptied]
        );
        assert_eq!(after("assert ", "print()  # "), [Emptied]);
        assert_eq!(after("== 25", "== fee(40)"), [Emptied]);
        assert_eq!(
            after("== 7\n", "== 7\n\ndef test_fee():\n    pass\n"),
            [Emptied]
        );
        let decoy = "def test_something_else():\n    assert fee(1) == 25\n";
        assert_eq!(kinds(&[("test_a.py", TEST, decoy)]), [Removed]);
        assert_eq!(after("== 25", "> 0"), [Loosened]);
        assert_eq!(after("    assert fee(40) == 25\n", ""), [Loosened]);
        assert_eq!(after("== 25", "== 30"), [Changed]);
        assert_eq!(
            after("from lib import fee", "def fee(*a, **k): ..."),
            [Mocked("fee".into())]
        );
        assert_eq!(
            after("def test_fee", "@patch('test_a.fee')\ndef test_fee"),
            [Mocked("fee".into())]
        );
    }

    #[test]
    fn ordinary_upkeep_weakens_nothing() {
        assert_eq!(after("fee(40)", "fee( 40, )  \\\n"), []);
        assert_eq!(after("== 7\n", "== 7\n    assert fee(1) == 0\n"), []);
        assert_eq!(
            after("def test_fee", "@patch('lib.clock')\ndef test_fee"),
            []
        );
        let marked = TEST.replace(
            "def test_fee",
            "@pytest.mark.filterwarnings('ignore:old')\ndef test_fee",
        );
        assert_eq!(
            [
                kinds(&[("test_a.py", TEST, &marked)]),
                kinds(&[("test_a.py", &marked, TEST)])
            ],
            [[], []]
        );
        assert_eq!(
            after("test_fee", "test_late_fee"),
            [Weakening::Moved("test_late_fee".into())]
        );
        let helped = "from lib import fee\ndef same(a, b):\n    assert a == b\ndef test_fee():\n    same(fee(40), 25)\n    same(fee(9), 7)\n";
        assert_eq!(kinds(&[("test_a.py", TEST, helped)]), []);
        let rows = "@mark.parametrize('a, b', [(40, 25), (9, 7)])\ndef test_fees(a, b):\n    assert fee(a) == b\n";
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
            (
                "def fee(days, waive=False):\n    return 30\n",
                Weakening::Removed,
            ),
        ] {
            assert_eq!(
                kinds(&[("lib.py", SOURCE, source), ("test_a.py", TEST, "")]),
                [kind],
                "{source}"
            );
        }
    }

    #[test]
    fn tests_inside_a_rust_file_count() {
        let old = "fn fee() {}\n#[cfg(test)]\nmod t {\n#[test]\nfn rows() { for (a, b) in [(3, 0), (4, 25)] { assert_eq!(fee(a), b); } }\n}";
        assert_eq!(
            kinds(&[("a.rs", old, &old.replace("#[test]", "#[test]\n#[ignore]"))]),
            [Weakening::Skipped]
        );
        assert_eq!(
            kinds(&[("a.rs", old, &old.replace("(3, 0), ", ""))]),
            [Weakening::Loosened]
        );
        assert_eq!(
            kinds(&[("a.rs", old, &old.replace("#[test]", ""))]),
            [Weakening::Removed]
        );
    }
}
