//! How values move in a language: what assigns them, and what builds a string from them.

use std::sync::LazyLock;

use super::join;

type Words = &'static [&'static str];

pub(crate) struct Flow {
    /// Kinds that read a member or follow a path.
    pub accesses: Words,
    pub assignments: &'static [Assignment],
    /// Kinds that are literal text inside a string.
    pub string_text: Words,
    /// Kinds that are a string's quotes.
    pub quotes: Words,
    /// Kinds that put their first child's value into a string.
    pub interpolations: Words,
    /// Kinds whose text is that of their children, in order.
    pub sequences: Words,
    /// Kinds that join strings when their operator is `+`.
    pub concatenations: Words,
    /// Kinds that fill in a template when their operator is `%`.
    pub percent_formats: Words,
    /// Kinds that give such a template several arguments.
    pub argument_tuples: Words,
    /// Kinds of call whose template can name a variable.
    pub capturing_calls: Words,
    /// Functions whose first argument is a template for the others.
    pub format_functions: Words,
    /// Code that reads a web request or the page's address.
    pub request_parts: Words,
}

/// A kind that gives a value to a name, and its two fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Assignment {
    pub kind: &'static str,
    pub target: &'static str,
    pub value: &'static str,
}

impl Flow {
    pub const NONE: Self = Self {
        accesses: &[],
        assignments: &[],
        string_text: &[],
        quotes: &[],
        interpolations: &[],
        sequences: &[],
        concatenations: &[],
        percent_formats: &[],
        argument_tuples: &[],
        capturing_calls: &[],
        format_functions: &[],
        request_parts: &[],
    };
}

/// Every language's, joined as in [`KINDS`](super::kinds::KINDS).
pub(crate) static FLOW: LazyLock<Flow> = LazyLock::new(|| Flow {
    accesses: join(|it| it.flow.accesses),
    assignments: join(|it| it.flow.assignments),
    string_text: join(|it| it.flow.string_text),
    quotes: join(|it| it.flow.quotes),
    interpolations: join(|it| it.flow.interpolations),
    sequences: join(|it| it.flow.sequences),
    concatenations: join(|it| it.flow.concatenations),
    percent_formats: join(|it| it.flow.percent_formats),
    argument_tuples: join(|it| it.flow.argument_tuples),
    capturing_calls: join(|it| it.flow.capturing_calls),
    format_functions: join(|it| it.flow.format_functions),
    request_parts: join(|it| it.flow.request_parts),
});
