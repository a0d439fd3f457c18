//! Expressions that say something twice, or do nothing.

use crate::edits::code::{Binary, Code, bare};
use crate::edits::ingredients::arguments;
use crate::edits::precedence::ATOM;
use crate::edits::slot::tightness;
use crate::lang::{Node, named_children};

/// A longer chain of `and` or `or` is generated.
const MAX_OPERANDS: usize = 32;

pub(super) fn is_redundant<'a>(code: Code<'a>, node: Node<'a>) -> bool {
    let grammar = code.grammar;
    if let Some(binary) = code.binary(node) {
        return if code.is_logical(&binary.operator) {
            repeats_a_condition(code, node, &binary.operator)
        } else {
            repeats_an_operand(code, &binary) || is_idle(code, &binary)
        };
    }
    if node.kind() == "parenthesized_expression" {
        return groups_nothing(code, node);
    }
    if let Some((_, given)) = arguments(node) {
        return has_twins(code, &given) || repeats_a_call(code, node, &given);
    }
    if grammar.assignments.contains(&node.kind()) {
        let sides = ["left", "right"].map(|side| code.source.field(node, side));
        return sides[0].is_some() && sides[0] == sides[1];
    }
    grammar.collections.contains(&node.kind()) && has_twins(code, &named_children(node))
}

/// `a or a`, `a and not a`, and `a and (a or b)`.
fn repeats_a_condition<'a>(code: Code<'a>, node: Node<'a>, operator: &str) -> bool {
    let operands = chain(code, node, operator);
    let subject = |operand: Node<'a>| code.text(code.negated(operand).unwrap_or(operand));
    let is_repeated = |(at, one): (usize, &Node<'a>)| {
        operands[..at]
            .iter()
            .any(|it| subject(*it) == subject(*one))
    };
    let is_absorbed = |group: &Node<'a>| {
        let inner = code
            .binary(*group)
            .filter(|it| code.is_logical(&it.operator));
        let parts = inner.map_or(Vec::new(), |it| chain(code, *group, &it.operator));
        let stands_outside =
            |part: &Node<'a>| operands.iter().any(|it| subject(*it) == subject(*part));
        parts.iter().any(stands_outside)
    };
    operands.iter().enumerate().any(is_repeated) || operands.iter().any(is_absorbed)
}

/// The operands of `a or b or c`.
fn chain<'a>(code: Code<'a>, node: Node<'a>, operator: &str) -> Vec<Node<'a>> {
    let (mut operands, mut pending) = (Vec::new(), vec![node]);
    while let Some(next) = pending.pop()
        && operands.len() + pending.len() < MAX_OPERANDS
    {
        match code.binary(next).filter(|it| it.operator == operator) {
            Some(binary) => pending.extend([binary.left, binary.right]),
            None => operands.push(next),
        }
    }
    operands
}

/// `a + a` and `b + a - a`, but not a square, nor a quote on either side of a text.
fn repeats_an_operand<'a>(code: Code<'a>, binary: &Binary<'a>) -> bool {
    let is_sum = |operator: &str| ["+", "-"].contains(&operator);
    let neighbour = code
        .binary(binary.left)
        .filter(|inner| is_sum(&inner.operator) && is_sum(&binary.operator))
        .map_or(binary.left, |inner| inner.right);
    binary.operator != "*" && code.text(neighbour) == code.text(binary.right)
}

/// `a + 0` and `a * 1`, which are a removal in disguise, and `2 + 1`.
fn is_idle(code: Code, binary: &Binary) -> bool {
    let [left, right] = [binary.left, binary.right].map(|side| code.text(side));
    let is_number = |side: Node| code.grammar.numbers.contains(&side.kind());
    match &*binary.operator {
        "+" | "-" if is_number(binary.left) && is_number(binary.right) => true,
        "+" => [left, right]
            .iter()
            .any(|it| ["0", "''", "\"\""].contains(it)),
        "-" | "<<" | ">>" => right == "0",
        "*" => [left, right].iter().any(|it| ["0", "1"].contains(it)),
        "/" | "**" => right == "1",
        _ => false,
    }
}

/// `(a) and b`, which is what is left of a group.
fn groups_nothing(code: Code, group: Node) -> bool {
    let grammar = code.grammar;
    let is_operand =
        (code.source.parent(group)).is_some_and(|it| grammar.binary.contains(&it.kind()));
    is_operand && tightness(code.source, grammar, bare(group)) == ATOM
}

/// `max(a, a)` and `[a, a]`.
fn has_twins(code: Code, items: &[Node]) -> bool {
    let are_twins = |pair: &[Node]| {
        !code.grammar.is_literal(pair[0].kind()) && code.text(pair[0]) == code.text(pair[1])
    };
    items.windows(2).any(are_twins)
}

/// `int(int(a))` and `a.strip().strip()`.
fn repeats_a_call<'a>(code: Code<'a>, call: Node<'a>, given: &[Node<'a>]) -> bool {
    let name = |call| code.grammar.callee_name(call).map(|it| code.text(it));
    let callee = call.child_by_field_name("function");
    let inner = match given {
        [] => callee.and_then(|it| Some(code.grammar.member_parts(it)?.0)),
        [only] => Some(*only),
        _ => None,
    };
    inner.map(bare).is_some_and(|inner| {
        name(inner).is_some()
            && name(inner) == name(call)
            && arguments(inner).is_some_and(|(_, its)| its.len() == given.len())
    })
}
