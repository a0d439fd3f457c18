//! Asking first whether a value is there, when the failure says that one was not.

use crate::edits::pantry::{MAX_EXPRESSION_BYTES, member_parts};
use crate::edits::sink::{Choice, Sink, choice};
use crate::edits::slot::{Slot, Usage};
use crate::lang::Language;

/// How each language's errors name the missing value.
const NOTHINGS: [&str; 4] = ["NoneType", "undefined", "null", "nil"];

pub(super) fn is_there<'a>(sink: &Sink<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    ask(sink, slots, sink.grammar.is_there)
}

pub(super) fn is_missing<'a>(sink: &Sink<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    ask(sink, slots, sink.grammar.is_missing)
}

fn ask<'a>(sink: &Sink<'_, 'a>, slots: &[Slot<'a>], ways: &[&str]) -> Vec<Choice> {
    let named = &sink.editor.hints.names;
    if !NOTHINGS.iter().any(|nothing| named.contains(*nothing)) {
        return Vec::new();
    }
    // The error names the member that was asked of nothing, except in Go.
    let used = slots.iter().filter(|slot| slot.usage == Usage::Receiver).filter(|slot| {
        sink.source.language == Language::Go
            || member_parts(sink.grammar, slot.parent)
                .is_none_or(|(_, member)| named.contains(sink.text(member)))
    });
    let subjects = used.map(|slot| sink.text(slot.node)).filter(|text| text.len() <= MAX_EXPRESSION_BYTES);
    let styled = |way: &str| match way.split_once('$').map_or("", |(_, test)| test) {
        "" => 1.0,
        test if sink.source.text.contains(test) => 2.0,
        _ => 0.5,
    };
    subjects
        .flat_map(|subject| ways.iter().map(|way| choice(way.replace('$', subject), styled(way))))
        .collect()
}
