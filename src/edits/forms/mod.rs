//! The catalogue of edit forms. Their rates are in [`crate::weights`].

mod absence;
mod additions;
mod arguments;
mod calls;
mod conditions;
mod elements;
mod literals;
mod names;
mod operators;
mod own;
mod statements;
mod strings;
mod unused;

use crate::edits::collector::Collector;
use crate::lang::spec::edits::{Choice, Slot, Templates, choice};

/// How many of the nearest values may fill a template's second place.
const SECOND_VALUES: usize = 8;

pub(super) fn all<'a>(collector: &mut Collector<'_, 'a>, slots: &[Slot<'a>]) {
    for slot in slots {
        operators::offer(collector, slot);
        literals::offer(collector, slot);
        strings::offer(collector, slot);
        names::offer(collector, slot);
        calls::offer(collector, slot);
        additions::offer(collector, slot);
        conditions::offer(collector, slot, slots);
        unused::offer(collector, slot);
        if let Some(own_forms) = collector.grammar.own_forms {
            own_forms(collector, slot);
        }
    }
    names::offer_throughout(collector, slots);
    if let Some(statement) = slots.iter().find(|slot| slot.node == collector.site.node) {
        statements::offer(collector, statement, slots);
    }
}

/// Each template around `subject`. One that needs a module which the file does not import is left out.
fn fill(collector: &Collector, templates: Templates, subject: &str) -> Vec<Choice> {
    let others: Vec<_> = collector
        .scope
        .values
        .iter()
        .filter(|other| other.text != subject)
        .take(SECOND_VALUES)
        .collect();
    let total: f32 = others.iter().map(|other| other.weight).sum();
    let mut choices = Vec::new();
    for (template, weight) in templates {
        let module = template
            .split_once('.')
            .map(|(head, _)| head)
            .filter(|head| head.chars().all(char::is_lowercase));
        if module.is_some_and(|module| !collector.editor.ingredients.names.contains_key(module)) {
            continue;
        }
        let filled = |other: &str| {
            template
                .split('$')
                .map(|part| part.replace('@', other))
                .collect::<Vec<_>>()
                .join(subject)
        };
        if template.contains('@') {
            choices.extend(
                others
                    .iter()
                    .map(|other| choice(filled(other.text), weight * other.weight / total)),
            );
        } else {
            choices.push(choice(filled(""), *weight));
        }
    }
    choices
}
