//! Reads expressions in the same way in every language that has edits.

use super::slot::operators_of;
use crate::lang::spec::edits::EditGrammar;
use crate::lang::{Node, Source, named_children};

#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    pub source: &'a Source,
    pub grammar: &'static EditGrammar,
}

/// `left operator right`, each side without its parentheses.
pub(super) struct Binary<'a> {
    pub left: Node<'a>,
    pub operator: String,
    pub right: Node<'a>,
}

impl<'a> Code<'a> {
    /// `None` for a language without a grammar table.
    pub fn of(source: &'a Source) -> Option<Self> {
        let grammar = source.language.spec().edits?;
        Some(Self { source, grammar })
    }

    pub fn text(self, node: Node) -> &'a str {
        self.source.text_of(node)
    }

    pub fn binary(self, node: Node<'a>) -> Option<Binary<'a>> {
        if !self.grammar.binary.contains(&node.kind()) {
            return None;
        }
        let [left, right] = named_children(node)[..] else {
            return None;
        };
        let (_, operator) = operators_of(self.source, self.grammar, node).pop()?;
        Some(Binary {
            left: bare(left),
            operator,
            right: bare(right),
        })
    }

    /// What `not` is applied to.
    pub fn negated(self, node: Node<'a>) -> Option<Node<'a>> {
        let is_negation = self.grammar.unary.contains(&node.kind())
            && self.text(node).starts_with(self.grammar.logic[0].trim());
        is_negation.then(|| node.named_child(0).map(bare))?
    }

    pub fn is_logical(self, operator: &str) -> bool {
        self.grammar.logic[1..].contains(&operator)
    }

    /// A literal with no code inside it.
    pub fn is_fixed(self, node: Node) -> bool {
        self.grammar.is_literal(node.kind()) && !self.text(node).contains('{')
    }
}

/// An expression without the parentheses around it.
pub(super) fn bare(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression"
        && let [inner] = named_children(node)[..]
    {
        node = inner;
    }
    node
}
