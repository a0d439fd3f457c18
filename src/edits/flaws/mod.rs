//! Code that nobody writes on purpose. Weak tests let it through, so an edit must not bring any in.
//!
//! Flaws are only counted, before an edit and after it. So the checks can be blunt: what they wrongly
//! object to in the old code, they object to in the new code too.

mod dead_branches;
mod redundancy;
#[cfg(test)]
mod tests;
mod unused_values;

use super::slot::operators_of;
use crate::lang::spec::edits::EditGrammar;
use crate::lang::{Node, Source, named_children};

/// How many repeated operands, idle operations, dead branches and unused values the code has.
pub(crate) fn count(source: &Source) -> usize {
    let Some(grammar) = source.language.spec().edits else {
        return 0;
    };
    let code = Code { source, grammar };
    let at = |node| {
        usize::from(redundancy::is_redundant(code, node))
            + dead_branches::count(code, node)
            + unused_values::count(code, node)
    };
    source.nodes().map(at).sum()
}

#[derive(Clone, Copy)]
struct Code<'a> {
    source: &'a Source,
    grammar: &'static EditGrammar,
}

/// `left operator right`, each side without its parentheses.
struct Binary<'a> {
    left: Node<'a>,
    operator: String,
    right: Node<'a>,
}

impl<'a> Code<'a> {
    fn text(self, node: Node) -> &'a str {
        self.source.text_of(node)
    }

    fn binary(self, node: Node<'a>) -> Option<Binary<'a>> {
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
    fn negated(self, node: Node<'a>) -> Option<Node<'a>> {
        let is_negation = self.grammar.unary.contains(&node.kind())
            && self.text(node).starts_with(self.grammar.logic[0].trim());
        is_negation.then(|| node.named_child(0).map(bare))?
    }

    fn is_logical(self, operator: &str) -> bool {
        self.grammar.logic[1..].contains(&operator)
    }

    /// A literal with no code inside it.
    fn is_fixed(self, node: Node) -> bool {
        self.grammar.is_literal(node.kind()) && !self.text(node).contains('{')
    }
}

fn bare(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression"
        && let [inner] = named_children(node)[..]
    {
        node = inner;
    }
    node
}
