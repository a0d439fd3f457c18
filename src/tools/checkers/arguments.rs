//! Reads and rewrites a checker's arguments.

use crate::report::StepKind;

/// Whether one of `flags` is given, alone or as `--flag=value`.
pub(super) fn has(arguments: &[String], flags: &[&str]) -> bool {
    arguments.iter().any(|word| is_among(word, flags))
}

/// `kind`, unless one of `flags` makes the tool do something else.
pub(super) fn kind_unless(
    arguments: &[String],
    flags: &[&str],
    kind: StepKind,
) -> Option<StepKind> {
    (!has(arguments, flags)).then_some(kind)
}

/// The first word that is neither an option nor the value of one in `valued`.
pub(super) fn subcommand<'a>(arguments: &'a [String], valued: &[&str]) -> Option<&'a str> {
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if valued.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            return Some(word);
        }
    }
    None
}

pub(super) fn without(arguments: &[String], flags: &[&str]) -> Vec<String> {
    arguments
        .iter()
        .filter(|word| !is_among(word, flags))
        .cloned()
        .collect()
}

/// Leaves out `option` and its value.
pub(super) fn without_option(arguments: &[String], option: &str) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if word == option {
            words.next();
        } else if !is_among(word, &[option]) {
            kept.push(word.clone());
        }
    }
    kept
}

/// Adds the first of `spellings` unless one of them is there. It goes before a `--`, after which it would
/// be taken for a file.
pub(super) fn with(mut arguments: Vec<String>, spellings: &[&str]) -> Vec<String> {
    if !has(&arguments, spellings) {
        let end = arguments
            .iter()
            .position(|word| word == "--")
            .unwrap_or(arguments.len());
        arguments.insert(end, spellings[0].to_owned());
    }
    arguments
}

fn is_among(word: &str, flags: &[&str]) -> bool {
    flags.contains(&word.split_once('=').map_or(word, |(flag, _)| flag))
}
