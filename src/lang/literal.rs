//! The values that code spells out, in one shape for every language.

use std::ops::Range;

use super::spec::kinds::KINDS;
use super::{Node, Source, descendants, named_children, string_value};

/// A number's sign is left out: grammars disagree on whether it is part of the literal.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Text(String),
    Number(f64),
}

impl Literal {
    /// `None` unless `node` is a string, a character, a regular expression or a number.
    pub fn at(source: &Source, node: Node<'_>) -> Option<Self> {
        let code = source.text_of(node);
        match node.kind() {
            _ if !node.is_named() => None,
            kind if KINDS.numbers.contains(&kind) => number(code).map(Self::Number),
            kind if KINDS.characters.contains(&kind) => Some(Self::Text(unescape(
                code.trim_start_matches('b').get(1..)?.strip_suffix('\'')?,
            ))),
            "regex_pattern" => Some(Self::Text(
                code.trim_start_matches('^').trim_end_matches('$').into(),
            )),
            _ => string_value(source, node).map(|text| Self::Text(unescape(text))),
        }
    }

    /// Each literal of `node` that lies in these bytes of the file.
    pub fn all_within(source: &Source, node: Node<'_>, bytes: &Range<usize>) -> Vec<Self> {
        let inside = |it: &Node<'_>| bytes.start <= it.start_byte() && it.end_byte() <= bytes.end;
        descendants(node)
            .filter(inside)
            .filter_map(|it| Self::at(source, it))
            .collect()
    }

    pub fn all_in(source: &Source, node: Node<'_>) -> Vec<Self> {
        Self::all_within(source, node, &node.byte_range())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(_) => None,
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{:?}", crate::text::clip(text, 60)),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

/// A string that stands alone as a statement, as documentation does in Python.
pub(crate) fn is_docstring(node: Node<'_>) -> bool {
    node.kind() == "string"
        && node.parent().is_some_and(|parent| {
            matches!(parent.kind(), "block" | "module")
                || parent.kind() == "expression_statement" && named_children(parent).len() == 1
        })
}

fn number(code: &str) -> Option<f64> {
    let digits = code.replace('_', "").to_lowercase();
    let in_base = |prefix, radix| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok();
    let whole = in_base("0x", 16)
        .or_else(|| in_base("0o", 8))
        .or_else(|| in_base("0b", 2));
    let suffix = digits
        .find(|c: char| c.is_ascii_alphabetic() && c != 'e')
        .unwrap_or(digits.len());
    whole
        .map(|whole| whole as f64)
        .or_else(|| digits[..suffix].parse().ok())
}

fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let code = |digits: usize| {
            let point = u32::from_str_radix(escape.get(1..=digits)?, 16).ok()?;
            Some((char::from_u32(point)?, digits + 1))
        };
        let (character, length) = match escape.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some('r') => Some(('\r', 1)),
            Some('x') => code(2),
            Some('u') => code(4),
            Some(plain @ ('\\' | '"' | '\'')) => Some((plain, 1)),
            _ => None,
        }
        .unwrap_or(('\\', 0));
        text.push(character);
        rest = &escape[length..];
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Language;

    #[test]
    fn a_value_is_the_same_however_it_is_spelt() {
        for (language, code) in [
            (Language::Python, r#"f('a"\x62', 1_000.0)"#),
            (Language::TypeScript, r#"f(`a"b`, 1e3)"#),
            (Language::Rust, r##"const A: T = f(r#"a"b"#, 1000u32);"##),
            (
                Language::Go,
                "package a\nvar a = f(\"a\\\"\\u0062\", 0x3e8)",
            ),
        ] {
            let source = Source::parse(language, code);
            let expected = [Literal::Text("a\"b".into()), Literal::Number(1000.0)];
            assert_eq!(Literal::all_in(&source, source.root()), expected, "{code}");
        }
    }
}
