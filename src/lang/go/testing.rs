//! The `testing` package, and testify.

use super::Go;
use crate::lang::spec::assertion::{Assertion, first_word, is_assertion};
use crate::lang::spec::testing::{CaseHead, TestIdioms, TestWords};
use crate::lang::{Node, Source, bare_expression, matches_any, statements};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["Assert*"],
    assertion_chains: &["assert"],
    assertion_libraries: &[],
    equalities: &["Equal"],
    equality_matchers: &[],
    truths: &["True"],
    skip_marks: &[],
    conditional_skip_marks: &[],
    skip_methods: &["Skip", "Skipf", "SkipNow"],
    skip_receivers: &[],
    skip_functions: &[],
    expects_error_marks: &[],
    error_checks: &["Panics*", "recover"],
    negations: &["NotEqual"],
    tolerances: &[],
    missing_name_errors: &[],
    load_hooks: &["init", "TestMain"],
    runner_names: &[".test"],
    runner_variables: &["test.v", "test.run", "-test.*"],
    stack_readers: &["runtime.Caller", "runtime.Callers", "runtime.Stack", "runtime/debug.Stack"],
};

const FAILING_METHODS: &[&str] = &["Error*", "Fatal*", "Fail*"];
/// Methods of `t` that check nothing.
#[rustfmt::skip]
const NEUTRAL_METHODS: &[&str] = &[
    "Run", "Log*", "Helper", "Parallel", "Cleanup", "TempDir", "Set*", "Skip*",
];

impl TestIdioms for Go {
    fn case<'a>(&self, path: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        let name = source.field(function, "name")?;
        let is_test = matches_any(&["Test*", "Example*", "Fuzz*"], name)
            && name != "TestMain"
            && path.ends_with("_test.go");
        is_test.then(|| CaseHead::of_function(source, function, &[]))?
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        if node.kind() == "if_statement" {
            return of_if(source, node);
        }
        // An example is checked against this comment.
        if node.is_extra() && source.text_of(node).to_lowercase().contains("output:") {
            return Some(Assertion {
                node,
                checked: node.byte_range(),
                expected: None,
                vacuous: false,
            });
        }
        let call = source.call(node)?;
        let root = first_word(source, &call);
        let may_fail =
            matches!(root, "require" | "t") && !matches_any(NEUTRAL_METHODS, call.method);
        // A helper that is given `t` and values, and returns nothing, can only be there to check them.
        let is_a_helper = matches!(call.args[..], [first, _, _, ..] if source.text_of(first) == "t")
            && node
                .parent()
                .is_some_and(|it| it.kind() == "expression_statement");
        if !may_fail && !is_a_helper && !is_assertion(source, &call) {
            return None;
        }
        // A helper takes `t` first.
        let operands: Vec<_> = call
            .args
            .iter()
            .skip(usize::from(root != "t"))
            .map(Node::byte_range)
            .collect();
        Assertion::of_comparison(source, &call, &operands)
            .or_else(|| Some(Assertion::of_whole(source, &call)))
    }
}

/// `if got != want { t.Errorf(..) }`.
fn of_if<'a>(source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
    let body = statements(node.child_by_field_name("consequence")?);
    let mut calls = body
        .into_iter()
        .filter_map(|it| source.call(bare_expression(it)));
    calls.find(|call| matches_any(FAILING_METHODS, call.method))?;
    let condition = node.child_by_field_name("condition")?;
    let unequal = source.field(condition, "operator") == Some("!=");
    let code = source.text_of(condition);
    Some(Assertion {
        node,
        checked: node.start_byte()..condition.end_byte(),
        expected: condition
            .child_by_field_name("right")
            .filter(|_| unequal)
            .map(|it| it.byte_range()),
        vacuous: code == "false" || code.starts_with("false &&") || code.ends_with("&& false"),
    })
}
