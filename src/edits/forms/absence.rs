//! Asking first whether a value is there, when the failure says that one was not.

use crate::edits::collector::Collector;
use crate::edits::ingredients::MAX_EXPRESSION_BYTES;
use crate::lang::Language;
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::weights::weight;

pub(super) fn is_there<'a>(collector: &Collector<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    ask(collector, slots, collector.grammar.is_there)
}

pub(super) fn is_missing<'a>(collector: &Collector<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    ask(collector, slots, collector.grammar.is_missing)
}

fn ask<'a>(collector: &Collector<'_, 'a>, slots: &[Slot<'a>], ways: &[&str]) -> Vec<Choice> {
    let named = &collector.editor.hints.names;
    let mut null_names = Language::ALL
        .iter()
        .filter_map(|it| it.spec().edits)
        .flat_map(|it| it.null_names);
    if !null_names.any(|nothing| named.contains(*nothing)) {
        return Vec::new();
    }
    let is_blamed = |receiver: &&Slot| {
        !collector.grammar.null_errors_name_member
            || collector
                .grammar
                .member_parts(receiver.parent)
                .is_none_or(|(_, member)| named.contains(collector.text(member)))
    };
    let used = slots
        .iter()
        .filter(|slot| slot.usage == Usage::Receiver)
        .filter(is_blamed);
    let subjects = used
        .map(|slot| collector.text(slot.node))
        .filter(|text| text.len() <= MAX_EXPRESSION_BYTES);
    let styled = |way: &str| match way.split_once('$').map_or("", |(_, test)| test) {
        "" => 1.0,
        test if collector.source.text.contains(test) => weight::NULL_CHECK_IN_FILE_STYLE,
        _ => weight::NULL_CHECK_IN_OTHER_STYLE,
    };
    subjects
        .flat_map(|subject| {
            ways.iter()
                .map(|way| choice(way.replace('$', subject), styled(way)))
        })
        .collect()
}
