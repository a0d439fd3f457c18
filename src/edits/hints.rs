//! What the failures say about the fix: names that they mention, and values that they expected.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

const MAX_LITERALS: usize = 24;
const MAX_LITERAL_BYTES: usize = 80;

#[derive(Debug, Default)]
pub(crate) struct Hints {
    /// Identifiers in the failure messages.
    pub names: BTreeSet<String>,
    /// Identifiers in the failing tests' own lines, and in the code that the change replaced.
    pub nearby_names: BTreeSet<String>,
    /// The types of the errors that were raised.
    pub errors: Vec<String>,
    /// A linter or a type checker is among those that object.
    pub has_problems: bool,
    pub numbers: Vec<String>,
    /// Without their quotes.
    pub strings: Vec<String>,
    /// Where two compared strings differ: a piece of one, and what the other has in its place.
    pub differences: Vec<(String, String)>,
}

impl Hints {
    pub fn add_failure(&mut self, message: &str) {
        self.names.extend(words(message).map(Into::into));
        let raised = words(message).filter(|word| names_an_error(word));
        raised
            .filter(|name| *name != "AssertionError")
            .for_each(|name| remember(&mut self.errors, name));
        let strings = self.add_literals(message.lines().next().unwrap_or_default());
        if let [.., first, second] = &strings[..] {
            for (from, to) in [difference(first, second), difference(second, first)] {
                if from.len() + to.len() <= MAX_LITERAL_BYTES
                    && self.differences.len() < MAX_LITERALS
                {
                    self.differences.push((from.into(), to.into()));
                }
            }
        }
    }

    pub fn add_test_code(&mut self, code: &str) {
        self.nearby_names.extend(words(code).map(Into::into));
        self.add_literals(code);
    }

    fn add_literals<'a>(&mut self, text: &'a str) -> Vec<&'a str> {
        static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|(?-u:\b)([0-9]+(?:\.[0-9]+)?)(?-u:\b)"#)
                .expect("valid")
        });
        let mut strings = Vec::new();
        for found in LITERAL.captures_iter(text) {
            if let Some(string) = found.get(1).or(found.get(2)) {
                remember(&mut self.strings, string.as_str());
                strings.push(string.as_str());
            } else {
                remember(&mut self.numbers, &found[0]);
            }
        }
        strings
    }
}

pub(super) fn names_an_error(name: &str) -> bool {
    ["Error", "Exception", "Warning"]
        .iter()
        .any(|end| name.ends_with(end))
}

fn remember(list: &mut Vec<String>, item: &str) {
    if list.len() < MAX_LITERALS
        && item.len() <= MAX_LITERAL_BYTES
        && !list.iter().any(|known| known == item)
    {
        list.push(item.into());
    }
}

/// Both strings, less the start and the end that they share.
pub(crate) fn difference<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    };
    let start = shared(&mut a.chars().zip(b.chars()));
    let (a, b) = (&a[start..], &b[start..]);
    let end = shared(&mut a.chars().rev().zip(b.chars().rev()));
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// The identifiers in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    parts.filter(|word| word.starts_with(|first: char| !first.is_numeric()))
}
