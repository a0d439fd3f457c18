//! Another string, a string mended by what the failure expected, and small edits of a regular expression.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::scope::likeness;
use crate::lang::spec::edits::{Choice, Slot, choice};

const MAX_BYTES: usize = 400;
const FILE_STRINGS: usize = 30;
const MAX_SLIPPED: usize = 24;
/// An escape counts as one.
static CHARACTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\\?.").expect("valid"));
/// Characters that strings which are split on, stripped or searched for tend to lack.
const SEPARATORS: [&str; 12] = [" ", "_", "-", ".", ",", "/", ":", "+", "\\n", "\\t", "\\r", "0"];
/// Parts of a regular expression, and what they are mistaken for.
const PATTERN_MIX_UPS: [(&str, &[&str]); 10] = [
    ("+", &["*", "+?", "", "?"]),
    ("*", &["+", "*?", "?", ""]),
    ("?", &["", "*", "+"]),
    ("$", &["", "\\Z"]),
    ("^", &[""]),
    ("\\d", &["\\w", "[0-9]"]),
    ("\\w", &["\\S", "\\d"]),
    ("\\s", &[" ", "\\S"]),
    ("a-z", &["a-zA-Z", "a-z0-9"]),
    (".", &["\\."]),
];

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let text = collector.text(slot.node);
    if !collector.grammar.strings.contains(&slot.node.kind()) || text.len() > MAX_BYTES {
        return;
    }
    let Some(inside) = inside_quotes(text) else { return };
    let content = &text[inside.clone()];
    let with = |range: Range<usize>, piece: &str, weight: f32| {
        choice(
            [&text[..inside.start + range.start], piece, &text[inside.start + range.end..]].concat(),
            weight,
        )
    };
    let (whole, start, end) = (0..content.len(), 0..0, content.len()..content.len());

    let mut known: Vec<_> =
        collector.editor.ingredients.strings.keys().map(|other| (*other, likeness(text, other))).collect();
    known.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut others: Vec<Choice> =
        known.into_iter().take(FILE_STRINGS).map(|(other, like)| choice(other, 0.3 * like)).collect();
    let nearby = collector.scope.literals.iter().filter(|piece| inside_quotes(piece.text).is_some());
    others.extend(nearby.map(|piece| choice(piece.text, piece.weight * likeness(text, piece.text))));
    others.extend(
        ["", &content.to_lowercase(), &content.to_uppercase(), content.trim()]
            .map(|other| with(whole.clone(), other, 1.0)),
    );
    for separator in SEPARATORS {
        others.extend([&start, &end].map(|at| with(at.clone(), separator, 0.15)));
        others.extend((content.len() <= 2).then(|| with(whole.clone(), separator, 0.3)));
    }
    collector.replace(slot, Form::Text, 0.03, others);

    // A slip of the hand: one character too many, or two in the wrong order.
    let letters: Vec<Range<usize>> = CHARACTER.find_iter(content).map(|found| found.range()).collect();
    if (2..=MAX_SLIPPED).contains(&letters.len()) {
        let swapped = letters.windows(2).map(|two| {
            with(
                two[0].start..two[1].end,
                &[&content[two[1].clone()], &content[two[0].clone()]].concat(),
                0.3,
            )
        });
        let shorter = letters.iter().map(|letter| with(letter.clone(), "", 1.0));
        collector.replace(slot, Form::Text, 0.015, shorter.chain(swapped));
    }

    let hints = collector.editor.hints;
    let mut expected: Vec<Choice> =
        hints.strings.iter().map(|other| with(whole.clone(), other, likeness(content, other))).collect();
    for (from, to) in &hints.differences {
        // A piece that is only missing could be missing anywhere, so every gap gets a share.
        let places: Vec<usize> = content.match_indices(from.as_str()).map(|(at, _)| at).collect();
        expected.extend(places.iter().map(|at| with(*at..at + from.len(), to, 30.0 / places.len() as f32)));
    }
    collector.replace(slot, Form::Text, 0.02, expected.into_iter().map(Choice::seen_only_in_tests));

    let mut numbers = Vec::new();
    for (at, digit) in
        content.char_indices().filter_map(|(at, letter)| Some((at, letter.to_digit(10)?))).take(12)
    {
        numbers.extend(
            [digit + 1, digit.saturating_sub(1)].map(|other| with(at..at + 1, &other.to_string(), 1.0)),
        );
    }
    collector.replace(slot, Form::Text, 0.015, numbers);

    let is_pattern =
        slot.node.kind() == "regex" || text.starts_with(['r', 'R']) || content.contains(['[', '^', '$']);
    if is_pattern {
        let mut edits = vec![with(start, "^", 3.0), with(end, "$", 3.0)];
        for (part, others) in PATTERN_MIX_UPS {
            for (at, _) in content.match_indices(part) {
                edits.extend(
                    others.iter().map(|other| with(at..at + part.len(), other, 2.0 / others.len() as f32)),
                );
            }
        }
        for (at, letter) in content.char_indices() {
            let after = at + letter.len_utf8();
            let is_atom = [')', ']'].contains(&letter) || content[..at].ends_with('\\');
            if is_atom && !content[after..].starts_with(['+', '*', '?', '{']) {
                edits.extend(["?", "+", "*"].map(|repeat| with(after..after, repeat, 0.5)));
            }
            if letter == ']' {
                edits.extend(
                    SEPARATORS
                        .iter()
                        .chain(&["\\d", "\\s", "A-Z", "'"])
                        .map(|member| with(at..at, member, 0.2)),
                );
            }
        }
        collector.replace(slot, Form::Text, 0.08, edits);
    }
}

/// The range of a literal's content, without its prefix and its quotes.
fn inside_quotes(text: &str) -> Option<Range<usize>> {
    let open = text.find(['"', '\'', '`', '/'])?;
    let quote = &text[open..=open];
    let width = if text[open..].starts_with(&quote.repeat(3)) && text.len() - open >= 6 { 3 } else { 1 };
    let close = (text.rfind(quote)? + 1).checked_sub(width)?;
    (open + width <= close).then_some(open + width..close)
}
