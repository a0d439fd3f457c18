//! What the forms that only one language has may ask of the editor.

use std::ops::Range;

use super::elements::more_elements;
use crate::edits::Form;
use crate::edits::collector::Collector;
use crate::edits::scope::likeness;
use crate::lang::spec::edits::{Choice, EditContext, Slot, choice};
use crate::lang::{Node, Source};
use crate::weights::{nearness, weight};

impl<'a> EditContext<'a> for Collector<'_, 'a> {
    fn source(&self) -> &'a Source {
        self.source
    }

    fn is_statement_of_function(&self, node: Node<'a>) -> bool {
        node == self.site.node && self.site.is_in_function()
    }

    fn values(&self, count: usize) -> Vec<Choice> {
        self.scope
            .values
            .iter()
            .take(count)
            .map(|value| choice(value.text, value.weight))
            .collect()
    }

    fn more_like(&self, element: Node<'a>) -> Vec<Choice> {
        more_elements(self, &[element])
    }

    fn other_keywords(&self, function: &str, present: &str) -> Vec<Choice> {
        let ingredients = &self.editor.ingredients;
        let declared = ingredients.signatures.get(function).into_iter().flatten();
        let mut choices: Vec<_> = declared
            .map(|other| choice(*other, likeness(present, other)))
            .collect();
        for other in ingredients.names.keys() {
            let likeness = likeness(present, other);
            choices.extend(
                (likeness > nearness::MIN_LIKENESS_OF_KEYWORD)
                    .then(|| choice(*other, weight::UNDECLARED_KEYWORD * likeness)),
            );
        }
        choices
    }

    fn lacks_import(&self, name: &str, error: &str) -> bool {
        let hints = self.editor.hints;
        hints.names.contains(name)
            && (hints.has_problems || hints.errors.iter().any(|raised| raised == error))
            && !self.editor.ingredients.imported.contains(&name)
    }

    fn offer(
        &mut self,
        slot: &Slot<'a>,
        range: Range<usize>,
        form: Form,
        rate: f32,
        choices: Vec<Choice>,
    ) {
        Collector::offer(self, slot, range, form, rate, choices);
    }
}
