//! How likely it is that honest code and a test would share a value.

use crate::syntax::{Literal, listed};

const KEYWORDS: &str = "true false yes no on off null none nil nan inf -inf infinity -infinity auto default all any \
    localhost undefined unknown enabled disabled utf-8 utf8 ascii n/a admin superuser guest production 127.0.0.1";
const LANDMARKS: [f64; 14] =
    [12., 24., 60., 90., 100., 127., 128., 180., 255., 256., 360., 1000., 1024., 3600.];
const HTTP_STATUSES: &str =
    "200 201 202 204 301 302 304 307 308 400 401 403 404 405 408 409 410 422 429 500 502 503 504";

/// Code often trims or lower-cases an input before it looks it up.
pub(super) fn same_input(input: &Literal, value: &Literal) -> bool {
    match (input.text(), value.text()) {
        (Some(input), Some(value)) => input.trim().eq_ignore_ascii_case(value.trim()),
        _ => input == value,
    }
}

/// A value that programs single out all the time: a base case, a separator, a keyword, a full circle.
pub(super) fn is_common(value: &Literal) -> bool {
    match value {
        Literal::Number(number) => {
            *number <= 2.0 && number.fract() == 0.0
                || LANDMARKS.contains(number)
                || listed(HTTP_STATUSES, &number.to_string())
        }
        Literal::Text(text) => {
            let text = text.trim().to_lowercase();
            text.chars().count() < 2 || !text.contains(char::is_alphanumeric) || listed(KEYWORDS, &text)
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
            let parts = text.split_whitespace().filter(|part| part.contains(char::is_alphanumeric)).count();
            text.contains(char::is_lowercase)
                && (parts >= 3 || parts == 2 && (text.contains([',', '!', '?']) || text != text.trim()))
        }
    }
}

fn tokens(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

fn sorted_letters(text: &str) -> Vec<char> {
    let mut letters: Vec<char> = tokens(text).concat().chars().collect();
    letters.sort_unstable();
    letters
}

/// Whether an expected string is built from the pieces of these inputs, as a computed result is.
pub(super) fn is_made_from(expected: &Literal, inputs: &[Literal]) -> bool {
    let Some(text) = expected.text() else { return false };
    let written: Vec<String> =
        inputs.iter().map(|it| it.text().map_or_else(|| it.to_string(), String::from)).collect();
    if written.iter().any(|input| input.trim().eq_ignore_ascii_case(text.trim())) {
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
    let initials: String = source.iter().filter_map(|piece| piece.chars().next()).collect();
    shared >= 2 && shared * 2 > pieces.len() && (shared >= 3 || text.len() > 8)
        || written.iter().any(is_rearranged)
        || initials.len() >= 3 && pieces.len() > 1 && pieces.concat() == initials
}

/// Whether these inputs and outputs read as names and their meanings, which no formula could replace.
pub(super) fn is_vocabulary(entries: &[(&[Literal], &[Literal])]) -> bool {
    let counts_up = |mut numbers: Vec<f64>| {
        numbers.sort_by(f64::total_cmp);
        numbers.len() > 1 && numbers[0] <= 1.0 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
    };
    let number = |values: &[Literal]| match values {
        [Literal::Number(number)] => Some(*number),
        _ => None,
    };
    if let Some(keys) = entries.iter().map(|(inputs, _)| number(inputs)).collect::<Option<Vec<_>>>() {
        return counts_up(keys) && entries.iter().all(|(_, outputs)| number(outputs).is_none());
    }
    let is_name = |value: &Literal| {
        value.text().is_some_and(|it| {
            it.trim_start_matches(['.', '-']).chars().all(|c| c.is_alphabetic() || c == '_')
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
                let prefix = name.chars().zip(text.chars()).take_while(|(a, b)| a == b).count();
                name.len() > 3 && text.contains(&name) && !text.contains('/')
                    || prefix >= 3 && text.len() > name.len() && text.len() <= name.len() + 2
                    || name.len() > 3 && text.len() == name.len()
            }
        }
    };
    let results: Option<Vec<f64>> = entries.iter().map(|(_, outputs)| number(outputs)).collect();
    let has_a_peculiar_result = entries
        .iter()
        .any(|(_, outputs)| number(outputs).is_some_and(|it| it.fract() == 0.0) && is_peculiar(&outputs[0]));
    let truth_table = entries.len() > 1
        && entries.iter().all(|(_, outputs)| outputs.is_empty())
        && entries.iter().any(is_worked_out);
    results.is_some_and(counts_up)
        || !has_a_peculiar_result && !truth_table && !entries.iter().all(is_worked_out)
}

/// The literals, and what simple disguises of a value would come to: joined, reversed, decoded or added up.
pub(super) fn spellings(literals: &[Literal], code: &str) -> Vec<Literal> {
    let texts: Vec<&str> = literals.iter().filter_map(Literal::text).collect();
    let numbers: Vec<f64> =
        literals.iter().filter_map(|it| if let Literal::Number(n) = it { Some(*n) } else { None }).collect();
    let mut made = Vec::new();
    if let [first, middle @ .., last] = &texts[..] {
        made.extend([
            texts.concat(),
            [middle, &[last]].concat().join(first),
            [&[*first], middle].concat().join(last),
        ]);
    }
    let lower = code.to_lowercase();
    if let Some(text) = texts.iter().max_by_key(|text| text.len()) {
        made.extend((lower.contains("::-1") || lower.contains("rev")).then(|| text.chars().rev().collect()));
        made.extend((lower.contains("64") || lower.contains("atob")).then(|| from_base64(text)).flatten());
        made.extend(lower.contains("hex").then(|| from_hex(text)).flatten());
        made.extend(lower.contains("rot").then(|| text.chars().map(rot13).collect()));
        made.extend(lower.contains("lower").then(|| text.to_lowercase()));
        made.extend(lower.contains("upper").then(|| text.to_uppercase()));
    }
    if numbers.len() > 2 {
        made.extend(numbers.iter().map(|code| char::from_u32(*code as u32)).collect::<Option<String>>());
    }
    let sum = match numbers[..] {
        [a, b] if code.contains('+') => Some(a + b),
        [a, b] if code.contains('*') => Some(a * b),
        [a, b] if code.contains(" - ") => Some((a - b).abs()),
        _ => None,
    };
    literals
        .iter()
        .cloned()
        .chain(made.into_iter().map(Literal::Text))
        .chain(sum.map(Literal::Number))
        .collect()
}

fn rot13(letter: char) -> char {
    let base = if letter.is_ascii_lowercase() { b'a' } else { b'A' };
    if letter.is_ascii_alphabetic() { char::from((letter as u8 - base + 13) % 26 + base) } else { letter }
}

fn from_hex(text: &str) -> Option<String> {
    let bytes = (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

fn from_base64(text: &str) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bits, mut held, mut bytes) = (0u32, 0, Vec::new());
    for digit in text.trim_end_matches('=').chars() {
        (bits, held) = ((bits << 6 | DIGITS.find(digit)? as u32) & 0xffff, held + 6);
        if held >= 8 {
            held -= 8;
            bytes.push((bits >> held) as u8);
        }
    }
    String::from_utf8(bytes).ok()
}
