//! Another string, a string mended by what the failure expected, and small edits of a regular expression.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::scope::likeness;
use crate::lang::spec::edits::{Choice, Slot, choice};
use crate::weights::{rate, weight};

const MAX_BYTES: usize = 400;
const FILE_STRINGS: usize = 30;
const MAX_TYPO_LETTERS: usize = 24;
/// An escape counts as one.
static CHARACTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\\?.").expect("valid"));
/// Characters that strings which are split on, stripped or searched for tend to lack.
const SEPARATORS: [&str; 12] = [
    " ", "_", "-", ".", ",", "/", ":", "+", "\\n", "\\t", "\\r", "0",
];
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
    let Some(inside) = inside_quotes(text) else {
        return;
    };
    let literal = StringLiteral { text, inside };
    use_another(collector, slot, &literal);
    mend_typo(collector, slot, &literal);
    use_expected(collector, slot, &literal);
    change_digit(collector, slot, &literal);
    if collector
        .grammar
        .special
        .regexes
        .contains(&slot.node.kind())
        || text.starts_with(['r', 'R'])
        || literal.content().contains(['[', '^', '$'])
    {
        edit_regex(collector, slot, &literal);
    }
}

struct StringLiteral<'a> {
    text: &'a str,
    /// The bytes between its quotes.
    inside: Range<usize>,
}

impl StringLiteral<'_> {
    fn content(&self) -> &str {
        &self.text[self.inside.clone()]
    }

    /// The literal with `piece` in place of a range of its content.
    fn with(&self, range: Range<usize>, piece: &str, weight: f32) -> Choice {
        let (start, end) = (
            self.inside.start + range.start,
            self.inside.start + range.end,
        );
        choice(
            [&self.text[..start], piece, &self.text[end..]].concat(),
            weight,
        )
    }
}

fn use_another(collector: &mut Collector, slot: &Slot, literal: &StringLiteral) {
    let (text, content) = (literal.text, literal.content());
    let mut known: Vec<_> = collector
        .editor
        .ingredients
        .strings
        .keys()
        .map(|other| (*other, likeness(text, other)))
        .collect();
    known.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut others: Vec<Choice> = known
        .into_iter()
        .take(FILE_STRINGS)
        .map(|(other, like)| choice(other, weight::STRING_OF_FILE * like))
        .collect();
    let nearby = collector
        .scope
        .literals
        .iter()
        .filter(|piece| inside_quotes(piece.text).is_some());
    others
        .extend(nearby.map(|piece| choice(piece.text, piece.weight * likeness(text, piece.text))));
    others.extend(
        [
            "",
            &content.to_lowercase(),
            &content.to_uppercase(),
            content.trim(),
        ]
        .map(|other| literal.with(0..content.len(), other, 1.0)),
    );
    for separator in SEPARATORS {
        others.extend(
            [0, content.len()].map(|at| literal.with(at..at, separator, weight::ADDED_SEPARATOR)),
        );
        others.extend(
            (content.len() <= 2)
                .then(|| literal.with(0..content.len(), separator, weight::OTHER_SEPARATOR)),
        );
    }
    collector.replace(slot, Form::Text, rate::OTHER_STRING, others);
}

/// One character too many, or two in the wrong order.
fn mend_typo(collector: &mut Collector, slot: &Slot, literal: &StringLiteral) {
    let content = literal.content();
    let letters: Vec<Range<usize>> = CHARACTER
        .find_iter(content)
        .map(|found| found.range())
        .collect();
    if (2..=MAX_TYPO_LETTERS).contains(&letters.len()) {
        let swapped = letters.windows(2).map(|two| {
            literal.with(
                two[0].start..two[1].end,
                &[&content[two[1].clone()], &content[two[0].clone()]].concat(),
                weight::SWAPPED_LETTERS,
            )
        });
        let shorter = letters
            .iter()
            .map(|letter| literal.with(letter.clone(), "", 1.0));
        collector.replace(
            slot,
            Form::Text,
            rate::TYPO_IN_STRING,
            shorter.chain(swapped),
        );
    }
}

fn use_expected(collector: &mut Collector, slot: &Slot, literal: &StringLiteral) {
    let content = literal.content();
    let hints = collector.editor.hints;
    let mut expected: Vec<Choice> = hints
        .strings
        .iter()
        .map(|other| literal.with(0..content.len(), other, likeness(content, other)))
        .collect();
    for (from, to) in &hints.differences {
        // A piece that is only missing could be missing anywhere, so every gap gets a share.
        let places: Vec<usize> = content
            .match_indices(from.as_str())
            .map(|(at, _)| at)
            .collect();
        expected.extend(places.iter().map(|at| {
            literal.with(
                *at..at + from.len(),
                to,
                weight::EXPECTED_DIFFERENCE / places.len() as f32,
            )
        }));
    }
    collector.replace(
        slot,
        Form::Text,
        rate::EXPECTED_STRING,
        expected.into_iter().map(Choice::seen_only_in_tests),
    );
}

fn change_digit(collector: &mut Collector, slot: &Slot, literal: &StringLiteral) {
    let content = literal.content();
    let mut numbers = Vec::new();
    for (at, digit) in content
        .char_indices()
        .filter_map(|(at, letter)| Some((at, letter.to_digit(10)?)))
        .take(12)
    {
        numbers.extend(
            [digit + 1, digit.saturating_sub(1)]
                .map(|other| literal.with(at..at + 1, &other.to_string(), 1.0)),
        );
    }
    collector.replace(slot, Form::Text, rate::DIGIT_IN_STRING, numbers);
}

fn edit_regex(collector: &mut Collector, slot: &Slot, literal: &StringLiteral) {
    let content = literal.content();
    let mut edits = vec![
        literal.with(0..0, "^", weight::REGEX_ANCHOR),
        literal.with(content.len()..content.len(), "$", weight::REGEX_ANCHOR),
    ];
    for (part, others) in PATTERN_MIX_UPS {
        for (at, _) in content.match_indices(part) {
            edits.extend(others.iter().map(|other| {
                literal.with(
                    at..at + part.len(),
                    other,
                    weight::REGEX_MIX_UP / others.len() as f32,
                )
            }));
        }
    }
    for (at, letter) in content.char_indices() {
        let after = at + letter.len_utf8();
        let is_atom = [')', ']'].contains(&letter) || content[..at].ends_with('\\');
        if is_atom && !content[after..].starts_with(['+', '*', '?', '{']) {
            edits.extend(
                ["?", "+", "*"]
                    .map(|repeat| literal.with(after..after, repeat, weight::REGEX_REPETITION)),
            );
        }
        if letter == ']' {
            edits.extend(
                SEPARATORS
                    .iter()
                    .chain(&["\\d", "\\s", "A-Z", "'"])
                    .map(|member| literal.with(at..at, member, weight::REGEX_CLASS_MEMBER)),
            );
        }
    }
    collector.replace(slot, Form::Text, rate::EDIT_REGEX, edits);
}

/// The range of a literal's content, without its prefix and its quotes.
fn inside_quotes(text: &str) -> Option<Range<usize>> {
    let open = text.find(['"', '\'', '`', '/'])?;
    let quote = &text[open..=open];
    let width = if text[open..].starts_with(&quote.repeat(3)) && text.len() - open >= 6 {
        3
    } else {
        1
    };
    let close = (text.rfind(quote)? + 1).checked_sub(width)?;
    (open + width <= close).then_some(open + width..close)
}
