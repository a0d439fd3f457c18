//! Arguments and elements added, dropped or swapped, and calls taken away.

use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::ingredients::arguments;
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::lang::{Node, named_children};
use crate::weights::{rate, weight};

const MAX_SIBLING_CALLS: usize = 12;
const MAX_SWAPPED: usize = 5;
const MAX_COMPARED: usize = 30;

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

fn missing_arguments(collector: &Collector, callee: &str, given: &[Node]) -> Vec<Choice> {
    let (ingredients, scope) = (&collector.editor.ingredients, collector.scope);
    let is_given = |text: &str| {
        given
            .iter()
            .any(|argument| collector.text(*argument) == text)
    };
    let mut choices = Vec::new();
    if given.last().is_none_or(|last| {
        !collector.grammar.is_keyword_argument(*last)
            && !collector
                .grammar
                .special
                .keyword_splats
                .contains(&last.kind())
    }) {
        let unused = scope.values.iter().filter(|value| !is_given(value.text));
        choices.extend(
            unused.map(|value| choice(value.text, weight::VARIABLE_ARGUMENT * value.weight)),
        );
        choices.extend(
            collector
                .grammar
                .literals
                .iter()
                .map(|literal| choice(*literal, weight::COMMON_LITERAL_ARGUMENT)),
        );
        choices.extend(scope.literals.iter().map(|literal| {
            choice(
                literal.text,
                weight::NEARBY_LITERAL_ARGUMENT * literal.weight,
            )
        }));
    }
    let usual = collector
        .grammar
        .arguments
        .iter()
        .filter(|(callees, _)| callees.contains(&callee));
    choices.extend(
        usual
            .flat_map(|(_, arguments)| arguments.iter())
            .map(|argument| choice(*argument, weight::WELL_KNOWN_ARGUMENT)),
    );
    // What other calls of the same function pass.
    for call in ingredients
        .calls
        .get(callee)
        .into_iter()
        .flatten()
        .take(MAX_SIBLING_CALLS)
    {
        for (index, argument) in arguments(*call)
            .map(|(_, all)| all)
            .unwrap_or_default()
            .into_iter()
            .enumerate()
        {
            let fits = index == given.len()
                || collector.grammar.is_keyword_argument(argument)
                || collector.grammar.special.splats.contains(&argument.kind());
            if fits
                && !is_given(collector.text(argument))
                && scope.can_use(collector.editor, argument)
            {
                choices.push(choice(
                    collector.text(argument),
                    weight::ARGUMENT_OF_OTHER_CALL,
                ));
            }
        }
    }
    if collector.grammar.has_keyword_arguments {
        choices.extend(keyword_arguments(collector, callee, given));
    }
    choices
}

/// A setting that the caller has and does not hand on is the usual missing argument.
fn keyword_arguments(collector: &Collector, callee: &str, given: &[Node]) -> Vec<Choice> {
    let positional = given
        .iter()
        .filter(|argument| !collector.grammar.is_keyword_argument(**argument))
        .count();
    let is_taken = |name: &str| {
        given
            .iter()
            .any(|argument| collector.source.field(*argument, "name") == Some(name))
    };
    let declared = collector.editor.ingredients.signatures.get(callee);
    let open: Vec<&str> = declared
        .into_iter()
        .flatten()
        .skip(positional)
        .copied()
        .filter(|name| !is_taken(name))
        .collect();
    let mut choices = Vec::new();
    for value in &collector.scope.values {
        let name = value
            .text
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .trim_start_matches('_');
        let is_passed = is_taken(name)
            || given
                .iter()
                .any(|argument| collector.text(*argument) == value.text);
        if !is_passed {
            let weight = if open.contains(&name) {
                weight::VARIABLE_NAMED_AS_PARAMETER
            } else {
                weight::VARIABLE_AS_KEYWORD * value.weight
            };
            choices.push(choice(format!("{name}={}", value.text), weight));
        }
        if ["args", "kwargs", "kw"].contains(&name) {
            choices.push(choice(
                format!("{}{name}", if name == "args" { "*" } else { "**" }),
                weight::SPREAD_ARGUMENTS,
            ));
        }
    }
    for name in open.iter().take(10) {
        let values = collector
            .scope
            .values
            .iter()
            .take(6)
            .map(|value| (value.text, weight::VARIABLE_FOR_PARAMETER));
        let (default, truths) = (
            collector.editor.ingredients.defaults.get(&(callee, *name)),
            &collector.grammar.literals[..2],
        );
        // A switch has one other position, and passing the default changes nothing.
        let is_switch = default.is_some_and(|default| truths.contains(default));
        let literals = (collector.grammar.literals[..5]
            .iter()
            .filter(|literal| Some(*literal) != default))
        .map(|literal| {
            (
                *literal,
                if is_switch && truths.contains(literal) {
                    weight::FLIPPED_FLAG
                } else {
                    weight::LITERAL_FOR_PARAMETER
                },
            )
        });
        choices.extend(
            literals
                .chain(values)
                .map(|(value, weight)| choice(format!("{name}={value}"), weight)),
        );
    }
    choices
}

