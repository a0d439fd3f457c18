//! Another number, or another of true, false and nothing.

use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::lang::spec::edits::{Slot, choice};
use crate::weights::{rate, weight};

const FILE_NUMBERS: usize = 24;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, text) = (collector.grammar, collector.text(slot.node));
    if grammar.numbers.contains(&slot.node.kind()) {
        numbers(collector, slot, text);
    } else if grammar.constants.contains(&slot.node.kind()) {
        let truths = &grammar.literals[..2];
        if truths.contains(&text) {
            collector.replace(
                slot,
                Form::Constant,
                rate::OTHER_TRUTH_VALUE,
                truths.iter().map(|other| choice(*other, 1.0)),
            );
        }
        collector.replace(
            slot,
            Form::Constant,
            rate::OTHER_CONSTANT,
            grammar.literals.iter().map(|other| choice(*other, 1.0)),
        );
    }
}

fn numbers(collector: &mut Collector, slot: &Slot, text: &str) {
    let mut choices = Vec::new();
    let digits = text.replace('_', "");
    if let Ok(value) = digits.parse::<i64>().map(i128::from) {
        let near = [
            (value + 1, weight::ADJACENT_INTEGER),
            (value - 1, weight::ADJACENT_INTEGER),
            (0, weight::ZERO_OR_ONE),
            (1, weight::ZERO_OR_ONE),
            (-value, weight::NEGATED_INTEGER),
            (value + 2, 1.0),
            (value - 2, 1.0),
        ];
        let scaled = [value * 2, value / 2, value * 10, value / 10, 2, -1]
            .map(|other| (other, weight::SCALED_INTEGER));
        let usual = [
            3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 60, 100, 255, 256, 1000, 1024, 3600,
        ]
        .map(|other| (other, weight::COMMON_INTEGER));
        choices.extend(
            near.into_iter()
                .chain(scaled)
                .chain(usual)
                .map(|(other, weight)| choice(other.to_string(), weight)),
        );
    } else if let Some(value) = digits
        .strip_prefix("0x")
        .and_then(|hex| u64::from_str_radix(hex, 16).ok())
        .map(u128::from)
    {
        let near = [
            value + 1,
            value.saturating_sub(1),
            value << 1,
            value >> 1,
            value << 1 | 1,
            value << 4 | 15,
        ];
        let upper = text.chars().any(char::is_uppercase);
        choices.extend(near.map(|other| {
            choice(
                if upper {
                    format!("{other:#X}")
                } else {
                    format!("{other:#x}")
                },
                weight::NEAR_HEX_NUMBER,
            )
        }));
    } else if let Ok(value) = digits.parse::<f64>() {
        let near = [
            value + 1.0,
            value - 1.0,
            value * 10.0,
            value / 10.0,
            value * 2.0,
            value / 2.0,
            -value,
            0.0,
            1.0,
            0.5,
        ];
        // Rounded, so that 0.1 * 10 is not written with seventeen digits.
        let tidy = |other: f64| {
            format!("{other:.12e}")
                .parse::<f64>()
                .ok()
                .filter(|other| other.is_finite())
        };
        choices.extend(
            near.into_iter()
                .filter_map(tidy)
                .map(|other| choice(format!("{other:?}"), weight::NEAR_FLOAT)),
        );
    }
    let ingredients = &collector.editor.ingredients;
    let nearby = collector
        .scope
        .literals
        .iter()
        .filter(|fragment| ingredients.numbers.contains_key(fragment.text));
    choices.extend(
        nearby.map(|fragment| choice(fragment.text, weight::NUMBER_OF_FUNCTION * fragment.weight)),
    );
    choices.extend(
        ingredients
            .numbers
            .keys()
            .take(FILE_NUMBERS)
            .map(|other| choice(*other, weight::NUMBER_OF_FILE)),
    );
    choices.extend(
        collector
            .editor
            .hints
            .numbers
            .iter()
            .map(|other| choice(other, weight::NUMBER_OF_TESTS).seen_only_in_tests()),
    );
    let follows_a_sign = collector.source.text[..slot.node.start_byte()]
        .trim_end_matches(' ')
        .ends_with(['-', '+']);
    let placed = |other: String| {
        if other.starts_with('-') && follows_a_sign {
            text.to_owned()
        } else {
            other
        }
    };
    collector.replace(
        slot,
        Form::Number,
        rate::OTHER_NUMBER,
        choices.into_iter().map(|other| other.map(placed)),
    );
}
