//! What a branch's condition asks of the input.

use super::{DecisionReader, Guard};
use crate::lang::{
    Literal, Node, bare_expression, canonical, descendants, matches_any, named_children, words,
};

impl DecisionReader<'_> {
    /// `len(name) < 6 or name == "Tannery"`.
    pub(super) fn adds_values_to_a_rule(&self, condition: Node<'_>) -> bool {
        let either = bare_expression(condition);
        let is_for_values = |side: Node<'_>| matches!(self.guard(side, false).1, Guard::Equals(_));
        let is_a_bound = |side: Node<'_>| self.source.text_of(side).contains(['<', '>', '%']);
        matches!(self.source.field(either, "operator"), Some("or" | "||"))
            && matches!(named_children(either)[..], [a, b]
                if is_for_values(b) && is_a_bound(a) || is_for_values(a) && is_a_bound(b))
    }

    /// What a condition asks, and about what. `negated` looks for what makes it false.
    pub(super) fn guard(&self, condition: Node<'_>, negated: bool) -> (String, Guard) {
        let (mut subject, mut values, mut by_size) = (String::new(), Vec::new(), false);
        for node in descendants(condition).filter(Node::is_named) {
            let Some((asked, value)) = self.comparison(node, negated) else {
                continue;
            };
            let code = canonical(self.source, asked);
            if words(self.source.text_of(asked)).any(|word| {
                matches_any(
                    &[
                        "len", "length", "size", "count", "sum", "hash*", "crc32", "md5", "sha*",
                    ],
                    word,
                )
            }) {
                by_size = true;
            } else if !code.contains('%') {
                values.extend(value);
                subject = code;
            }
        }
        let code = self.source.text_of(bare_expression(condition));
        let is_bare = words(code)
            .filter(|word| !matches_any(&["not", "len", "length", "is_empty", "0"], word))
            .count()
            == 1
            && words(code).all(|word| word == "0" || !word.starts_with(char::is_numeric));
        let guard = match () {
            () if !values.is_empty() => Guard::Equals(values),
            () if is_bare => Guard::Presence,
            () if words(code).any(|word| word == "err") => Guard::Fallback,
            () if by_size => Guard::Size,
            () => Guard::Other,
        };
        (subject, guard)
    }

    /// The two sides of `x == 1`, `x in (1, 2)`, `[1, 2].includes(x)` or `x.equals(1)`.
    pub(super) fn comparison<'n>(
        &'n self,
        node: Node<'n>,
        negated: bool,
    ) -> Option<(Node<'n>, Vec<Literal>)> {
        let (left, right, either_way) = match node.kind() {
            "comparison_operator" | "binary_expression" => {
                let operator = node.child(1)?.kind();
                let wanted = if negated {
                    ["!=", "!==", "not in"]
                } else {
                    ["==", "===", "in"]
                };
                wanted.contains(&operator).then_some(())?;
                (
                    node.named_child(0)?,
                    node.named_child(1)?,
                    !operator.ends_with("in"),
                )
            }
            "call_expression" | "call" | "method_invocation" if !negated => {
                let call = self.document.call(node)?;
                let (receiver, argument) = (call.receiver?, *call.args.last()?);
                match call.method {
                    "includes" | "contains" | "has" => (argument, receiver, false),
                    "equals" | "eq" => (receiver, argument, true),
                    "DeepEqual" | "Equal" | "EqualFold" | "isclose" => {
                        (*call.args.first()?, argument, true)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let side = |asked: Node<'n>, value: Node<'n>| {
            Some((
                asked,
                self.constants
                    .literals(self.source, value)
                    .filter(|it| !it.is_empty())?,
            ))
        };
        side(left, right).or_else(|| side(right, left).filter(|_| either_way))
    }
}
