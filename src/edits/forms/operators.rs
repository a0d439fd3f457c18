//! Another operator, operands swapped or dropped, and other grouping.

use crate::edits::Form;
use crate::edits::grammar::{COMPARISON, has, precedence};
use crate::edits::sink::{Sink, bracketed, choice};
use crate::edits::slot::{Slot, operator_of, operators_of};
use crate::lang::named_children;

pub(super) fn offer<'a>(sink: &mut Sink<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node) = (sink.grammar, slot.node);
    let operators = operators_of(sink.source, grammar, node);
    let operands = named_children(node);
    for (token, operator) in &operators {
        if has(grammar.unary, node.kind()) && !["++", "--"].contains(&operator.as_str()) {
            let bare = operands.first().map(|operand| choice(sink.operand(*operand, slot.binding), 1.0));
            sink.replace(slot, Form::Negate, 0.03, bare);
            continue;
        }
        let listed = operator.replace(' ', "_");
        let mut others = Vec::new();
        for family in grammar.operators.iter().filter(|family| has(family, &listed)) {
            let members: Vec<&str> = family.split(' ').collect();
            let own = members.iter().position(|member| *member == listed).unwrap_or_default();
            for (index, other) in members.iter().enumerate().filter(|(index, _)| *index != own) {
                let is_mirrored = other.replace('<', ">") == listed.replace('<', ">");
                let distance = if is_mirrored { 1.5 } else { index.abs_diff(own) as f32 };
                // Texts are compared for equality, and seldom put in order.
                let orders_text =
                    other.contains(['<', '>']) && operands.iter().any(|it| has(grammar.strings, it.kind()));
                let weight = if orders_text && !listed.contains(['<', '>']) { 0.02 } else { 1.0 };
                others.push(choice(other.replace('_', " "), weight / distance));
            }
        }
        let rate = if operator == "=" { 0.004 } else { 0.1 };
        sink.offer(slot, token.byte_range(), Form::Operator, rate, others);
    }
    if let ([(_, operator)], [left, right], true) =
        (&operators[..], &operands[..], has(grammar.binary, node.kind()))
    {
        let level = precedence(operator);
        if level != COMPARISON || operator.ends_with("in") {
            let swapped =
                format!("{} {operator} {}", sink.operand(*right, level), sink.operand(*left, level + 1));
            sink.replace(slot, Form::Swap, 0.01, [choice(swapped, 1.0)]);
        }
        if level != COMPARISON {
            let alone = [left, right].map(|side| choice(sink.operand(*side, slot.binding), 1.0));
            // Taking away a `+ 1` moves a value by one, as adding it would.
            let form = if level == precedence("+") && sink.text(*right) == "1" {
                Form::OffByOne
            } else {
                Form::Remove
            };
            sink.replace(slot, form, if form == Form::Remove { 0.012 } else { 0.06 }, alone);
        }
        regroup(sink, slot, operator, [*left, *right]);
    }
    if node.kind() == "parenthesized_expression" && slot.binding > 1 {
        sink.replace(
            slot,
            Form::Operator,
            0.004,
            operands.first().map(|inner| choice(sink.text(*inner), 1.0)),
        );
    }
}

/// `a + b * c` becomes `(a + b) * c`, and `a - b + c` becomes `a - (b + c)`.
fn regroup(sink: &mut Sink, slot: &Slot, outer: &str, [left, right]: [crate::lang::Node; 2]) {
    let parts = |node| {
        let (_, operator) =
            operator_of(sink.source, sink.grammar, node).filter(|_| has(sink.grammar.binary, node.kind()))?;
        let [a, b] = named_children(node)[..] else { return None };
        let is_alike = |a: &str, b: &str| precedence(a).cmp(&COMPARISON) == precedence(b).cmp(&COMPARISON);
        is_alike(&operator, outer).then(|| (sink.text(a), operator, sink.text(b)))
    };
    let (whole_left, whole_right) = (sink.text(left), sink.text(right));
    let regrouped = [
        parts(left).map(|(a, inner, b)| (format!("{a} {inner} ({b} {outer} {whole_right})"), inner)),
        parts(right).map(|(a, inner, b)| (format!("({whole_left} {outer} {a}) {inner} {b}"), inner)),
    ];
    let placed =
        |(text, inner): (String, String)| choice(bracketed(&text, precedence(&inner), slot.binding), 1.0);
    sink.replace(slot, Form::Operator, 0.012, regrouped.into_iter().flatten().map(placed));
}
