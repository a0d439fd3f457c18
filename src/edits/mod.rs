//! Small edits of a statement, each with an estimate of how often a real fix looks like it.
//!
//! An edit's prior is the rate of its form at one node, times the share of its ingredient among those
//! that could go there. Search tries the likeliest first, and the same number later ranks what passed.

mod forms;
mod grammar;
mod hints;
mod pantry;
mod scope;
mod sink;
mod site;
mod slot;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::grammar::Grammar;
pub(crate) use self::hints::{Hints, words};
use self::pantry::Pantry;
pub(crate) use self::site::Site;
use crate::lang::Source;

/// No edit's prior is higher, which lets a search put off the sites that cannot compete yet.
pub(crate) const MAX_PRIOR: f32 = 0.25;

#[derive(Debug, Clone)]
pub(crate) struct Edit {
    /// Bytes of the source's text.
    pub range: Range<usize>,
    pub text: String,
    pub form: Form,
    pub prior: f32,
    /// It uses a literal that only the tests have, so it may just repeat what they expect.
    pub from_tests: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Operator,
    Number,
    Constant,
    Text,
    Name,
    Attribute,
    Function,
    Operand,
    Swap,
    OffByOne,
    Negate,
    Wrap,
    AddMethod,
    AddArgument,
    AddElement,
    AddOperand,
    AddImport,
    Keyword,
    /// The same condition asked another way: `x is None` for `not x`.
    Retest,
    AddCondition,
    AddStatement,
    Remove,
    Move,
    Revert,
}

impl Form {
    /// One token replaced, or a small addition. The other forms too often pass by dodging the fault.
    pub fn is_trusted(self) -> bool {
        use Form::*;
        !matches!(self, Operand | AddOperand | AddCondition | AddStatement | Remove | Move)
    }

    /// Completes "the fix ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Operator => "uses another operator",
            Self::Number => "uses another number",
            Self::Constant => "uses another constant",
            Self::Text => "changes a string",
            Self::Name => "uses another name",
            Self::Attribute => "uses another attribute",
            Self::Function => "calls another function",
            Self::Operand => "uses another expression",
            Self::Swap => "swaps two values",
            Self::OffByOne => "moves a value by one",
            Self::Negate => "negates a value",
            Self::Wrap => "wraps a value in a call",
            Self::AddMethod => "adds a method call or an attribute",
            Self::AddArgument => "adds an argument",
            Self::AddElement => "adds an element",
            Self::AddOperand => "adds an operand",
            Self::AddImport => "adds an import",
            Self::Keyword => "uses another keyword",
            Self::Retest => "tests the same value another way",
            Self::AddCondition => "adds a condition",
            Self::AddStatement => "adds a statement",
            Self::Remove => "removes code",
            Self::Move => "moves code",
            Self::Revert => "takes back part of the change",
        }
    }
}

/// Draws edits for one file.
pub(crate) struct Editor<'a> {
    source: &'a Source,
    grammar: &'static Grammar,
    hints: &'a Hints,
    pantry: Pantry<'a>,
}

impl<'a> Editor<'a> {
    /// `None` for a language without a grammar table.
    pub fn new(source: &'a Source, hints: &'a Hints) -> Option<Self> {
        let grammar = Grammar::of(source.language)?;
        Some(Self { source, grammar, hints, pantry: Pantry::stock(source, grammar) })
    }

    /// By its index in [`Site::all`].
    pub fn site(&self, index: usize) -> &Site<'a> {
        &self.pantry.sites[index]
    }

    /// Every edit of the site, the likeliest first. `line_weight` favours some lines of a long statement.
    pub fn edits(&self, site: &Site<'a>, line_weight: &dyn Fn(usize) -> f32) -> Vec<Edit> {
        let scope = scope::Scope::around(self, site);
        let slots = slot::slots(self, site, line_weight);
        let mut sink = sink::Sink::new(self, &scope, site);
        forms::all(&mut sink, &slots);
        sink.finish()
    }
}
