//! One check in a test, and readers for the shapes of check that languages share.

use std::ops::Range;

use super::kinds::KINDS;
use super::testing::TEST_WORDS;
use crate::lang::{
    Call, Node, Source, bare_expression, descendants, matches_any, named_children, words,
};

pub(crate) struct Assertion<'a> {
    pub node: Node<'a>,
    /// The bytes that hold what is checked, without a failure message.
    pub checked: Range<usize>,
    /// The bytes of the value that something must equal.
    pub expected: Option<Range<usize>>,
    /// It is always true, never reached, or its failure is caught.
    pub vacuous: bool,
}

impl<'a> Assertion<'a> {
    /// An `assert` statement, or a call of a well-known assertion.
    pub(in crate::lang) fn at(source: &'a Source, node: Node<'a>) -> Option<Self> {
        if node.kind() == "assert_statement" {
            return Some(Self::of_condition(source, node, node.named_child(0)?));
        }
        let call = source
            .call(node)
            .filter(|call| is_assertion(source, call))?;
        Some(Self::of_call(source, &call))
    }

    pub(in crate::lang) fn of_call(source: &'a Source, call: &Call<'a>) -> Self {
        let operands: Vec<_> = call.args.iter().map(Node::byte_range).collect();
        if let Some(comparison) = Self::of_comparison(source, call, &operands) {
            return comparison;
        }
        match call.args.first() {
            Some(condition) if is_truth(call) && subject(source, call).is_none() => {
                Self::of_condition(source, call.node, *condition)
            }
            _ => Self::of_whole(source, call),
        }
    }

    /// `None` unless the call demands that two values are equal. `operands` are the values that it is given.
    pub(in crate::lang) fn of_comparison(
        source: &'a Source,
        call: &Call<'a>,
        operands: &[Range<usize>],
    ) -> Option<Self> {
        let (first, second) = match (subject(source, call), operands) {
            (Some(subject), [expected])
                if matches_any(TEST_WORDS.equality_matchers, call.method)
                    && !is_negated(source, call) =>
            {
                (subject, expected.clone())
            }
            (None, [first, second, ..]) if matches_any(TEST_WORDS.equalities, call.method) => {
                (first.clone(), second.clone())
            }
            _ => return None,
        };
        Some(Self::of_equality(source, call.node, first, second))
    }

    /// For a call whose parts cannot be told apart.
    pub(in crate::lang) fn of_whole(source: &'a Source, call: &Call<'a>) -> Self {
        let vacuous =
            subject(source, call).is_some_and(|it| matches!(&source.text[it], "true" | "1"));
        Self {
            node: call.node,
            checked: call.node.byte_range(),
            expected: None,
            vacuous,
        }
    }

    fn of_condition(source: &Source, node: Node<'a>, condition: Node<'a>) -> Self {
        let condition = bare_expression(condition);
        let operator = condition.child(1).map(|it| it.kind());
        match named_children(condition)[..] {
            [left, right] if matches!(operator, Some("==" | "===")) => {
                Self::of_equality(source, node, left.byte_range(), right.byte_range())
            }
            _ => Self {
                node,
                checked: condition.byte_range(),
                expected: None,
                vacuous: is_always_true(source, condition),
            },
        }
    }

    fn of_equality(
        source: &Source,
        node: Node<'a>,
        first: Range<usize>,
        second: Range<usize>,
    ) -> Self {
        let [a, b] = [&first, &second].map(|side| source.text[side.clone()].trim());
        let is_named_expected =
            !a.contains('(') && b.contains('(') && matches_any(&["expect*", "want*"], a);
        let [a_is_literal, b_is_literal] =
            [&first, &second].map(|side| is_literal(source, node, side));
        let first_is_expected = !b_is_literal && (a_is_literal || is_named_expected);
        Self {
            node,
            checked: first.start.min(second.start)..first.end.max(second.end),
            // Comparing two calls can be a real check, as of a cache or a singleton.
            vacuous: a == b && !a.contains('(') || a_is_literal && b_is_literal,
            expected: Some(if first_is_expected { first } else { second }),
        }
    }
}

pub(in crate::lang) fn is_assertion(source: &Source, call: &Call<'_>) -> bool {
    matches_any(TEST_WORDS.assertions, call.method)
        && (call.method != "expect" || call.receiver.is_none())
        || is_of_an_assertion_library(source, call)
}

pub(in crate::lang) fn is_of_an_assertion_library(source: &Source, call: &Call<'_>) -> bool {
    matches_any(TEST_WORDS.assertion_chains, first_word(source, call))
        || call.is(TEST_WORDS.assertion_libraries)
}

pub(in crate::lang) fn is_truth(call: &Call<'_>) -> bool {
    matches_any(TEST_WORDS.truths, call.method)
}

/// The word that a chain of calls starts with.
pub(in crate::lang) fn first_word<'a>(source: &'a Source, call: &Call<'_>) -> &'a str {
    words(source.text_of(call.node)).next().unwrap_or_default()
}

/// The bytes of `a` in `expect(a).toBe(b)`.
fn subject(source: &Source, call: &Call<'_>) -> Option<Range<usize>> {
    if first_word(source, call) != "expect" {
        return None;
    }
    let mut inner_calls = descendants(call.node)
        .skip(1)
        .filter_map(|it| source.call(it));
    inner_calls
        .find(|it| it.method == "expect")?
        .args
        .first()
        .map(Node::byte_range)
}

fn is_negated(source: &Source, call: &Call<'_>) -> bool {
    let receiver = call.receiver.map_or("", |it| source.text_of(it));
    receiver
        .rsplit(')')
        .next()
        .is_some_and(|tail| tail.contains("not"))
}

/// Whether these bytes of `assertion` spell out a value, with no name in it that could vary.
fn is_literal(source: &Source, assertion: Node<'_>, bytes: &Range<usize>) -> bool {
    let is_a_name_there =
        |node: Node<'_>| bytes.contains(&node.start_byte()) && KINDS.names.contains(&node.kind());
    let code = source.text[bytes.clone()].trim();
    code.starts_with(|c: char| c.is_ascii_digit() || "\"'[{-".contains(c))
        && !code.ends_with(')')
        && !descendants(assertion).any(is_a_name_there)
}

fn is_always_true(source: &Source, condition: Node<'_>) -> bool {
    let mut pending = vec![condition];
    while let Some(node) = pending.pop().map(bare_expression) {
        let code = source.text_of(node);
        if matches!(source.field(node, "operator"), Some("or" | "||")) {
            pending.extend(named_children(node));
        } else if matches_any(&["True", "true", "1", "..."], code)
            || code == "not False"
            || matches!(node.kind(), "tuple" | "string")
        {
            return true;
        }
    }
    false
}
