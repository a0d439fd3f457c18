//! How a file brings names into scope.

use crate::lang::{Import, Node, Source};

/// [`Names`](crate::lang::Names) asks these of every node.
pub(crate) trait Bindings: Sync {
    /// What `node` imports; `None` unless it is an import.
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>>;

    /// The variable or pattern that `node` binds, and the expression or type that it then stands for.
    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)>;

    /// For a pattern that takes members out of a value: each local name, with its member.
    fn destructured<'a>(&self, _source: &'a Source, _pattern: Node<'a>) -> Vec<(&'a str, &'a str)> {
        Vec::new()
    }
}

/// Two fields of a node, if it has both.
pub(in crate::lang) fn fields<'a>(
    node: Node<'a>,
    first: &str,
    second: &str,
) -> Option<(Node<'a>, Node<'a>)> {
    node.child_by_field_name(first)
        .zip(node.child_by_field_name(second))
}
