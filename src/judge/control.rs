//! Shows that tests can still fail with the patch in place, by making them expect something wrong.

use std::collections::BTreeMap;
use std::ops::Range;

use super::rules::CONTROL_PASSED;
use super::runner::ChangeRunner;
use super::verdict::{Blocks, VerdictBuilder};
use crate::error::Result;
use crate::git::{Overlay, Snapshot};
use crate::lang::{Node, ancestors, descendants, line_of, matches_any, statements, words};
use crate::rules::Document;
use crate::rules::testing::{Case, assertions, cases};
use crate::testing::{Outcome, Request, TestResult};

const MAX_FILES: usize = 10;
const MAX_TESTS_PER_CASE: usize = 25;
const MAX_CASES_PER_FILE: usize = 20;
const WRONG_TEXT: &str = "\"regreen control\"";

/// One test function that was made to fail.
struct InjectedFailure {
    path: String,
    name: String,
    line: usize,
    tests: Vec<String>,
}

pub(super) struct Control {
    /// The tests that were made to fail, and passed all the same.
    survivors: Vec<InjectedFailure>,
}

impl Control {
    pub fn run(runner: &ChangeRunner<'_>, control_tests: &[&TestResult]) -> Result<Self> {
        Ok(Self {
            survivors: survivors(
                runner,
                &runner.change.new,
                runner.overlay.clone(),
                control_tests,
            )?,
        })
    }

    /// A test that survives the same edit without the patch could never fail, and is not its fault.
    pub fn check(self, runner: &ChangeRunner<'_>, verdict: &mut VerdictBuilder) -> Result<()> {
        let survived =
            |test: &&TestResult| self.survivors.iter().any(|it| it.tests.contains(&test.id));
        let passed_before: Vec<&TestResult> = runner.baseline.passing().filter(survived).collect();
        let always = if passed_before.is_empty() {
            Vec::new()
        } else {
            survivors(
                runner,
                &runner.change.old,
                runner.old_overlay()?,
                &passed_before,
            )?
        };
        for survivor in self
            .survivors
            .iter()
            .filter(|it| !always.iter().any(|old| old.tests == it.tests))
        {
            let finding = format!(
                "With the patch in place, `{}` passes even when it is made to expect a wrong result.",
                survivor.name
            );
            verdict.add(
                CONTROL_PASSED,
                Blocks::Always,
                Some(&survivor.path),
                Some(survivor.line),
                &finding,
            );
        }
        Ok(())
    }
}

fn survivors(
    runner: &ChangeRunner<'_>,
    side: &Snapshot,
    mut overlay: Overlay,
    control_tests: &[&TestResult],
) -> Result<Vec<InjectedFailure>> {
    let mut by_file = BTreeMap::<&str, Vec<&TestResult>>::new();
    for &test in control_tests {
        if let Some(file) = &test.file {
            by_file.entry(file).or_default().push(test);
        }
    }
    let mut injected = Vec::new();
    for (path, tests) in by_file.into_iter().take(MAX_FILES) {
        let edited = runner.edited(side, path, |text| {
            injected.extend(inject_failures(path, text, &tests))
        })?;
        overlay.extend(edited.map(|blob| (path.to_owned(), Some(blob))));
    }
    if !injected.is_empty() {
        let suite = runner.run(
            &overlay,
            Request::only(injected.iter().flat_map(|it| &it.tests)),
        )?;
        let results = suite.by_id();
        injected.retain(|it| {
            it.tests.iter().all(|id| {
                results
                    .get(id.as_str())
                    .is_some_and(|test| test.outcome == Outcome::Passed)
            })
        });
    }
    Ok(injected)
}

fn inject_failures(path: &str, text: &mut String, tests: &[&TestResult]) -> Vec<InjectedFailure> {
    let document = Document::new(path, &**text);
    let (cases, mut edits, mut done) = (cases(&document), Vec::new(), Vec::new());
    for case in &cases {
        // Where two cases answer to an id, a pass cannot be laid at either's door.
        let is_its_own = |test: &&&TestResult| {
            let named = |other: &Case<'_>| {
                other.is_named_by(&test.id)
                    && words(&other.group).all(|word| test.id.contains(word))
            };
            named(case) && cases.iter().filter(|other| named(other)).count() == 1
        };
        let own: Vec<&TestResult> = tests
            .iter()
            .filter(is_its_own)
            .take(MAX_TESTS_PER_CASE)
            .copied()
            .collect();
        let is_nested = edits
            .iter()
            .any(|(outer, _): &(Range<usize>, _)| outer.end > case.bytes().start);
        if let Some(first) = own
            .first()
            .filter(|_| done.len() < MAX_CASES_PER_FILE && !is_nested)
            && let Some(edit) = wrong_expectation(case, first.line).or_else(|| plain_failure(case))
        {
            edits.push(edit);
            let tests = own.iter().map(|test| test.id.clone()).collect();
            done.push(InjectedFailure {
                path: path.into(),
                name: case.name.clone(),
                line: line_of(case.function),
                tests,
            });
        }
    }
    edits
        .into_iter()
        .rev()
        .for_each(|(bytes, code)| text.replace_range(bytes, &code));
    done
}

