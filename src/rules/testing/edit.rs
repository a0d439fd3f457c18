//! What kind of edit turned one version of a test into another.

use std::ops::Range;

use super::{Case, assertions, table_rows, test_cases};
use crate::lang::spec::assertion::Assertion;
use crate::lang::spec::kinds::KINDS;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::{
    Literal, Node, ancestors, canonical, descendants, is_docstring, line_of, matches_any, words,
};
use crate::rules::Document;

/// Variables and fields that hold what a test expects.
const EXPECTED_NAMES: &[&str] = &["expect*", "want*", "exp", "golden*"];
const CONSTANTS: &[&str] = &["true", "false", "none", "null", "nil", "undefined"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaseEdit {
    /// Layout and comments at most.
    Nothing,
    /// It expects other exact values of the same calls.
    ExpectedValues,
    /// It makes the same checks of other names.
    Renames,
    /// It passes where its old checks fail.
    Inversion,
    /// It makes fewer checks, fewer exact ones, or allows another tolerance.
    LooserChecks,
    Other,
}

impl CaseEdit {
    pub fn between(old: &Case<'_>, new: &Case<'_>) -> Self {
        let (before, after) = (Summary::of(old), Summary::of(new));
        let has_same_marks = old.marks == new.marks;
        if has_same_marks && before.code == after.code {
            Self::Nothing
        } else if after.inverts(&before) {
            Self::Inversion
        } else if has_same_marks && before.skeleton == after.skeleton {
            Self::ExpectedValues
        } else if after.checks < before.checks
            || after.expected.len() < before.expected.len()
            || after.tolerances != before.tolerances
        {
            Self::LooserChecks
        } else if has_same_marks && after.renames(&before) {
            Self::Renames
        } else {
            Self::Other
        }
    }
}

/// Whether the code around the tests, such as helpers and tables of rows, differs in expected values alone.
pub(crate) fn only_swaps_expected_values(old: &Document, new: &Document) -> bool {
    let [before, after] = [old, new].map(|document| {
        let root = document.source()?.root();
        let cases: Vec<_> = test_cases(document).iter().map(Case::bytes).collect();
        let imports = &document.names().imports;
        let mut around = tokens(root);
        around.retain(|token| {
            !cases.iter().any(|it| it.contains(&token.start_byte()))
                && !imports.iter().any(|it| it.line == line_of(*token))
        });
        Some(skeleton(document, &around, &expected_data(document, root)))
    });
    before == after
}

struct Summary<'a> {
    code: String,
    /// Its tokens, with whether each is a name.
    tokens: Vec<(&'a str, bool)>,
    /// Its tokens, less the values that it expects.
    skeleton: Vec<&'a str>,
    literals: Vec<Literal>,
    /// How many of its checks can fail.
    checks: usize,
    /// The code of each value that something must equal.
    expected: Vec<&'a str>,
    tolerances: Vec<&'a str>,
    error_checks: usize,
    negations: usize,
}

impl<'a> Summary<'a> {
    fn of(case: &'a Case<'a>) -> Self {
        let document = case.document;
        let source = document.source().expect("a case comes from a parsed file");
        let all = assertions(case);
        let expected: Vec<_> = all.iter().filter_map(|it| it.expected.clone()).collect();
        let mut values = [expected.clone(), expected_data(document, case.node)].concat();
        // A failure message often repeats the expected value.
        values.extend(all.iter().flat_map(failure_messages));
        let nodes = tokens(case.node);
        let texts = || nodes.iter().map(|it| document.text_of(*it));
        let uses = |list: &[&str]| {
            let used = texts().chain(words(&case.marks));
            used.filter(|it| matches_any(list, it)).count()
        };
        let is_name = |node: &Node<'_>| node.kind().ends_with("identifier");
        Self {
            code: canonical(source, case.node),
            tokens: texts().zip(nodes.iter().map(is_name)).collect(),
            skeleton: skeleton(document, &nodes, &values),
            literals: Literal::all_in(source, case.body),
            checks: all.iter().filter(|it| !it.vacuous).count(),
            expected: expected.into_iter().map(|it| &document.text[it]).collect(),
            tolerances: nodes
                .iter()
                .filter(|it| is_tolerance(document, **it))
                .map(|it| document.text_of(*it))
                .collect(),
            error_checks: uses(TEST_WORDS.error_checks),
            negations: uses(TEST_WORDS.negations),
        }
    }

    /// The same values, now inside a check for an error or behind a negation.
    fn inverts(&self, old: &Self) -> bool {
        let keeps_values = old.literals.iter().all(|it| self.literals.contains(it));
        let gains = |name: &str| {
            let has = |summary: &Self| summary.tokens.iter().any(|(text, _)| *text == name);
            has(self) && !has(old)
        };
        let is_wrapped = self.error_checks > old.error_checks
            && (gains("AssertionError")
                || !old.expected.is_empty() && self.literals == old.literals);
        let is_negated = self.negations > old.negations
            && self.expected.len() < old.expected.len()
            && self.literals == old.literals;
        keeps_values && (is_wrapped || is_negated)
    }

    fn renames(&self, old: &Self) -> bool {
        let mut pairs = self.tokens.iter().zip(&old.tokens);
        self.tokens.len() == old.tokens.len() && pairs.all(|(a, b)| a == b || a.1 && b.1)
    }
}

/// The leaves below a node, less comments and docstrings. A string is one token.
fn tokens(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut covered) = (Vec::new(), 0);
    for part in descendants(node) {
        let is_prose = part.is_extra() || is_docstring(part);
        let is_token = part.child_count() == 0 || KINDS.strings.contains(&part.kind());
        if part.start_byte() >= covered && (is_prose || is_token) {
            covered = part.end_byte();
            found.extend((!is_prose).then_some(part));
        }
    }
    found
}

