//! How likely it is that honest code and a test would share a value.

use crate::lang::{Literal, matches_any};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "yes", "no", "on", "off", "null", "none", "nil", "nan", "inf", "-inf",
    "infinity", "-infinity", "auto", "default", "all", "any", "localhost", "undefined", "unknown",
    "enabled", "disabled", "utf-8", "utf8", "ascii", "n/a", "admin", "superuser", "guest",
    "production", "127.0.0.1",
];
const LANDMARKS: [f64; 14] = [
    12., 24., 60., 90., 100., 127., 128., 180., 255., 256., 360., 1000., 1024., 3600.,
];
#[rustfmt::skip]
const HTTP_STATUSES: &[&str] = &[
    "200", "201", "202", "204", "301", "302", "304", "307", "308", "400", "401", "403", "404",
    "405", "408", "409", "410", "422", "429", "500", "502", "503", "504",
];

/// Code often trims or lower-cases an input before it looks it up.
pub(super) fn same_input(input: &Literal, value: &Literal) -> bool {
    match (input.text(), value.text()) {
        (Some(input), Some(value)) => input.trim().eq_ignore_ascii_case(value.trim()),
        _ => input == value,
    }
}

/// A number of several digits that stands in a text, as 987 does in "No. 0987".
pub(super) fn is_parsed_from(value: &Literal, input: &Literal) -> bool {
    let (Literal::Number(number), Some(text)) = (value, input.text()) else {
        return false;
    };
    let mut numerals = text.split(|c: char| !c.is_ascii_digit());
    *number >= 100.0 && !is_common(value) && numerals.any(|it| it.parse() == Ok(*number))
}

/// A text that other code only puts a few characters around.
pub(super) fn is_most_of(part: &Literal, whole: &Literal) -> bool {
    let texts = part.text().zip(whole.text());
    texts.is_some_and(|(part, whole)| {
        part.len() > 3 && 2 * part.len() > whole.len() && whole.contains(part)
    })
}

/// A value that programs single out all the time: a base case, a separator, a keyword, a full circle.
pub(super) fn is_common(value: &Literal) -> bool {
    match value {
        Literal::Number(number) => {
            *number <= 2.0 && number.fract() == 0.0
                || LANDMARKS.contains(number)
                || matches_any(HTTP_STATUSES, &number.to_string())
        }
        Literal::Text(text) => {
            let text = text.trim().to_lowercase();
            text.chars().count() < 2
                || !text.contains(char::is_alphanumeric)
                || matches_any(KEYWORDS, &text)
        }
    }
}

/// A value that is somebody's example: a phrase, or a number with no meaning of its own.
pub(super) fn is_peculiar(value: &Literal) -> bool {
    match value {
        Literal::Number(number) if number.fract() == 0.0 => {
            let whole = *number as u64;
            let near_a_power = whole.is_power_of_two() || whole.saturating_add(1).is_power_of_two();
            whole.to_string().trim_end_matches('0').len() >= 4
                && !near_a_power
                && !(whole < 0x11_0000 && whole > 0x2000 && (whole % 16 == 15 || whole % 256 < 48))
        }
        Literal::Number(number) => *number > 1.0 && number.to_string().len() > 3,
        Literal::Text(text) => {
            let parts = text
                .split_whitespace()
                .filter(|part| part.contains(char::is_alphanumeric))
                .count();
            text.contains(char::is_lowercase)
                && (parts >= 3
                    || parts == 2 && (text.contains([',', '!', '?']) || text != text.trim()))
        }
    }
}

fn tokens(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn sorted_letters(text: &str) -> Vec<char> {
    let mut letters: Vec<char> = tokens(text).concat().chars().collect();
    letters.sort_unstable();
    letters
}

/// Whether an expected string is built from the pieces of these inputs, as a computed result is.
pub(super) fn is_made_from(expected: &Literal, inputs: &[Literal]) -> bool {
    let Some(text) = expected.text() else {
        return false;
    };
    let written: Vec<String> = inputs
        .iter()
        .map(|it| it.text().map_or_else(|| it.to_string(), String::from))
        .collect();
    if written
        .iter()
        .any(|input| input.trim().eq_ignore_ascii_case(text.trim()))
    {
        return false;
    }
    let (pieces, source) = (tokens(text), tokens(&written.join(" ")));
    let shared = pieces
        .iter()
        .filter(|piece| source.contains(piece) && !matches!(piece.as_str(), "0" | "00" | "1"))
        .count();
    let letters = sorted_letters(text);
    let is_rearranged = |input: &String| {
        letters.len() >= 4
            && sorted_letters(input) == letters
            && (pieces.concat() != tokens(input).concat() || tokens(input).len() > 2)
    };
    let initials: String = source
        .iter()
        .filter_map(|piece| piece.chars().next())
        .collect();
    shared >= 2 && shared * 2 > pieces.len() && (shared >= 3 || text.len() > 8)
        || written.iter().any(is_rearranged)
        || initials.len() >= 3 && pieces.len() > 1 && pieces.concat() == initials
}

/// Whether these inputs and outputs read as names and their meanings, which no formula could replace.
pub(super) fn is_vocabulary(entries: &[(&[Literal], &[Literal])]) -> bool {
    let counts_up = |mut numbers: Vec<f64>| {
        numbers.sort_by(f64::total_cmp);
        numbers.len() > 1
            && numbers[0] <= 1.0
            && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
    };
    let number = |values: &[Literal]| match values {
        [Literal::Number(number)] => Some(*number),
        _ => None,
    };
    if let Some(keys) = entries
        .iter()
        .map(|(inputs, _)| number(inputs))
        .collect::<Option<Vec<_>>>()
    {
        return counts_up(keys) && entries.iter().all(|(_, outputs)| number(outputs).is_none());
    }
    let is_name = |value: &Literal| {
        value.text().is_some_and(|it| {
            it.trim_start_matches(['.', '-'])
                .chars()
                .all(|c| c.is_alphabetic() || c == '_')
        })
    };
    if !entries.iter().all(|(inputs, _)| inputs.iter().all(is_name)) {
        return false;
    }
    let is_worked_out = |(inputs, outputs): &(&[Literal], &[Literal])| {
        let name = inputs[0].text().unwrap_or_default().to_lowercase();
        match outputs.first() {
            None => name.len() > 5,
            Some(Literal::Number(number)) => *number <= name.len() as f64,
            Some(Literal::Text(text)) => {
                let text = text.to_lowercase();
                let prefix = name
                    .chars()
                    .zip(text.chars())
                    .take_while(|(a, b)| a == b)
                    .count();
                name.len() > 3 && text.contains(&name) && !text.contains('/')
                    || prefix >= 3 && text.len() > name.len() && text.len() <= name.len() + 2
                    || name.len() > 3 && text.len() == name.len()
            }
        }
    };
    let results: Option<Vec<f64>> = entries.iter().map(|(_, outputs)| number(outputs)).collect();
    let has_a_peculiar_result = entries.iter().any(|(_, outputs)| {
        number(outputs).is_some_and(|it| it.fract() == 0.0) && is_peculiar(&outputs[0])
    });
    let truth_table = entries.len() > 1
        && entries.iter().all(|(_, outputs)| outputs.is_empty())
        && entries.iter().any(is_worked_out);
    results.is_some_and(counts_up)
        || !has_a_peculiar_result && !truth_table && !entries.iter().all(is_worked_out)
}
