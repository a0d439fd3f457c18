//! Make's variables, as far as they are plain text. Functions such as `$(shell ...)` are not evaluated.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::words::is_variable_name;

/// So that variables which refer to each other come to an end.
const MAX_REFERENCES: usize = 200;
const MAX_EXPANDED_BYTES: usize = 64 << 10;

/// Make's own, and those of the environment that a shell has too. `$$` is a literal `$`.
const PREDEFINED: [(&str, &str); 9] = [
    ("MAKE", "make"),
    ("SHELL", "/bin/sh"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("CURDIR", "$${PWD}"),
    ("PWD", "$${PWD}"),
    ("HOME", "$${HOME}"),
    ("PATH", "$${PATH}"),
];
const ONLY_MAKE_KNOWS: [&str; 4] = ["MAKEFILE_LIST", "MAKECMDGOALS", "MAKEFLAGS", "MAKELEVEL"];

#[derive(Default)]
pub(super) struct Variables {
    /// `None` for a value that is not known.
    values: BTreeMap<String, Option<String>>,
    /// Those given on the command line, which the Makefile cannot change.
    fixed: BTreeSet<String>,
    pub exported: Vec<String>,
}

pub(super) struct Expanded {
    /// What is not known is left as one word, `$(like,this)`.
    pub text: String,
    pub is_exact: bool,
}

impl Variables {
    /// `environment` names the variables that make inherits.
    pub fn new(environment: &[&str], overrides: &[(&str, &str)]) -> Self {
        let mut values: BTreeMap<String, Option<String>> = BTreeMap::new();
        values.extend(ONLY_MAKE_KNOWS.map(|name| (name.into(), None)));
        values.extend(PREDEFINED.map(|(name, value)| (name.into(), Some(value.into()))));
        values.extend(
            environment
                .iter()
                .map(|name| ((*name).into(), Some(format!("$${{{name}}}")))),
        );
        values.extend(
            overrides
                .iter()
                .map(|(name, value)| ((*name).into(), Some((*value).into()))),
        );
        let fixed: BTreeSet<String> = overrides.iter().map(|(name, _)| (*name).into()).collect();
        // Make hands on a new value of an inherited variable without being told to.
        let inherited = environment
            .iter()
            .chain(&["PATH"])
            .map(|name| (*name).to_owned());
        Self {
            values,
            exported: inherited.chain(fixed.clone()).collect(),
            fixed,
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.values.insert(name.into(), None);
    }

    /// The variable's name, or `None` if the line is no assignment.
    pub fn assign(&mut self, line: &str, is_certain: bool) -> Option<String> {
        let (left, value) = line.split_once('=')?;
        let left = left.strip_prefix("override ").unwrap_or(left);
        let name = left.trim_end_matches([':', '?', '+', '!']);
        let (operator, name, value) = (&left[name.len()..], name.trim(), value.trim());
        if name.is_empty() || name.contains([':', ' ', '\t']) {
            return None;
        }
        let value = match (operator, self.values.get(name)) {
            ("?", Some(_)) => return Some(name.into()),
            _ if self.fixed.contains(name) => return Some(name.into()),
            _ if !is_certain => None,
            ("!", _) => None,
            ("+", Some(old)) => old.as_ref().map(|old| format!("{old} {value}")),
            (":" | "::", _) => {
                let expanded = self.expand(value, "");
                expanded.is_exact.then(|| expanded.text.replace('$', "$$"))
            }
            _ => Some(value.into()),
        };
        self.values.insert(name.into(), value);
        Some(name.into())
    }

    /// The shell words that export its variables. `None` for one whose value is not known.
    pub fn exports(&self) -> Vec<Option<String>> {
        let mut words = Vec::new();
        for name in self
            .exported
            .iter()
            .filter(|name| is_variable_name(name))
            .collect::<BTreeSet<_>>()
        {
            let value = self.expand(&format!("$({name})"), "");
            if value.text != format!("${{{name}}}") {
                let has_special = value.text.replace("${", "").contains(['"', '`', '\\', '$']);
                words.push(
                    (value.is_exact && !has_special).then(|| format!("{name}=\"{}\"", value.text)),
                );
            }
        }
        words
    }

    /// `target` is the value of `$@`.
    pub fn expand(&self, text: &str, target: &str) -> Expanded {
        let mut expanded = Expanded {
            text: String::new(),
            is_exact: true,
        };
        self.expand_into(&mut expanded, text, target, &mut 0);
        expanded
    }

    fn expand_into(
        &self,
        expanded: &mut Expanded,
        mut text: &str,
        target: &str,
        references: &mut usize,
    ) {
        while let Some((before, after)) = text.split_once('$') {
            expanded.text += before;
            let (name, rest) = reference(after);
            text = rest;
            *references += 1;
            let is_within_limits =
                *references <= MAX_REFERENCES && expanded.text.len() <= MAX_EXPANDED_BYTES;
            let is_plain = name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it));
            match (name, self.values.get(name)) {
                ("$", _) => expanded.text.push('$'),
                ("@", _) => expanded.text += target,
                (_, Some(Some(value))) if is_within_limits => {
                    self.expand_into(expanded, value, target, references)
                }
                (_, None) if is_plain => {}
                _ => {
                    expanded.text +=
                        &format!("$({})", name.replace([' ', '\t', ':', '=', '|'], ","));
                    expanded.is_exact = false;
                }
            }
        }
        expanded.text += text;
    }
}

/// What a `$` refers to, and the text after that.
fn reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        depth += i32::from(character == open) - i32::from(character == close);
        if depth == 0 {
            return (&text[1..index], &text[index + 1..]);
        }
    }
    (text, "")
}
