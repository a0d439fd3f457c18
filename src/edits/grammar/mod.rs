//! What edits need to know about a language: its node kinds, and the words that its fixes tend to use.
//!
//! Lists are words separated by spaces. In a template `$` stands for the expression at hand, and `@`
//! for another one.

mod go;
mod python;
mod rust;
mod script;

use crate::lang::Language;

/// Templates, each with its weight among the others.
pub(super) type Templates = &'static [(&'static str, f32)];

pub(super) struct Grammar {
    /// Nodes whose children are statements.
    pub blocks: &'static str,
    /// Parts of a statement that have a header and a block of their own, such as `elif`.
    pub clauses: &'static str,
    pub functions: &'static str,
    /// Nodes in which no edit is worth making: types, imports, attributes.
    pub opaque: &'static str,
    pub binary: &'static str,
    pub unary: &'static str,
    pub assignments: &'static str,
    pub call: &'static str,
    /// The kind of `object.name`, and its two fields.
    pub member: [&'static str; 3],
    pub index: &'static str,
    pub numbers: &'static str,
    pub strings: &'static str,
    pub constants: &'static str,
    pub collections: &'static str,
    /// Other kinds that are expressions.
    pub expressions: &'static str,
    /// Spellings of `not`, `and` and `or`.
    pub logic: [&'static str; 3],
    /// Operators that stand in for one another; neighbours in a list are the likelier mix-ups.
    pub operators: &'static [&'static str],
    /// Literals that are always worth a try, the first three being true, false and nothing.
    pub literals: &'static [&'static str],
    /// Functions, methods and types that get mixed up.
    pub families: &'static [&'static str],
    pub wrappers: Templates,
    pub methods: Templates,
    /// Questions about one value, for conditions.
    pub questions: Templates,
    /// Ways to ask whether `$` has a value, and whether it has none.
    pub is_there: &'static [&'static str],
    pub is_missing: &'static [&'static str],
    /// Ways to ask nearly the same thing, each of which may replace another.
    pub retests: &'static [&'static [&'static str]],
    /// Well-known functions, and arguments that they are often missing.
    pub arguments: &'static [(&'static str, &'static [&'static str])],
    /// `if $ then @`; a tab stands for one more level of indentation.
    pub guard: &'static str,
    /// What ends a simple statement.
    pub end: &'static str,
}

impl Grammar {
    pub fn of(language: Language) -> Option<&'static Self> {
        match language {
            Language::Python => Some(&python::GRAMMAR),
            Language::Rust => Some(&rust::GRAMMAR),
            Language::Go => Some(&go::GRAMMAR),
            _ => language.is_script().then_some(&script::GRAMMAR),
        }
    }

    pub fn is_value(&self, kind: &str) -> bool {
        kind == "identifier"
            || [self.call, self.member[0], self.index].contains(&kind)
            || [self.binary, self.unary, self.collections, self.expressions]
                .iter()
                .any(|list| has(list, kind))
            || self.is_literal(kind)
    }

    pub fn is_literal(&self, kind: &str) -> bool {
        [self.numbers, self.strings, self.constants].iter().any(|list| has(list, kind))
    }

    /// The others in each family that `name` belongs to.
    pub fn relatives<'a>(&self, name: &'a str) -> impl Iterator<Item = &'static str> + use<'a> {
        let families = self.families.iter().filter(move |family| has(family, name));
        families.flat_map(|family| family.split(' ')).filter(move |other| *other != name)
    }
}

pub(super) fn has(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

/// How tightly an operator binds, alike enough in all these languages to place parentheses by.
pub(super) fn precedence(operator: &str) -> u8 {
    match operator {
        "or" | "||" | "??" => 2,
        "and" | "&&" => 3,
        "not" => 4,
        "|" | "^" | "&" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "//" | "%" | "@" => 9,
        "!" | "~" => 10,
        "**" => 11,
        _ => COMPARISON,
    }
}

pub(super) const COMPARISON: u8 = 5;
/// A name, a literal, a call or anything in brackets.
pub(super) const ATOM: u8 = 12;
