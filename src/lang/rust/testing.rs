//! `#[test]` and its kin, `#[cfg(test)]` items, and examples in doc comments.

use std::ops::Range;

use super::Rust;
use crate::lang::spec::assertion::{Assertion, is_assertion, is_of_an_assertion_library, is_truth};
use crate::lang::spec::testing::{CaseHead, DocExample, DocTests, TestIdioms, TestWords, marks_on};
use crate::lang::{Call, Node, Source, enclosing_function, matches_any, named_children, words};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["assert*", "debug_assert*"],
    assertion_chains: &[],
    assertion_libraries: &[],
    equalities: &["assert_eq"],
    equality_matchers: &[],
    truths: &["assert"],
    skip_marks: &["ignore"],
    conditional_skip_marks: &["cfg_attr"],
    skip_methods: &[],
    skip_receivers: &[],
    skip_functions: &[],
    expects_error_marks: &["should_panic"],
    error_checks: &["should_panic", "catch_unwind"],
    negations: &["assert_ne"],
    tolerances: &["epsilon", "max_relative"],
    missing_name_errors: &[],
    load_hooks: &[],
    runner_names: &[],
    runner_variables: &["NEXTEST", "NEXTEST_*", "RUST_TEST_*"],
    stack_readers: &[
        "std.backtrace.Backtrace.*", "std.panic.Location.caller", "std.thread.current().name",
    ],
};

#[rustfmt::skip]
const TEST_ATTRIBUTES: &[&str] = &[
    "test", "*::test", "rstest", "test_case", "quickcheck", "*_test",
];
#[rustfmt::skip]
const ITEMS: &[&str] = &[
    "mod_item", "use_declaration", "function_item", "const_item", "static_item", "impl_item",
    "struct_item",
];

impl TestIdioms for Rust {
    fn case<'a>(&self, _: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        source.field(function, "name")?;
        let marks = marks_on(source, function);
        let mut attributes = marks
            .split("#[")
            .filter_map(|it| it.split([']', '(']).next());
        attributes.find(|name| matches_any(TEST_ATTRIBUTES, name))?;
        CaseHead::of_function(source, function, &["mod_item"])
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        let call = source.call(node)?;
        let checks = match call.method {
            "unwrap" | "unwrap_err" | "expect_err" | "panic" => true,
            "expect" => is_of_an_assertion_library(source, &call),
            _ => is_assertion(source, &call),
        };
        checks.then(|| match node.kind() {
            "macro_invocation" => of_macro(source, &call),
            _ => Assertion::of_call(source, &call),
        })
    }

    fn is_test_only(&self, source: &Source, node: Node<'_>) -> bool {
        if !ITEMS.contains(&node.kind()) {
            return false;
        }
        let marks = marks_on(source, node);
        (marks.contains("cfg(test)") || marks.contains("cfg(all(test"))
            && enclosing_function(node).is_none()
    }

    fn doc_tests(&self) -> Option<&'static DocTests> {
        Some(&DocTests {
            marker: "```",
            run_by_default: true,
            find: fenced_blocks,
            as_test,
        })
    }
}

/// A macro's arguments are bare tokens, so they are read as text.
fn of_macro<'a>(source: &'a Source, call: &Call<'a>) -> Assertion<'a> {
    let operands = macro_arguments(call.node);
    if let Some(comparison) = Assertion::of_comparison(source, call, &operands) {
        return comparison;
    }
    let Some(condition) = operands.first().filter(|_| is_truth(call)) else {
        return Assertion::of_whole(source, call);
    };
    let code = source.text[condition.clone()].trim();
    let vacuous = code == "true" || code.starts_with("true ||") || code.ends_with("|| true");
    Assertion {
        node: call.node,
        checked: condition.clone(),
        expected: None,
        vacuous,
    }
}

fn macro_arguments(invocation: Node<'_>) -> Vec<Range<usize>> {
    let Some(tree) = named_children(invocation).pop() else {
        return Vec::new();
    };
    let tokens: Vec<Node<'_>> = tree.children(&mut tree.walk()).collect();
    let inner = tokens
        .get(1..tokens.len().saturating_sub(1))
        .unwrap_or_default();
    let arguments = inner.split(|token| token.kind() == ",");
    arguments
        .filter_map(|run| Some(run.first()?.start_byte()..run.last()?.end_byte()))
        .collect()
}

fn fenced_blocks(source: &Source) -> Vec<DocExample> {
    let (mut blocks, mut open) = (Vec::new(), None::<DocExample>);
    for (line, content) in (1..).zip(source.text.lines().map(str::trim)) {
        let Some(doc) = content
            .strip_prefix("///")
            .or_else(|| content.strip_prefix("//!"))
            .map(str::trim)
        else {
            continue;
        };
        match (&mut open, doc.starts_with("```")) {
            (None, true) => {
                open = Some(DocExample {
                    line,
                    code: vec![doc.replace("rust", "")],
                })
            }
            (Some(_), true) => blocks.extend(open.take()),
            (Some(block), false) if !doc.is_empty() => block.code.push(doc.into()),
            _ => {}
        }
    }
    let runs =
        |word: &str| matches!(word, "should_panic" | "compile_fail") || word.starts_with("edition");
    blocks.retain(|block| words(&block.code[0]).all(runs));
    blocks
}

fn as_test(example: &DocExample) -> String {
    format!(
        "#[test]\nfn example() {{\n{}\n}}\n",
        example.code[1..].join("\n")
    )
}
