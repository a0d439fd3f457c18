//! Branches that cannot be taken, and choices that make no difference.

use std::collections::HashMap;

use crate::edits::code::{Binary, Code, bare};
use crate::lang::{Node, named_children};

/// How two values can stand to each other, as bits.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const ANY: u8 = LESS | EQUAL | GREATER;
/// A longer chain is generated.
const MAX_BRANCHES: usize = 40;

pub(super) fn count<'a>(code: Code<'a>, node: Node<'a>) -> usize {
    let (condition, arms) = if code.grammar.special.inline_ifs.contains(&node.kind())
        && let [then, condition, otherwise] = named_children(node)[..]
    {
        (Some(condition), [Some(then), Some(otherwise)])
    } else {
        let arms = ["consequence", "alternative"].map(|arm| node.child_by_field_name(arm));
        (node.child_by_field_name("condition"), arms)
    };
    // A loop may well say `while True`.
    let Some(condition) = condition.filter(|_| arms[0].is_some()) else {
        return 0;
    };
    let texts = arms.map(|arm| arm.map(|arm| code.text(body_of(arm))));
    usize::from(has_fixed_part(code, condition))
        + usize::from(texts[0] == texts[1])
        + shadowed_branches(code, node)
}

fn body_of(arm: Node<'_>) -> Node<'_> {
    match named_children(arm)[..] {
        [body] if arm.kind() == "else_clause" => body,
        _ => arm,
    }
}

/// `if False`, `if a and 1` and `if 0 < 1`.
fn has_fixed_part<'a>(code: Code<'a>, condition: Node<'a>) -> bool {
    let mut pending = vec![bare(condition)];
    while let Some(part) = pending.pop() {
        match code.binary(part) {
            Some(it) if code.is_logical(&it.operator) => pending.extend([it.left, it.right]),
            Some(it) if code.is_fixed(it.left) && code.is_fixed(it.right) => return true,
            None if code.is_fixed(part) => return true,
            _ => pending.extend(code.negated(part)),
        }
    }
    false
}

/// The later branches of a chain that its comparisons leave nothing for: `a == b` after `a <= b`.
fn shadowed_branches<'a>(code: Code<'a>, first: Node<'a>) -> usize {
    let mut taken: HashMap<(&str, &str), u8> = HashMap::new();
    let mut shadowed = 0;
    for branch in branches(first) {
        let condition = branch.child_by_field_name("condition").map(bare);
        let Some((sides, cases)) = condition.and_then(|it| compared(code, &code.binary(it)?))
        else {
            let is_else = condition.is_none();
            shadowed += usize::from(is_else && taken.values().any(|cases| *cases == ANY));
            continue;
        };
        let before = taken.entry(sides).or_default();
        shadowed += usize::from(cases & !*before == 0);
        *before |= cases;
    }
    shadowed
}

/// An `if` and each `else if`, `elif` and `else` after it.
fn branches(first: Node<'_>) -> Vec<Node<'_>> {
    let mut branches = vec![first];
    let mut at = 0;
    while let Some(branch) = branches.get(at).copied()
        && branches.len() < MAX_BRANCHES
    {
        let mut cursor = branch.walk();
        branches.extend(
            branch
                .children_by_field_name("alternative", &mut cursor)
                .map(body_of),
        );
        at += 1;
    }
    branches
}

/// The two sides in a fixed order, and the cases in which the comparison holds.
fn compared<'a>(code: Code<'a>, binary: &Binary<'a>) -> Option<((&'a str, &'a str), u8)> {
    let (left, right) = (code.text(binary.left), code.text(binary.right));
    let (sides, less, greater) = if left <= right {
        ((left, right), LESS, GREATER)
    } else {
        ((right, left), GREATER, LESS)
    };
    let cases = match &*binary.operator {
        "<" => less,
        "<=" => less | EQUAL,
        ">" => greater,
        ">=" => greater | EQUAL,
        "==" | "===" => EQUAL,
        "!=" | "!==" => less | greater,
        _ => return None,
    };
    Some((sides, cases))
}
