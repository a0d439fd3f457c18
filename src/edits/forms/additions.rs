//! Something added around a value: a call, a method, a sign or another operand.

use super::fill;
use crate::edits::Form;
use crate::edits::grammar::{COMPARISON, has, precedence};
use crate::edits::pantry::{arguments, callee_name, member_parts};
use crate::edits::sink::{Choice, Sink, bracketed, choice};
use crate::edits::slot::{Slot, Usage, tightness};
use crate::lang::Node;

const MAX_BORROWED: usize = 24;

pub(super) fn offer<'a>(sink: &mut Sink<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node, text) = (sink.grammar, slot.node, sink.text(slot.node));
    let is_truth = (precedence("not")..=COMPARISON).contains(&tightness(sink.source, grammar, node));
    let is_module = sink.editor.pantry.imported.contains(&text) && slot.usage == Usage::Receiver;
    let is_wrappable =
        slot.is_value() && !grammar.is_literal(node.kind()) && node.kind() != "parenthesized_expression";
    if !is_wrappable || is_truth || is_module || ["self", "cls", "this"].contains(&text) || text.len() > 400 {
        return;
    }
    let is_discarded = slot.parent.kind() == "expression_statement" && !sink.text(slot.parent).ends_with(';');
    let scale = if is_discarded { 0.05 } else { 1.0 };

    let whole = if node.kind() == "expression_list" { sink.atom(node) } else { text.into() };
    let mut wrappers = fill(sink, grammar.wrappers, &whole);
    let mut methods = fill(sink, grammar.methods, &sink.atom(node));
    borrow_from_the_file(sink, node, &mut wrappers, &mut methods);
    sink.replace(slot, Form::Wrap, 0.035 * scale, wrappers);
    sink.replace(slot, Form::AddMethod, 0.03 * scale, methods);

    if has(grammar.collections, node.kind()) || is_discarded {
        return;
    }
    let with = |sink: &Sink, operator: &str, other: &str, weight: f32| {
        let level = precedence(operator);
        choice(
            bracketed(&format!("{} {operator} {other}", sink.operand(node, level)), level, slot.binding),
            weight,
        )
    };
    if slot.usage != Usage::Receiver {
        let is_index = ["slice", grammar.index].contains(&slot.parent.kind()) || text.starts_with("len(");
        let by_one = ["+", "-"].map(|operator| with(sink, operator, "1", 1.0));
        sink.replace(slot, Form::OffByOne, if is_index { 0.04 } else { 0.014 }, by_one);
        let negated = bracketed(&format!("-{}", sink.atom(node)), precedence("!"), slot.binding).into_owned();
        sink.replace(slot, Form::Negate, 0.002, [choice(negated, 1.0)]);
    }
    let mut operands: Vec<Choice> = Vec::new();
    let others = sink.scope.values.iter().take(10).chain(sink.scope.literals.iter().take(4));
    for other in
        others.chain(sink.scope.expressions.iter().filter(|other| other.tightness > precedence("*")).take(4))
    {
        let operators = [("+", 1.0), ("-", 0.8), ("*", 0.5), ("%", 0.2), ("/", 0.2), (grammar.logic[2], 0.5)];
        operands.extend(
            operators.map(|(operator, weight)| with(sink, operator, other.text, weight * other.weight)),
        );
        let leading = format!("{} + {}", other.text, sink.operand(node, precedence("*")));
        operands.push(choice(bracketed(&leading, precedence("+"), slot.binding), 0.4 * other.weight));
    }
    operands.extend(grammar.literals[2..].iter().map(|fallback| with(sink, grammar.logic[2], fallback, 1.0)));
    operands.extend(
        [("*", "2"), ("/", "2"), ("+", "2"), ("-", "2")]
            .map(|(operator, two)| with(sink, operator, two, 0.7)),
    );
    sink.replace(slot, Form::AddOperand, 0.012, operands);
}

/// Calls and members that the file already applies to something, above all to this very value.
fn borrow_from_the_file<'a>(
    sink: &Sink<'_, 'a>,
    node: Node<'a>,
    wrappers: &mut Vec<Choice>,
    methods: &mut Vec<Choice>,
) {
    let (grammar, pantry, text) = (sink.grammar, &sink.editor.pantry, sink.text(node));
    let (mut around, mut after) = (Vec::new(), Vec::new());
    for call in pantry.calls.values().flat_map(|calls| calls.iter().take(6)) {
        let (Some(callee), Some((list, given))) = (call.child_by_field_name("function"), arguments(*call))
        else {
            continue;
        };
        let distance = call.start_position().row.abs_diff(node.start_position().row) as f32;
        let name = callee_name(grammar, *call).map_or("", |name| sink.text(name));
        let weight = (0.1 + 1.0 / (1.0 + distance / 10.0)) * sink.editor.mention(name);
        let for_same = |other: Node| if sink.text(other) == text { 5.0 * weight } else { weight };
        if let [only] = given[..]
            && callee.byte_range().len() < 30
        {
            around.push((sink.text(callee), for_same(only)));
        }
        if let Some((object, name)) = member_parts(grammar, callee)
            && given.iter().all(|one| grammar.is_literal(one.kind()))
        {
            after.push((&sink.source.text[name.start_byte()..list.end_byte()], for_same(object)));
        }
    }
    around.extend(
        pantry
            .signatures
            .iter()
            .filter(|(_, all)| all.len() == 1)
            .map(|(name, _)| (*name, 0.2 * sink.editor.mention(name))),
    );
    for (receiver, weight) in [(text, 1.5), ("", 0.1)] {
        let members = pantry.members.get(receiver).into_iter().flat_map(|tally| tally.keys());
        after.extend(
            members
                .filter(|name| !pantry.calls.contains_key(*name))
                .map(|name| (*name, weight * sink.editor.mention(name))),
        );
    }
    for list in [&mut around, &mut after] {
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        list.truncate(MAX_BORROWED);
    }
    wrappers.extend(around.into_iter().map(|(callee, weight)| choice(format!("{callee}({text})"), weight)));
    methods.extend(
        after.into_iter().map(|(member, weight)| choice(format!("{}.{member}", sink.atom(node)), weight)),
    );
}