/// More of the same kind as `present`.
pub(super) fn more_elements(collector: &Collector, present: &[Node]) -> Vec<Choice> {
    let (grammar, ingredients, hints) = (
        collector.grammar,
        &collector.editor.ingredients,
        collector.editor.hints,
    );
    let texts: Vec<&str> = present
        .iter()
        .map(|element| collector.text(*element))
        .collect();
    let mut pool: Vec<(&str, f32)> = collector
        .scope
        .values
        .iter()
        .map(|value| (value.text, weight::VARIABLE_ELEMENT * value.weight))
        .collect();
    pool.extend(
        grammar
            .literals
            .iter()
            .map(|literal| (*literal, weight::COMMON_LITERAL_ELEMENT)),
    );
    let (mut made, mut from_tests) = (Vec::new(), Vec::new());
    if let Some(string) = present
        .iter()
        .find(|element| grammar.strings.contains(&element.kind()))
    {
        pool.extend(
            ingredients
                .strings
                .keys()
                .take(60)
                .map(|other| (*other, weight::STRING_ELEMENT)),
        );
        pool.extend(
            collector
                .scope
                .literals
                .iter()
                .map(|other| (other.text, other.weight)),
        );
        let quote = &collector.text(*string)[collector.text(*string).len() - 1..];
        // A list of words may lack one that the failure shows, in whatever case.
        if texts
            .iter()
            .all(|text| text.matches(|c: char| !c.is_alphabetic()).count() == 2)
        {
            let is_upper = texts.iter().all(|text| !text.contains(char::is_lowercase));
            let cased = hints.names.iter().take(60).map(|word| {
                if is_upper {
                    word.to_uppercase()
                } else {
                    word.clone()
                }
            });
            from_tests.extend(cased.map(|word| format!("{quote}{word}{quote}")));
        }
        from_tests.extend(
            hints
                .strings
                .iter()
                .map(|other| format!("{quote}{other}{quote}")),
        );
    } else if present
        .iter()
        .any(|element| grammar.numbers.contains(&element.kind()))
    {
        pool.extend(
            ingredients
                .numbers
                .keys()
                .take(30)
                .map(|other| (*other, weight::NUMBER_ELEMENT)),
        );
        from_tests.extend(hints.numbers.iter().cloned());
    } else if present
        .iter()
        .all(|element| element.kind() == "identifier" || element.kind() == grammar.member.kind)
    {
        pool.extend(
            texts
                .iter()
                .flat_map(|text| grammar.relatives(text))
                .map(|other| (other, weight::RELATED_ELEMENT)),
        );
        if let Some((owner, _)) = present.last().and_then(|last| grammar.member_parts(*last)) {
            let siblings = ingredients.members_of(collector.text(owner)).take(60);
            made.extend(siblings.map(|name| {
                (
                    format!("{}.{name}", collector.text(owner)),
                    collector.editor.mention(name),
                )
            }));
        }
        pool.extend(
            hints
                .errors
                .iter()
                .map(|error| (error.as_str(), weight::RAISED_ERROR_ELEMENT)),
        );
        // One handler may lack several errors, each raised in another test.
        let uncaught: Vec<&str> = (hints.errors.iter().map(String::as_str))
            .filter(|error| !texts.contains(error))
            .collect();
        if uncaught.len() > 1 {
            made.push((uncaught.join(", "), weight::RAISED_ERROR_ELEMENT));
        }
        let types = ingredients
            .names
            .keys()
            .filter(|name| name.starts_with(char::is_uppercase))
            .copied();
        let builtin = grammar.built_in_types.iter().copied();
        pool.extend(
            types
                .take(40)
                .chain(builtin)
                .map(|name| (name, weight::TYPE_ELEMENT * collector.editor.mention(name))),
        );
    }
    pool.extend(companions(collector, &texts));
    pool.extend(made.iter().map(|(text, weight)| (text.as_str(), *weight)));
    let own = pool
        .into_iter()
        .filter(|(text, _)| !texts.contains(text))
        .map(|(text, weight)| choice(text, weight));
    own.chain(
        from_tests
            .into_iter()
            .map(|text| choice(text, 1.0).seen_only_in_tests()),
    )
    .collect()
}

/// What the file's other lists hold beside these elements. Lists that should agree drift apart.
fn companions<'a>(collector: &Collector<'_, 'a>, present: &[&str]) -> Vec<(&'a str, f32)> {
    let mut found = Vec::new();
    for list in collector
        .editor
        .ingredients
        .collections
        .iter()
        .filter(|it| it.named_child_count() <= MAX_COMPARED)
    {
        let (shared, others): (Vec<Node>, Vec<Node>) = named_children(*list)
            .into_iter()
            .partition(|element| present.contains(&collector.text(*element)));
        let overlap = shared.len() as f32 / (present.len() + others.len()) as f32;
        if shared.len() >= 2 {
            let usable = others
                .into_iter()
                .filter(|other| collector.scope.can_use(collector.editor, *other));
            found.extend(usable.map(|other| {
                (
                    collector.text(other),
                    weight::ELEMENT_OF_SIMILAR_LIST * overlap,
                )
            }));
        }
    }
    found
}
