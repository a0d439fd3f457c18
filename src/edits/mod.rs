//! Small edits of a statement, each with an estimate of how often a real fix looks like it.
//!
//! An edit's prior is the rate of its form at one node, times the share of its ingredient among those
//! that could go there. Search tries the likeliest first, and the same number later ranks what passed.

mod boundary;
mod code;
mod collector;
#[cfg(test)]
mod counting;
pub(crate) mod flaws;
mod forms;
mod hints;
mod ingredients;
mod precedence;
mod scope;
mod site;
mod slot;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use self::boundary::Boundary;
pub(crate) use self::hints::{Hints, words};
use self::ingredients::Ingredients;
pub(crate) use self::site::Site;
use crate::lang::Source;
use crate::lang::spec::edits::EditGrammar;
pub(crate) use crate::lang::spec::edits::Form;
pub(crate) use crate::weights::rate::MAX_PRIOR;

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

/// Draws edits for one file.
pub(crate) struct Editor<'a> {
    source: &'a Source,
    grammar: &'static EditGrammar,
    hints: &'a Hints,
    ingredients: Ingredients<'a>,
}

impl<'a> Editor<'a> {
    /// `None` for a language without a grammar table.
    pub fn new(source: &'a Source, hints: &'a Hints) -> Option<Self> {
        let grammar = source.language.spec().edits?;
        Some(Self {
            source,
            grammar,
            hints,
            ingredients: Ingredients::of(source, grammar),
        })
    }

    /// By its index in [`Site::all`].
    pub fn site(&self, index: usize) -> &Site<'a> {
        &self.ingredients.sites[index]
    }

    /// Every edit of the site, the likeliest first. `line_weight` favours some lines of a long statement.
    pub fn edits(&self, site: &Site<'a>, line_weight: &dyn Fn(usize) -> f32) -> Vec<Edit> {
        let scope = scope::Scope::around(self, site);
        let slots = slot::slots(self, site, line_weight);
        let mut collector = collector::Collector::new(self, &scope, site);
        forms::all(&mut collector, &slots);
        collector.finish()
    }
}
