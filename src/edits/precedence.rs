//! Where an expression needs parentheses.

use std::borrow::Cow;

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

pub(super) fn bracketed(text: &str, tightness: u8, binding: u8) -> Cow<'_, str> {
    if tightness < binding {
        Cow::Owned(format!("({text})"))
    } else {
        Cow::Borrowed(text)
    }
}
