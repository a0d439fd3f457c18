//! Another variable, attribute, function or whole operand.

use std::collections::BTreeMap;

use crate::edits::collector::Collector;
use crate::edits::hints::names_an_error;
use crate::edits::precedence::bracketed;
use crate::edits::scope::likeness;
use crate::edits::{Editor, Form};
use crate::lang::Node;
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::weights::{nearness, place, rate, weight};

const MAX_NAMES: usize = 40;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let text = collector.text(slot.node);
    let is_variable = collector
        .scope
        .values
        .iter()
        .any(|value| value.text == text);
    if let Some((object, name)) = collector.grammar.member_parts(slot.node) {
        other_member(collector, slot, object, name);
    } else if slot.node.kind() == "identifier" && (slot.usage == Usage::Callee || !is_variable) {
        other_global(collector, slot);
    }
    if slot.usage != Usage::Other {
        other_value(collector, slot, is_variable);
    }
}

/// A name that the error speaks of, and that the file uses only here, is probably a typo.
fn typo_factor(collector: &Collector, name: &str) -> f32 {
    let Editor {
        hints, ingredients, ..
    } = collector.editor;
    if hints.names.contains(name) && ingredients.names.get(name) == Some(&1.0) {
        place::LIKELY_TYPO
    } else {
        1.0
    }
}

fn other_member(collector: &mut Collector, slot: &Slot, object: Node, name: Node) {
    let ingredients = &collector.editor.ingredients;
    let (present, is_called) = (collector.text(name), slot.usage == Usage::Callee);

    let mut pool: Vec<(&str, f32)> = ingredients
        .members_of(collector.text(object))
        .map(|other| (other, 1.0))
        .collect();
    pool.extend(
        ingredients
            .members_of("")
            .chain(ingredients.signatures.keys().copied())
            .map(|other| (other, weight::MEMBER_OF_OTHER_RECEIVER)),
    );
    pool.iter_mut()
        .filter(|(other, _)| ingredients.calls.contains_key(other) != is_called)
        .for_each(|entry| entry.1 *= weight::MEMBER_OF_OTHER_USAGE);
    let (form, rate) = if is_called {
        (Form::Function, rate::OTHER_METHOD)
    } else {
        (Form::Attribute, rate::OTHER_ATTRIBUTE)
    };
    let (rate, others) = (
        rate * typo_factor(collector, present),
        best(collector, present, pool),
    );
    collector.offer(slot, name.byte_range(), form, rate, others);
}

/// Another function, module or type.
fn other_global(collector: &mut Collector, slot: &Slot) {
    let (text, ingredients) = (collector.text(slot.node), &collector.editor.ingredients);
    let defined = ingredients
        .signatures
        .keys()
        .chain(&ingredients.imported)
        .map(|other| (*other, weight::DEFINED_NAME));
    let used = ingredients
        .calls
        .keys()
        .map(|other| (*other, weight::CALLED_NAME));
    let is_type = |name: &str| name.starts_with(char::is_uppercase);
    let types = ingredients
        .names
        .keys()
        .filter(|other| is_type(text) && is_type(other))
        .map(|other| (*other, weight::OTHER_TYPE));
    // A test that expects an error says which.
    let expected = collector
        .editor
        .hints
        .nearby_names
        .iter()
        .filter(|other| names_an_error(text) && names_an_error(other));
    let types = types.chain(expected.map(|other| (other.as_str(), weight::EXPECTED_ERROR)));
    let form = if slot.usage == Usage::Callee {
        Form::Function
    } else {
        Form::Name
    };
    let (rate, others) = (
        rate::OTHER_GLOBAL_NAME * typo_factor(collector, text),
        best(collector, text, defined.chain(used).chain(types).collect()),
    );
    collector.replace(slot, form, rate, others);
}

fn other_value(collector: &mut Collector, slot: &Slot, is_variable: bool) {
    let (text, is_name) = (collector.text(slot.node), slot.node.kind() == "identifier");
    let values = collector.scope.values.iter();
    if is_name || is_variable {
        let rate = match slot.usage {
            Usage::Callee if !is_variable => rate::VARIABLE_FOR_FUNCTION,
            Usage::Target => rate::OTHER_TARGET,
            _ if ["self", "cls", "this"].contains(&text) => rate::VARIABLE_FOR_SELF,
            _ => rate::OTHER_VARIABLE,
        };
        let others =
            values.map(|other| choice(other.text, other.weight * likeness(text, other.text)));
        collector.replace(
            slot,
            Form::Name,
            rate * typo_factor(collector, text),
            others,
        );
    } else if slot.is_value() {
        collector.replace(
            slot,
            Form::Operand,
            rate::VARIABLE_FOR_EXPRESSION,
            values.map(|other| choice(other.text, other.weight)),
        );
    }
    if slot.is_value() {
        let expressions = collector.scope.expressions.iter().map(|other| {
            choice(
                bracketed(other.text, other.tightness, slot.binding),
                other.weight * likeness(text, other.text),
            )
        });
        collector.replace(slot, Form::Operand, rate::OTHER_EXPRESSION, expressions);
    }
    if slot.usage == Usage::Value && !collector.grammar.constants.contains(&slot.node.kind()) {
        let usual = collector
            .grammar
            .literals
            .iter()
            .map(|other| choice(*other, 1.0));
        let nearby = collector
            .scope
            .literals
            .iter()
            .map(|other| choice(other.text, weight::LITERAL_OF_FUNCTION * other.weight));
        collector.replace(
            slot,
            Form::Operand,
            rate::LITERAL_FOR_VALUE,
            usual.chain(nearby),
        );
    }
}