/// Whether the test may end well without getting to the end of its body.
fn may_leave_early(case: &Case<'_>, before: usize) -> bool {
    let leaves = |it: Node<'_>| {
        matches_any(&["return_*", "continue_*", "break_*"], it.kind()) && it.end_byte() <= before
    };
    descendants(case.body).any(leaves) || case.expects_an_error()
}

/// Swaps one expected value, preferably the one that failed, for a value that nothing equals.
fn wrong_expectation(case: &Case<'_>, failed_at: Option<usize>) -> Option<(Range<usize>, String)> {
    let is_typed = case.document.spec()?.enforces_types;
    let text = &case.document.text;
    let mut edits = Vec::new();
    for assertion in assertions(case) {
        let node = assertion.node;
        if !assertion.vacuous
            && is_sure_to_run(case, node)
            && let Some(bytes) = assertion.expected
            && !may_equal_anything(&text[assertion.checked])
            && let Some(wrong) = wrong_value(&text[bytes.clone()], is_typed)
        {
            let lines = line_of(node)..=node.end_position().row + 1;
            edits.push((
                failed_at.is_some_and(|line| lines.contains(&line)),
                (bytes, wrong),
            ));
        }
    }
    edits
        .into_iter()
        .max_by_key(|(is_the_failure, _)| *is_the_failure)
        .map(|(_, edit)| edit)
}

fn is_sure_to_run(case: &Case<'_>, node: Node<'_>) -> bool {
    let mut holders = ancestors(node).take_while(|it| *it != case.function);
    holders.all(|it| always_runs_its_body(case.document, it))
        && !may_leave_early(case, node.start_byte())
}

fn always_runs_its_body(document: &Document, node: Node<'_>) -> bool {
    match node.kind() {
        "for_statement" | "for_in_statement" => document
            .field(node, "right")
            .is_some_and(|over| over.starts_with(['[', '(']) || !over.contains(char::is_lowercase)),
        "with_statement" => node
            .named_child(0)
            .is_some_and(|head| document.text_of(head).contains("subTest")),
        kind => matches_any(
            &[
                "*block",
                "statement_list",
                "expression_statement",
                "await_expression",
            ],
            kind,
        ),
    }
}

/// A matcher that the test itself builds may equal anything by design.
fn may_equal_anything(checked: &str) -> bool {
    words(checked).any(|word| matches_any(&["Any*", "ANY*", "Is*"], word))
}

/// Code for a value other than `expected`, which still compiles where types are enforced.
fn wrong_value(expected: &str, is_typed: bool) -> Option<String> {
    match expected.parse::<i64>() {
        Ok(number) => Some((number ^ 1).to_string()),
        _ if expected.starts_with('"') && expected.ends_with('"') => Some(WRONG_TEXT.into()),
        _ if is_typed => None,
        _ if expected.parse::<f64>().is_ok() => Some(format!("({expected} + 1e9)")),
        _ => Some(WRONG_TEXT.into()),
    }
}

/// Adds a failing check after the last real one, or before the first if the test may leave early.
fn plain_failure(case: &Case<'_>) -> Option<(Range<usize>, String)> {
    let (document, body) = (case.document, statements(case.body));
    let (first, last) = (*body.first()?, *body.last()?);
    if first == case.body || case.expects_an_error() {
        return None;
    }
    let failure = document
        .spec()?
        .injection
        .failure(document.source()?, case.function, first)?;
    Some(
        match failure
            .after_last
            .filter(|_| !may_leave_early(case, usize::MAX))
        {
            Some(code) => (last.end_byte()..last.end_byte(), code),
            None => (first.start_byte()..first.start_byte(), failure.before_first),
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn injected(path: &str, code: &str) -> String {
        let mut text = code.to_owned();
        let test = TestResult {
            id: "test_a TestA".into(),
            ..TestResult::default()
        };
        assert_eq!(
            inject_failures(path, &mut text, &[&test]).len(),
            1,
            "{code}"
        );
        assert!(
            !Document::new(path, &*text)
                .source()
                .unwrap()
                .root()
                .has_error(),
            "{text}"
        );
        text
    }

    #[test]
    fn an_expected_value_is_made_wrong_where_one_is_sure_to_be_checked() {
        assert!(
            injected("a.py", "def test_a():\n    assert f(1) == 'x'\n")
                .contains("== \"regreen control\"")
        );
        assert!(
            injected("a.rs", "#[test]\nfn test_a() { assert_eq!(f(1), 4) }").contains("f(1), 5)")
        );
        assert!(injected("a.js", "it('TestA', () => expect(f(1)).toBe(4))").contains("toBe(5)"));
    }

    #[test]
    fn any_other_test_gets_a_plain_failure() {
        let conditional = "def test_a():\n    if f():\n        assert g() == 4\n";
        assert!(injected("a.py", conditional).contains("== 4\n    assert 1 == 2"));
        assert!(
            injected(
                "a.py",
                "def test_a():\n    if f(): return\n    assert g() == 4\n"
            )
            .contains(":\n    assert 1 == 2")
        );
        assert!(
            injected("a.rs", "#[test]\nfn test_a() { assert!(f()) }")
                .contains(";\nassert_eq!(1, 2);")
        );
        assert!(
            injected(
                "a_test.go",
                "package a\nfunc TestA(x *testing.T) {\ncheck(x)\n}\n"
            )
            .contains("x.Fail()")
        );
    }
}
