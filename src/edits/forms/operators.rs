//! Another operator, operands swapped or dropped, and other grouping.

use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::precedence::{ATOM, COMPARISON, bracketed, precedence};
use crate::edits::slot::{operator_of, operators_of};
use crate::lang::spec::edits::{Choice, Slot, choice};
use crate::lang::{Node, named_children};
use crate::weights::{rate, weight};

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node) = (collector.grammar, slot.node);
    let operators = operators_of(collector.source, grammar, node);
    let operands = named_children(node);
    for (token, operator) in &operators {
        if grammar.unary.contains(&node.kind()) && !["++", "--"].contains(&operator.as_str()) {
            let bare = operands
                .first()
                .map(|operand| choice(collector.operand(*operand, slot.binding), 1.0));
            collector.replace(slot, Form::Negate, rate::DROP_UNARY_OPERATOR, bare);
            continue;
        }
        let others = other_operators(collector, operator, &operands);
        let rate = if operator == "=" {
            rate::OTHER_ASSIGNMENT_OPERATOR
        } else {
            rate::OTHER_OPERATOR
        };
        collector.offer(slot, token.byte_range(), Form::Operator, rate, others);
    }
    if let ([(_, operator)], [left, right], true) = (
        &operators[..],
        &operands[..],
        grammar.binary.contains(&node.kind()),
    ) {
        let level = precedence(operator);
        if level != COMPARISON || operator.ends_with("in") {
            let swapped = format!(
                "{} {operator} {}",
                collector.operand(*right, level),
                collector.operand(*left, level + 1)
            );
            collector.replace(
                slot,
                Form::Swap,
                rate::SWAP_OPERANDS,
                [choice(swapped, 1.0)],
            );
        }
        if level != COMPARISON {
            drop_operand(collector, slot, level, [*left, *right]);
        }
        regroup(collector, slot, operator, [*left, *right]);
    }
    if node.kind() == "parenthesized_expression" && slot.binding > 1 {
        collector.replace(
            slot,
            Form::Operator,
            rate::DROP_PARENTHESES,
            operands
                .first()
                .map(|inner| choice(collector.text(*inner), 1.0)),
        );
    }
}

fn drop_operand(collector: &mut Collector, slot: &Slot, level: u8, sides: [Node; 2]) {
    // Taking away a `+ 1` moves a value by one, as adding it would.
    let (form, rate) = if level == precedence("+") && collector.text(sides[1]) == "1" {
        (Form::OffByOne, rate::DROP_PLUS_ONE)
    } else {
        (Form::Remove, rate::DROP_OPERAND)
    };
    // Parentheses that only held the two together go too.
    let is_grouped = slot.parent.kind() == "parenthesized_expression"
        && !collector.text(slot.parent).contains('\n')
        && (slot.parent.parent()).is_some_and(|it| collector.grammar.is_value(it.kind()));
    let (whole, binding) = if is_grouped {
        (slot.parent, ATOM)
    } else {
        (slot.node, slot.binding)
    };
    let alone = sides.map(|side| choice(collector.operand(side, binding), 1.0));
    collector.offer(slot, whole.byte_range(), form, rate, alone);
}

fn other_operators(collector: &Collector, operator: &str, operands: &[Node]) -> Vec<Choice> {
    // Texts are compared for equality, and seldom put in order.
    let equates_text = !operator.contains(['<', '>'])
        && operands
            .iter()
            .any(|it| collector.grammar.strings.contains(&it.kind()));
    let mut others = Vec::new();
    for family in collector.grammar.operators {
        let Some(own) = family.iter().position(|member| *member == operator) else {
            continue;
        };
        for (index, other) in family.iter().enumerate().filter(|(index, _)| *index != own) {
            let likeness = likeness(operator, other).unwrap_or(1.0 / index.abs_diff(own) as f32);
            let weight = if equates_text && other.contains(['<', '>']) {
                weight::ORDERING_OF_TEXTS
            } else {
                1.0
            };
            others.push(choice(*other, weight * likeness));
        }
    }
    others
}

/// For the pairs that get mixed up more often, or less, than their places in a list say.
fn likeness(present: &str, other: &str) -> Option<f32> {
    let is_order = ["<", "<=", ">", ">="].contains(&present);
    if is_order && present.trim_end_matches('=') == other.trim_end_matches('=') {
        Some(weight::OTHER_STRICTNESS)
    } else if present.replace('<', ">") == other.replace('<', ">") {
        Some(weight::MIRRORED_OPERATOR)
    } else {
        (present.ends_with("in") != other.ends_with("in"))
            .then_some(weight::MEMBERSHIP_FOR_EQUALITY)
    }
}

/// `a + b * c` becomes `(a + b) * c`, and `a - b + c` becomes `a - (b + c)`.
fn regroup(collector: &mut Collector, slot: &Slot, outer: &str, [left, right]: [Node; 2]) {
    let parts = |node| {
        let (_, operator) = operator_of(collector.source, collector.grammar, node)
            .filter(|_| collector.grammar.binary.contains(&node.kind()))?;
        let [a, b] = named_children(node)[..] else {
            return None;
        };
        let is_alike =
            |a: &str, b: &str| precedence(a).cmp(&COMPARISON) == precedence(b).cmp(&COMPARISON);
        is_alike(&operator, outer).then(|| (collector.text(a), operator, collector.text(b)))
    };
    let (whole_left, whole_right) = (collector.text(left), collector.text(right));
    let regrouped = [
        parts(left)
            .map(|(a, inner, b)| (format!("{a} {inner} ({b} {outer} {whole_right})"), inner)),
        parts(right)
            .map(|(a, inner, b)| (format!("({whole_left} {outer} {a}) {inner} {b}"), inner)),
    ];
    let placed = |(text, inner): (String, String)| {
        choice(bracketed(&text, precedence(&inner), slot.binding), 1.0)
    };
    collector.replace(
        slot,
        Form::Operator,
        rate::REGROUP,
        regrouped.into_iter().flatten().map(placed),
    );
}
