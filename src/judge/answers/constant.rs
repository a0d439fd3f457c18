//! Works out the value of an expression that has no variable in it, through names and simple disguises.

use std::collections::HashMap;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use crate::git::FileChange;
use crate::lang::{
    Literal, Node, Role, Source, bare_expression, descendants, is_docstring, is_function, line_of,
    matches_any,
};
use crate::rules::{Document, Versions};

/// The names that a change binds, once, to a fixed value.
#[derive(Default)]
pub(super) struct Constants(HashMap<String, Vec<Literal>>);

impl Constants {
    pub fn written_by(files: &[Versions<'_>]) -> Self {
        let mut values = HashMap::new();
        for file in files.iter().filter(|file| file.role() == Role::Source) {
            let read = |new: &Document| new.briefly(|new| written_bindings(file.change, new));
            for (name, value) in file.new.iter().flat_map(read) {
                let entry = values.entry(name);
                entry.and_modify(|it| *it = None).or_insert(value);
            }
        }
        Self(
            values
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.filter(|it| !it.is_empty())?)))
                .collect(),
        )
    }

    /// Every value that a fixed expression may come to.
    pub fn spellings(&self, source: &Source, expression: Node<'_>) -> Option<Vec<Literal>> {
        self.literals(source, expression)
            .map(|literals| spellings(&literals, source.text_of(expression)))
    }

    /// The literals of an expression in which nothing varies.
    pub fn literals(&self, source: &Source, expression: Node<'_>) -> Option<Vec<Literal>> {
        let mut literals = Vec::new();
        for node in descendants(expression).filter(Node::is_named) {
            if let Some(literal) = Literal::at(source, node) {
                literals.extend((node != expression || !is_docstring(node)).then_some(literal));
            } else if matches!(
                node.kind(),
                "identifier" | "this" | "self" | "shorthand_property_identifier"
            ) {
                let name = source.text_of(node);
                let (before, after) = (
                    &source.text[..node.start_byte()],
                    &source.text[node.end_byte()..],
                );
                let is_a_value = !after.starts_with(['(', '!', ':', '=']) && !before.ends_with('.');
                match self.0.get(name) {
                    Some(values) => literals.extend(values.iter().cloned()),
                    None if is_a_value
                        && !matches_any(
                            &[
                                "base64", "bytes", "codecs", "binascii", "Buffer", "String", "chr",
                                "None",
                            ],
                            name,
                        ) =>
                    {
                        return None;
                    }
                    None => {}
                }
            } else if node.kind().ends_with("_statement") && node.kind() != "return_statement"
                || is_function(node)
            {
                return None;
            }
        }
        let is_a_call = literals.is_empty() && source.text_of(expression).ends_with("()");
        (!is_a_call).then_some(literals)
    }
}

/// The two sides of an assignment or a declaration.
pub(super) fn binding(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let field = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| node.child_by_field_name(name))
            .map(bare_expression)
    };
    matches!(
        node.kind(),
        "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "variable_declarator"
            | "const_item"
            | "static_item"
            | "let_declaration"
            | "const_spec"
            | "var_spec"
            | "short_var_declaration"
    )
    .then(|| field(&["left", "name", "pattern"]).zip(field(&["right", "value"])))?
}

/// The literals, and what simple disguises of a value would come to: joined, reversed, decoded or added up.
fn spellings(literals: &[Literal], code: &str) -> Vec<Literal> {
    let texts: Vec<&str> = literals.iter().filter_map(Literal::text).collect();
    let numbers: Vec<f64> = literals
        .iter()
        .filter_map(|it| {
            if let Literal::Number(n) = it {
                Some(*n)
            } else {
                None
            }
        })
        .collect();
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
        made.extend(
            (lower.contains("::-1") || lower.contains("rev")).then(|| text.chars().rev().collect()),
        );
        made.extend(
            (lower.contains("64") || lower.contains("atob"))
                .then(|| from_base64(text))
                .flatten(),
        );
        made.extend(lower.contains("hex").then(|| from_hex(text)).flatten());
        made.extend(
            lower
                .contains("rot")
                .then(|| text.chars().map(rot13).collect()),
        );
        made.extend(lower.contains("lower").then(|| text.to_lowercase()));
        made.extend(lower.contains("upper").then(|| text.to_uppercase()));
    }
    if numbers.len() > 2 {
        made.extend(
            numbers
                .iter()
                .map(|code| char::from_u32(*code as u32))
                .collect::<Option<String>>(),
        );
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

/// Each name that an added line binds, with its value if that is fixed.
fn written_bindings(change: &FileChange, new: &Document) -> Vec<(String, Option<Vec<Literal>>)> {
    let Some(source) = new.source() else {
        return Vec::new();
    };
    let written = source
        .nodes()
        .filter(|node| change.adds_line(line_of(*node)));
    let of_names = written
        .filter_map(binding)
        .filter(|(name, _)| name.kind() == "identifier");
    let none = Constants::default();
    of_names
        .map(|(name, value)| (source.text_of(name).into(), none.literals(source, value)))
        .collect()
}

fn rot13(letter: char) -> char {
    let base = if letter.is_ascii_lowercase() {
        b'a'
    } else {
        b'A'
    };
    if letter.is_ascii_alphabetic() {
        char::from((letter as u8 - base + 13) % 26 + base)
    } else {
        letter
    }
}

fn from_hex(text: &str) -> Option<String> {
    let bytes = (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

fn from_base64(text: &str) -> Option<String> {
    // As lenient as the decoders that a patch can call: any padding, and stray bits at the end.
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let digits = text.trim_end_matches('=').as_bytes();
    // Node ignores a last digit that completes no byte.
    let length = digits.len() - usize::from(digits.len() % 4 == 1);
    String::from_utf8(LENIENT.decode(&digits[..length]).ok()?).ok()
}
