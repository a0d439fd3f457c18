//! Arguments and elements added, dropped or swapped, and calls taken away.

use super::arguments::missing_arguments;
use super::elements::more_elements;
use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::ingredients::arguments;
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::lang::{Node, named_children};
use crate::weights::rate;

const MAX_SWAPPED: usize = 5;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node) = (collector.grammar, slot.node);
    if let (Some(name), Some((list, given))) = (grammar.callee_name(node), arguments(node)) {
        let missing = missing_arguments(collector, collector.text(name), &given);
        append(
            collector,
            slot,
            list,
            &given,
            Form::AddArgument,
            rate::APPEND_ARGUMENT,
            missing,
        );
        if !given.is_empty() {
            let first = given[0].start_byte();
            let values = collector
                .scope
                .values
                .iter()
                .take(12)
                .map(|value| choice(format!("{}, ", value.text), value.weight));
            collector.offer(
                slot,
                first..first,
                Form::AddArgument,
                rate::PREPEND_ARGUMENT,
                values,
            );
        }
        rearrange(collector, slot, &given, rate::REARRANGE_ARGUMENTS);
        let receiver = node
            .child_by_field_name("function")
            .and_then(|callee| grammar.member_parts(callee));
        let inner = given
            .iter()
            .take(2)
            .chain(receiver.as_ref().map(|(object, _)| object));
        let bare: Vec<Choice> = inner
            .map(|inner| choice(collector.operand(*inner, slot.binding), 1.0))
            .collect();
        collector.replace(slot, Form::Remove, rate::UNWRAP_CALL, bare);
    } else if grammar.collections.contains(&node.kind()) && slot.usage != Usage::Target {
        let elements = named_children(node);
        if !grammar.special.maps.contains(&node.kind()) {
            let more = more_elements(collector, &elements);
            append(
                collector,
                slot,
                node,
                &elements,
                Form::AddElement,
                rate::APPEND_ELEMENT,
                more,
            );
        }
        rearrange(collector, slot, &elements, rate::REARRANGE_ELEMENTS);
    } else if slot.is_value()
        && (node.kind() == grammar.index || node.kind() == grammar.member.kind)
    {
        let object = node
            .named_child(0)
            .map(|object| choice(collector.text(object), 1.0));
        collector.replace(slot, Form::Remove, rate::DROP_MEMBER_OR_INDEX, object);
    }
}

fn append(
    collector: &mut Collector,
    slot: &Slot,
    list: Node,
    present: &[Node],
    form: Form,
    rate: f32,
    more: Vec<Choice>,
) {
    let at = present
        .last()
        .map_or(list.end_byte().saturating_sub(1), Node::end_byte);
    let separator = if present.is_empty() { "" } else { ", " };
    let end = if present.is_empty() && collector.grammar.special.tuples.contains(&list.kind()) {
        ","
    } else {
        ""
    };
    collector.offer(
        slot,
        at..at,
        form,
        rate,
        more.into_iter()
            .map(|one| one.map(|text| format!("{separator}{text}{end}"))),
    );
}

/// Drops one item, or swaps two.
fn rearrange(collector: &mut Collector, slot: &Slot, items: &[Node], rate: f32) {
    let share = rate / items.len().max(1) as f32;
    for (index, item) in items.iter().enumerate() {
        let range = match (index.checked_sub(1), items.get(index + 1)) {
            (Some(previous), _) => items[previous].end_byte()..item.end_byte(),
            (None, Some(next)) => item.start_byte()..next.start_byte(),
            (None, None) => item.byte_range(),
        };
        collector.offer(slot, range, Form::Remove, share, [choice("", 1.0)]);
        let reach = if items.len() > MAX_SWAPPED {
            1
        } else {
            MAX_SWAPPED
        };
        for other in items
            .iter()
            .skip(index + 1)
            .take(reach)
            .filter(|other| !collector.grammar.is_keyword_argument(**other))
        {
            let between = &collector.source.text[item.end_byte()..other.start_byte()];
            let swapped = [collector.text(*other), between, collector.text(*item)].concat();
            collector.offer(
                slot,
                item.start_byte()..other.end_byte(),
                Form::Swap,
                share,
                [choice(swapped, 1.0)],
            );
        }
    }
}
