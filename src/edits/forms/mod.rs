//! The catalogue of edit forms. Rates follow how often each form occurs among real one-statement fixes
//! (the TSSB-3M study), divided by how many places a typical statement has for it.

mod absence;
mod additions;
mod calls;
mod conditions;
mod literals;
mod names;
mod operators;
mod python;
mod statements;
mod strings;

use super::grammar::Templates;
use super::sink::{Choice, Sink, choice};
use super::slot::Slot;
use crate::lang::Language;

/// How many of the nearest values may fill a template's second place.
const SECOND_VALUES: usize = 8;

pub(super) fn all<'a>(sink: &mut Sink<'_, 'a>, slots: &[Slot<'a>]) {
    for slot in slots {
        operators::offer(sink, slot);
        literals::offer(sink, slot);
        strings::offer(sink, slot);
        names::offer(sink, slot);
        calls::offer(sink, slot);
        additions::offer(sink, slot);
        conditions::offer(sink, slot, slots);
        if sink.source.language == Language::Python {
            python::offer(sink, slot);
        }
    }
    names::offer_throughout(sink, slots);
    if let Some(statement) = slots.iter().find(|slot| slot.node == sink.site.node) {
        statements::offer(sink, statement, slots);
    }
}

/// Each template around `subject`. One that needs a module which the file does not import is left out.
fn fill(sink: &Sink, templates: Templates, subject: &str) -> Vec<Choice> {
    let others: Vec<_> =
        sink.scope.values.iter().filter(|other| other.text != subject).take(SECOND_VALUES).collect();
    let total: f32 = others.iter().map(|other| other.weight).sum();
    let mut choices = Vec::new();
    for (template, weight) in templates {
        let module = template
            .split_once('.')
            .map(|(head, _)| head)
            .filter(|head| head.chars().all(char::is_lowercase));
        if module.is_some_and(|module| !sink.editor.pantry.names.contains_key(module)) {
            continue;
        }
        let filled = |other: &str| {
            template.split('$').map(|part| part.replace('@', other)).collect::<Vec<_>>().join(subject)
        };
        if template.contains('@') {
            choices
                .extend(others.iter().map(|other| choice(filled(other.text), weight * other.weight / total)));
        } else {
            choices.push(choice(filled(""), *weight));
        }
    }
    choices
}
