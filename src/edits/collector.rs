//! Collects a site's edits, and shares each form's rate out among its ingredients.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::ingredients::MAX_EXPRESSION_BYTES;
use super::precedence::{ATOM, bracketed};
use super::scope::Scope;
use super::slot;
use super::{Edit, Editor, Form, MAX_PRIOR, Site};
use crate::lang::spec::edits::{Choice, EditGrammar, Slot};
use crate::lang::{Node, Source};
use crate::text::newline_of;
use crate::weights::{counts, place};

/// For choices that are combined with others, which multiplies their number.
pub(super) fn likeliest(mut choices: Vec<Choice>, count: usize) -> Vec<Choice> {
    choices.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    choices.truncate(count);
    choices
}

pub(super) struct Collector<'e, 'a> {
    pub editor: &'e Editor<'a>,
    pub source: &'a Source,
    pub grammar: &'static EditGrammar,
    pub scope: &'e Scope<'a>,
    pub site: &'e Site<'a>,
    newline: &'static str,
    edits: Vec<Edit>,
}

impl<'e, 'a> Collector<'e, 'a> {
    pub fn new(editor: &'e Editor<'a>, scope: &'e Scope<'a>, site: &'e Site<'a>) -> Self {
        let text = &editor.source.text;
        let newline = newline_of(&text[..text.floor_char_boundary(4096)]);
        Self {
            editor,
            source: editor.source,
            grammar: editor.grammar,
            scope,
            site,
            newline,
            edits: Vec::new(),
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.text_of(node)
    }

    /// The node's text, in parentheses unless it binds at least as tightly as `binding`.
    pub fn operand(&self, node: Node, binding: u8) -> Cow<'a, str> {
        bracketed(
            self.text(node),
            slot::tightness(self.source, self.grammar, node),
            binding,
        )
    }

    pub fn atom(&self, node: Node) -> Cow<'a, str> {
        self.operand(node, ATOM)
    }

    /// Offers each choice in place of the slot's whole node.
    pub fn replace(
        &mut self,
        slot: &Slot,
        form: Form,
        rate: f32,
        choices: impl IntoIterator<Item = Choice>,
    ) {
        self.offer(slot, slot.node.byte_range(), form, rate, choices);
    }

    /// Offers each choice in place of `range`. Together they get `rate`, the chance that a fix of this
    /// statement has this form at this place.
    pub fn offer(
        &mut self,
        slot: &Slot,
        range: Range<usize>,
        form: Form,
        rate: f32,
        choices: impl IntoIterator<Item = Choice>,
    ) {
        let present = &self.source.text[range.clone()];
        let choices: Vec<Choice> = choices
            .into_iter()
            .filter(|choice| choice.text != present)
            .collect();
        let total: f32 = choices.iter().map(|choice| choice.weight).sum();
        let rate = rate * counts::correction(form);
        for Choice {
            text,
            weight,
            from_tests,
        } in choices
        {
            let familiarity = if self.is_familiar(slot, &range, &text) {
                place::FAMILIAR
            } else {
                1.0
            };
            let text = if text.contains('\n') {
                text.replace("\r\n", "\n").replace('\n', self.newline)
            } else {
                text
            };
            let prior = rate * slot.weight * familiarity * weight / total;
            self.edits.push(Edit {
                range: range.clone(),
                text,
                form,
                prior,
                from_tests,
            });
        }
    }

    /// Whether the smallest compound expression around the edit would be one that the file already has.
    fn is_familiar(&self, slot: &Slot, range: &Range<usize>, text: &str) -> bool {
        let is_one_token = slot.node.byte_range() == *range && !text.contains(['(', ' ', '[']);
        let around = if is_one_token { slot.parent } else { slot.node }.byte_range();
        if around.start > range.start
            || around.end < range.end
            || around.len() > MAX_EXPRESSION_BYTES
        {
            return false;
        }
        let whole = &self.source.text;
        let edited = [
            &whole[around.start..range.start],
            text,
            &whole[range.end..around.end],
        ]
        .concat();
        edited.len() >= around.len().min(8)
            && self
                .editor
                .ingredients
                .expressions
                .contains_key(edited.as_str())
    }

    /// Forms that arrive at the same text become one edit, under the likeliest of them.
    pub fn finish(mut self) -> Vec<Edit> {
        for edit in &mut self.edits {
            shrink(edit, &self.source.text);
        }
        self.edits.sort_by(|a, b| {
            a.from_tests
                .cmp(&b.from_tests)
                .then(b.prior.total_cmp(&a.prior))
        });
        let mut seen: HashMap<(Range<usize>, String), usize> = HashMap::new();
        let mut merged: Vec<Edit> = Vec::new();
        for edit in self.edits {
            let index = *seen
                .entry((edit.range.clone(), edit.text.clone()))
                .or_insert(merged.len());
            match merged.get_mut(index) {
                Some(first) => first.prior += edit.prior,
                None => merged.push(edit),
            }
        }
        merged
            .iter_mut()
            .for_each(|edit| edit.prior = edit.prior.min(MAX_PRIOR));
        merged.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        merged
    }
}

/// Leaves out the whole words at either end that the edit would only write again.
fn shrink(edit: &mut Edit, whole: &str) {
    let old = &whole[edit.range.clone()];
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let same_start = old
        .char_indices()
        .zip(edit.text.chars())
        .take_while(|((_, a), b)| a == b);
    let start = same_start
        .filter(|((_, a), _)| !is_word(*a))
        .last()
        .map_or(0, |((at, a), _)| at + a.len_utf8());
    let (old, new) = (&old[start..], &edit.text[start..]);
    let same_end = old
        .char_indices()
        .rev()
        .zip(new.chars().rev())
        .take_while(|((_, a), b)| a == b);
    let end = same_end
        .filter(|((_, a), _)| !is_word(*a))
        .last()
        .map_or(0, |((at, _), _)| old.len() - at);
    edit.text = new[..new.len() - end].to_owned();
    edit.range = edit.range.start + start..edit.range.end - end;
}
