//! The difference between two versions of a file, in tokens of code. Layout and comments do not count.

use std::ops::Range;

use crate::git::between;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{Node, Source, is_docstring, string_value};

pub(super) struct Token<'a> {
    pub node: Node<'a>,
    pub text: &'a str,
    /// A string, or the fixed part of one that has values put into it.
    pub is_text: bool,
}

/// Tokens that the change removed, and those that it wrote in their place.
pub(super) struct Run<'a> {
    pub old: Vec<Token<'a>>,
    pub new: Vec<Token<'a>>,
    /// The bytes of the new version that hold `new`.
    pub range: Range<usize>,
}

pub(super) fn runs<'a>(old: &'a Source, new: &'a Source) -> Vec<Run<'a>> {
    let (mut old, mut new) = (tokens(old), tokens(new));
    let [old_texts, new_texts] =
        [&old, &new].map(|side| Vec::from_iter(side.iter().map(|it| it.text.as_bytes())));
    let mut runs = Vec::new();
    for hunk in between(&old_texts, &new_texts).into_iter().rev() {
        let before = hunk
            .new
            .start
            .checked_sub(1)
            .map_or(0, |at| new[at].node.end_byte());
        let (old, new) = (
            Vec::from_iter(old.drain(hunk.old)),
            Vec::from_iter(new.drain(hunk.new)),
        );
        let range = match new.first().zip(new.last()) {
            Some((first, last)) => first.node.start_byte()..last.node.end_byte(),
            None => before..before,
        };
        runs.push(Run { old, new, range });
    }
    runs.reverse();
    runs
}

pub(super) fn is_prose(node: Node<'_>) -> bool {
    node.is_extra() && !node.is_error() || is_docstring(node)
}

fn tokens(source: &Source) -> Vec<Token<'_>> {
    let (mut tokens, mut pending) = (Vec::new(), vec![(source.root(), false)]);
    while let Some((node, is_in_string)) = pending.pop() {
        let text = source.text_of(node);
        let is_fixed_part = is_in_string && !text.starts_with(['{', '$']);
        let is_text = is_fixed_part || string_value(source, node).is_some();
        if is_prose(node) {
            continue;
        }
        if is_text || node.child_count() == 0 {
            tokens.push(Token {
                node,
                text,
                is_text,
            });
            continue;
        }
        let is_string = KINDS.strings.contains(&node.kind());
        let children: Vec<Node<'_>> = node.children(&mut node.walk()).collect();
        pending.extend(children.into_iter().rev().map(|child| (child, is_string)));
    }
    tokens
}

#[test]
fn layout_and_comments_are_no_difference() {
    let parse = |code: &str| Source::parse(crate::lang::Language::Python, code);
    let old = parse("def f(a):\n    return g(a > 1, f'Sum {a}')\n");
    let new =
        parse("def f(a):\n    'Why.'\n    return g(\n  a >= 1,  # Or equal.\n  f'Total {a}')\n");
    let shown = |run: &Run<'_>| {
        (
            run.old[0].text.to_owned(),
            new.text[run.range.clone()].to_owned(),
        )
    };
    assert_eq!(
        Vec::from_iter(runs(&old, &new).iter().map(shown)),
        [(">".into(), ">=".into()), ("Sum ".into(), "Total ".into())]
    );
}