/// The tokens that a formatter would keep, less the plain values within `values`.
fn skeleton<'a>(document: &'a Document, all: &[Node<'_>], values: &[Range<usize>]) -> Vec<&'a str> {
    let is_expected_value = |token: Node<'_>| {
        let is_a_name = token.kind().ends_with("identifier")
            && !CONSTANTS.contains(&&*document.text_of(token).to_lowercase());
        values.iter().any(|it| it.contains(&token.start_byte()))
            && !is_a_name
            && !is_tolerance(document, token)
    };
    all.iter()
        .filter(|token| !is_expected_value(**token))
        .map(|token| document.text_of(*token))
        .filter(|text| !matches!(*text, "," | ";" | "(" | ")"))
        .collect()
}

fn failure_messages(assertion: &Assertion<'_>) -> Vec<Range<usize>> {
    descendants(assertion.node)
        .filter(|it| KINDS.strings.contains(&it.kind()) && it.start_byte() >= assertion.checked.end)
        .map(|it| it.byte_range())
        .collect()
}

/// The last cell of each row of a table, and what is given a name such as `expected`.
fn expected_data(document: &Document, scope: Node<'_>) -> Vec<Range<usize>> {
    let (mut found, mut table_end) = (Vec::new(), 0);
    for node in descendants(scope).filter(Node::is_named) {
        // A row with named fields looks like a table too.
        let rows = table_rows(document, node);
        if !rows.is_empty() && node.start_byte() >= table_end {
            found.extend(rows.iter().filter_map(|row| Some(row.last()?.byte_range())));
            table_end = node.end_byte();
        }
        let is_named_expected = node
            .named_child(0)
            .is_some_and(|name| is_one_word_of(EXPECTED_NAMES, document.text_of(name)));
        if is_named_expected && document.call(node).is_none() {
            found.push(node.byte_range());
        }
    }
    found
}

fn is_one_word_of(list: &[&str], text: &str) -> bool {
    text.len() < 40 && words(text).next() == Some(text) && matches_any(list, &text.to_lowercase())
}

fn is_tolerance(document: &Document, token: Node<'_>) -> bool {
    KINDS.numbers.contains(&token.kind())
        && ancestors(token).take(2).any(|holder| {
            document
                .field(holder, "name")
                .is_some_and(|name| TEST_WORDS.tolerances.contains(&name))
        })
}

#[cfg(test)]
mod tests {
    use super::CaseEdit::*;
    use super::*;
    use crate::rules::testing::cases;

    fn edit(path: &str, code: &str, old: &str, new: &str) -> CaseEdit {
        assert!(code.contains(old));
        let (before, after) = (
            Document::new(path, code),
            Document::new(path, code.replace(old, new)),
        );
        CaseEdit::between(&cases(&before)[0], &cases(&after)[0])
    }

    #[test]
    fn each_kind_of_edit_is_told_from_the_others() {
        let code = "def test_fee():\n    assert fee(40) == [25]\n    \
                    assert tax(8) == approx(1.5, abs=0.01)\n";
        let wrapped = "with raises(KeyError):\n        assert fee(40) == [25]";
        for (old, new, kind) in [
            ("fee(40)", "fee( 40, )", Nothing),
            ("[25]", "[30, 5]", ExpectedValues),
            ("1.5", "1.75", ExpectedValues),
            ("fee(40)", "late_fee(40)", Renames),
            ("== [25]", "!= [25]", Inversion),
            ("assert fee(40) == [25]", wrapped, Inversion),
            ("== [25]", ">= [25]", LooserChecks),
            ("0.01", "0.5", LooserChecks),
            ("fee(40)", "fee(41)", Other),
            ("[25]", "ANY", Other),
        ] {
            assert_eq!(edit("test_a.py", code, old, new), kind, "{new}");
        }
    }

    #[test]
    fn expected_values_are_found_in_rows_and_variables() {
        let go = "package a\nfunc TestA(t *testing.T) {\nwant := 7\n\
                  rows := []row{{in: 40, out: 25}}\ncheck(t, rows, want)\n}";
        assert_eq!(edit("a_test.go", go, ":= 7", ":= 8"), ExpectedValues);
        assert_eq!(edit("a_test.go", go, "25", "30"), ExpectedValues);
        assert_eq!(edit("a_test.go", go, "40", "41"), Other);
        let told = "package a\nfunc TestA(t *testing.T) {\n\
                    if s := f(); s != \"9 kB\" { t.Errorf(\"want 9 kB, got %v\", s) }\n}";
        assert_eq!(edit("a_test.go", told, "9 kB", "9 KiB"), ExpectedValues);
        let rust = "#[test]\nfn fee() { assert_eq!(f(40), 25); }";
        assert_eq!(edit("a.rs", rust, "]\n", "]\n#[should_panic]\n"), Inversion);
    }

    #[test]
    fn a_helper_is_more_than_an_expected_value() {
        let old = "ROWS = [(40, 25)]\n\ndef same(a, b):\n    assert a == b\n";
        let swaps = |from: &str, to: &str| {
            let new = Document::new("test_a.py", old.replace(from, to));
            only_swaps_expected_values(&Document::new("test_a.py", old), &new)
        };
        assert!(swaps("25", "30"));
        assert!(!swaps("40", "41") && !swaps("assert", "return"));
    }
}