/// The names of `pool` most like `present`, and its well-known relatives.
fn best<'a>(collector: &Collector, present: &str, pool: Vec<(&'a str, f32)>) -> Vec<Choice> {
    let mut weights: BTreeMap<&'a str, f32> = BTreeMap::new();
    for (other, weight) in pool.into_iter().chain(
        collector
            .grammar
            .relatives(present)
            .map(|other| (other, weight::RELATED_NAME)),
    ) {
        *weights.entry(other).or_default() += weight;
    }
    let weigh = |(other, weight): (&'a str, f32)| {
        (
            other,
            weight * likeness(present, other) * collector.editor.mention(other),
        )
    };
    let mut ranked: Vec<_> = weights.into_iter().map(weigh).collect();
    // Python's own "Did you mean" and the test's spelling need not be in this file.
    let mentioned = collector
        .editor
        .hints
        .names
        .iter()
        .map(|other| (other.as_str(), likeness(present, other)));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let all = ranked
        .into_iter()
        .take(MAX_NAMES)
        .chain(mentioned.filter(|(_, alike)| *alike > nearness::MIN_LIKENESS_OF_MENTIONED_NAME));
    let mut choices: Vec<Choice> = all.map(|(other, weight)| choice(other, weight)).collect();
    if typo_factor(collector, present) > 1.0 {
        choices.extend(transpositions(present).map(|other| choice(other, weight::TRANSPOSED)));
    }
    choices
}

/// The name with two neighbouring letters exchanged. The right one may stand nowhere in the project.
fn transpositions(name: &str) -> impl Iterator<Item = String> {
    let letters: Vec<char> = name.chars().collect();
    (1..letters.len()).filter_map(move |at| {
        let mut swapped = letters.clone();
        swapped.swap(at - 1, at);
        (swapped != letters).then(|| swapped.into_iter().collect())
    })
}

/// A wrong name is often wrong each time that the statement uses it, and two names get exchanged.
pub(super) fn offer_throughout<'a>(collector: &mut Collector<'_, 'a>, slots: &[Slot<'a>]) {
    let mut uses: Vec<&Slot> = slots
        .iter()
        .filter(|slot| slot.node.kind() == "identifier")
        .collect();
    uses.retain(|slot| collector.scope.locals.contains(collector.text(slot.node)));
    uses.sort_by_key(|slot| slot.node.start_byte());
    let (Some(first), Some(last)) = (uses.first(), uses.last()) else {
        return;
    };
    let span = first.node.start_byte()..last.node.end_byte();
    let renamed = |collector: &Collector, rename: &dyn Fn(&str) -> Option<&'a str>| {
        let (mut text, mut at) = (String::new(), span.start);
        for slot in &uses {
            let name = collector.text(slot.node);
            text += &collector.source.text[at..slot.node.start_byte()];
            text += rename(name).unwrap_or(name);
            at = slot.node.end_byte();
        }
        text
    };
    let mut names: Vec<&'a str> = uses.iter().map(|slot| collector.text(slot.node)).collect();
    names.sort_unstable();
    let groups: Vec<&[&'a str]> = names.chunk_by(|a, b| a == b).take(8).collect();
    for (index, group) in groups.iter().enumerate() {
        let name = group[0];
        if group.len() > 1 {
            let others: Vec<Choice> = (collector.scope.values.iter().take(12))
                .map(|other| {
                    choice(
                        renamed(collector, &|n| (n == name).then_some(other.text)),
                        other.weight * likeness(name, other.text),
                    )
                })
                .collect();
            collector.offer(
                first,
                span.clone(),
                Form::Name,
                rate::RENAME_THROUGHOUT,
                others,
            );
        }
        for other in groups[index + 1..].iter().map(|group| group[0]) {
            let exchanged = renamed(collector, &|n| {
                (n == name)
                    .then_some(other)
                    .or((n == other).then_some(name))
            });
            collector.offer(
                first,
                span.clone(),
                Form::Swap,
                rate::EXCHANGE_NAMES,
                [choice(exchanged, 1.0)],
            );
        }
    }
}
