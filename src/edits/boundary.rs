//! One spelling for comparisons that are the same on whole numbers: `a < b`, `a + 1 <= b` and `b - 1 >= a`.

use std::ops::Range;

use super::code::Code;
use crate::lang::{Node, Source, ancestors};

/// `lesser + gap <= greater`. A side that is only a number is empty.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Boundary {
    /// The comparison's first byte.
    start: usize,
    lesser: String,
    gap: i64,
    greater: String,
}

impl Boundary {
    /// Of the smallest comparison of order that holds these bytes.
    pub fn around(source: &Source, bytes: Range<usize>) -> Option<Self> {
        let code = Code::of(source)?;
        // Removed text leaves no bytes, and was a part of what came before it.
        let first = bytes.start - usize::from(bytes.is_empty() && bytes.start > 0);
        let inner = source.root().descendant_for_byte_range(first, bytes.end)?;
        std::iter::once(inner)
            .chain(ancestors(inner))
            .find_map(|node| Self::of(code, node))
    }

    fn of<'a>(code: Code<'a>, node: Node<'a>) -> Option<Self> {
        let comparison = code.binary(node)?;
        let (lesser, greater) = match &*comparison.operator {
            "<" | "<=" => (comparison.left, comparison.right),
            ">" | ">=" => (comparison.right, comparison.left),
            _ => return None,
        };
        let is_strict = !comparison.operator.ends_with('=');
        let [(lesser, added), (greater, allowed)] = [lesser, greater].map(|it| split(code, it));
        Some(Self {
            start: node.start_byte(),
            lesser: lesser.into(),
            gap: added - allowed + i64::from(is_strict),
            greater: greater.into(),
        })
    }
}

/// An expression, and the whole number that is added to it.
fn split<'a>(code: Code<'a>, side: Node<'a>) -> (&'a str, i64) {
    let number = |node| code.text(node).parse::<i32>().ok().map(i64::from);
    let sum = code.binary(side).and_then(|sum| match &*sum.operator {
        "+" => Some((code.text(sum.left), number(sum.right)?)),
        "-" => Some((code.text(sum.left), -number(sum.right)?)),
        _ => None,
    });
    sum.or(number(side).map(|value| ("", value)))
        .unwrap_or((code.text(side), 0))
}

#[test]
fn comparisons_that_agree_on_whole_numbers_have_one_boundary() {
    // The edit stands between the bars.
    let boundary = |condition: &str| {
        let marked = format!("if (ready && {condition}) go()");
        let edit = marked.find('|').unwrap()..marked.rfind('|').unwrap() - 1;
        let source = Source::parse(crate::lang::Language::JavaScript, marked.replace('|', ""));
        Boundary::around(&source, edit)
    };
    for (one, other, is_same) in [
        ("a |<| b", "|a + 1| <= b", true),
        ("a |<| b", "a <= |(b - 1)|", true),
        ("a |<=| b - 1", "a < b||", true),
        ("a |>=| 12", "a > |11|", true),
        ("a |<| b", "a <= |b + 1|", false),
        ("a |<| b", "a |>| b", false),
        ("a |<| b", "a |!==| b", false),
        ("a |>=| 12", "a > |11.5|", false),
    ] {
        assert!(boundary(one).is_some(), "{one}");
        assert_eq!(boundary(one) == boundary(other), is_same, "{one}, {other}");
    }
}
