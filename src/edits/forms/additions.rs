//! Something added around a value: a call, a method, a sign or another operand.

use super::fill;
use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::ingredients::arguments;
use crate::edits::precedence::{COMPARISON, bracketed, precedence};
use crate::edits::slot::tightness;
use crate::lang::Node;
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::weights::{nearness, place, rate, weight};

const MAX_BORROWED: usize = 24;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node, text) = (collector.grammar, slot.node, collector.text(slot.node));
    let is_truth =
        (precedence("not")..=COMPARISON).contains(&tightness(collector.source, grammar, node));
    let is_module =
        collector.editor.ingredients.imported.contains(&text) && slot.usage == Usage::Receiver;
    let is_wrappable = slot.is_value()
        && !grammar.is_literal(node.kind())
        && node.kind() != "parenthesized_expression";
    if !is_wrappable
        || is_truth
        || is_module
        || ["self", "cls", "this"].contains(&text)
        || text.len() > 400
    {
        return;
    }
    let is_discarded =
        slot.parent.kind() == "expression_statement" && !collector.text(slot.parent).ends_with(';');
    let scale = if is_discarded {
        place::DISCARDED_VALUE
    } else {
        1.0
    };

    let whole = if grammar.special.bare_lists.contains(&node.kind()) {
        collector.atom(node)
    } else {
        text.into()
    };
    let mut wrappers = fill(collector, grammar.wrappers, &whole);
    let mut methods = fill(collector, grammar.methods, &collector.atom(node));
    borrow_from_the_file(collector, node, &mut wrappers, &mut methods);
    collector.replace(slot, Form::Wrap, rate::WRAP_IN_CALL * scale, wrappers);
    collector.replace(slot, Form::AddMethod, rate::ADD_METHOD * scale, methods);

    if grammar.collections.contains(&node.kind()) || is_discarded {
        return;
    }
    let with = |collector: &Collector, operator: &str, other: &str, weight: f32| {
        let level = precedence(operator);
        choice(
            bracketed(
                &format!("{} {operator} {other}", collector.operand(node, level)),
                level,
                slot.binding,
            ),
            weight,
        )
    };
    if slot.usage != Usage::Receiver {
        let around = slot.parent.kind();
        let is_index = around == grammar.index
            || grammar.special.slices.contains(&around)
            || text.starts_with("len(")
            || (slot.parent.parent())
                .is_some_and(|call| collector.text(call).starts_with("range("));
        let by_one = ["+", "-"].map(|operator| with(collector, operator, "1", 1.0));
        collector.replace(
            slot,
            Form::OffByOne,
            if is_index {
                rate::INDEX_OFF_BY_ONE
            } else {
                rate::VALUE_OFF_BY_ONE
            },
            by_one,
        );
        let negated = bracketed(
            &format!("-{}", collector.atom(node)),
            precedence("!"),
            slot.binding,
        )
        .into_owned();
        collector.replace(
            slot,
            Form::Negate,
            rate::NEGATE_NUMBER,
            [choice(negated, 1.0)],
        );
    }
    let mut operands: Vec<Choice> = Vec::new();
    let others = collector
        .scope
        .values
        .iter()
        .take(10)
        .chain(collector.scope.literals.iter().take(4));
    for other in others.chain(
        collector
            .scope
            .expressions
            .iter()
            .filter(|other| other.tightness > precedence("*"))
            .take(4),
    ) {
        let operators = [
            ("+", 1.0),
            ("-", weight::MINUS),
            ("*", weight::TIMES),
            ("%", weight::MODULO),
            ("/", weight::DIVIDED_BY),
            (grammar.logic[2], weight::OR_FALLBACK),
        ];
        operands.extend(operators.map(|(operator, weight)| {
            with(collector, operator, other.text, weight * other.weight)
        }));
        let leading = format!(
            "{} + {}",
            other.text,
            collector.operand(node, precedence("*"))
        );
        operands.push(choice(
            bracketed(&leading, precedence("+"), slot.binding),
            weight::LEADING_OPERAND * other.weight,
        ));
    }
    operands.extend(
        grammar.literals[2..]
            .iter()
            .map(|fallback| with(collector, grammar.logic[2], fallback, 1.0)),
    );
    operands.extend(
        [("*", "2"), ("/", "2"), ("+", "2"), ("-", "2")]
            .map(|(operator, two)| with(collector, operator, two, weight::OPERAND_TWO)),
    );
    collector.replace(slot, Form::AddOperand, rate::ADD_OPERAND, operands);
}

/// Calls and members that the file already applies to something, above all to this very value.
fn borrow_from_the_file<'a>(
    collector: &Collector<'_, 'a>,
    node: Node<'a>,
    wrappers: &mut Vec<Choice>,
    methods: &mut Vec<Choice>,
) {
    let (grammar, ingredients, text) = (
        collector.grammar,
        &collector.editor.ingredients,
        collector.text(node),
    );
    let (mut around, mut after) = (Vec::new(), Vec::new());
    for call in ingredients
        .calls
        .values()
        .flat_map(|calls| calls.iter().take(6))
    {
        let (Some(callee), Some((list, given))) =
            (call.child_by_field_name("function"), arguments(*call))
        else {
            continue;
        };
        let distance = call
            .start_position()
            .row
            .abs_diff(node.start_position().row) as f32;
        let name = grammar
            .callee_name(*call)
            .map_or("", |name| collector.text(name));
        let weight = (nearness::DISTANT_CALL
            + 1.0 / (1.0 + distance / nearness::CALL_HALVING_LINES))
            * collector.editor.mention(name);
        let for_same = |other: Node| {
            if collector.text(other) == text {
                weight::CALL_ON_SAME_VALUE * weight
            } else {
                weight
            }
        };
        if let [only] = given[..]
            && callee.byte_range().len() < 30
        {
            around.push((collector.text(callee), for_same(only)));
        }
        if let Some((object, name)) = grammar.member_parts(callee)
            && given.iter().all(|one| grammar.is_literal(one.kind()))
        {
            after.push((
                &collector.source.text[name.start_byte()..list.end_byte()],
                for_same(object),
            ));
        }
    }
    let of_one_parameter = ingredients
        .signatures
        .iter()
        .filter(|(_, parameters)| parameters.len() == 1);
    around.extend(of_one_parameter.map(|(name, _)| {
        let weight = weight::FUNCTION_OF_ONE_PARAMETER * collector.editor.mention(name);
        if ingredients.is_unused_and_private(name) {
            (*name, weight * weight::UNUSED_PRIVATE_FUNCTION)
        } else {
            (*name, weight)
        }
    }));
    for (receiver, weight) in [
        (text, weight::ATTRIBUTE_OF_SAME_VALUE),
        ("", weight::ATTRIBUTE_OF_ANY_VALUE),
    ] {
        let attributes = ingredients
            .members_of(receiver)
            .filter(|name| !ingredients.calls.contains_key(name));
        after.extend(attributes.map(|name| (name, weight * collector.editor.mention(name))));
    }
    for list in [&mut around, &mut after] {
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        list.truncate(MAX_BORROWED);
    }
    wrappers.extend(
        around
            .into_iter()
            .map(|(callee, weight)| choice(format!("{callee}({text})"), weight)),
    );
    methods.extend(
        after
            .into_iter()
            .map(|(member, weight)| choice(format!("{}.{member}", collector.atom(node)), weight)),
    );
}
