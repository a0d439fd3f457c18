//! A parsed file, and ways to walk its tree.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use ast_grep_core::tree_sitter::LanguageExt;
use tree_sitter::{Node, Parser, Tree};

use super::{Call, Language, Names};

pub(crate) struct Source {
    pub language: Language,
    pub text: String,
    tree: IndexedTree,
    names: OnceLock<Names>,
}

/// The named nodes in source order, each with its parent's position. Walking a tree, and asking it for a
/// parent, cost far more than most checks.
type Index<'a> = Vec<(Node<'a>, u32)>;

self_cell::self_cell!(
    struct IndexedTree {
        owner: Tree,
        #[covariant]
        dependent: Index,
    }
);

impl Source {
    /// Broken code parses too: see `root().has_error()`.
    pub fn parse(language: Language, text: impl Into<String>) -> Self {
        Self::parse_without(language, text, &[])
    }

    /// As if these ranges were blank. Every node keeps its place in `text`.
    pub fn parse_without(
        language: Language,
        text: impl Into<String>,
        left_out: &[Range<usize>],
    ) -> Self {
        let text = text.into();
        let mut parsed = Cow::Borrowed(text.as_bytes());
        for range in left_out {
            let bytes = parsed.to_mut()[range.clone()].iter_mut();
            bytes
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
        let mut parser = Parser::new();
        parser
            .set_language(&language.ast_grep().get_ts_language())
            .expect("the grammar is compiled in");
        let tree = parser
            .parse(parsed, None)
            .expect("a parser with a language gives a tree");
        Self {
            language,
            text,
            tree: IndexedTree::new(tree, index),
            names: OnceLock::new(),
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.borrow_owner().root_node()
    }

    /// Every named node, in source order.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.borrow_dependent().iter().map(|(node, _)| *node)
    }

    /// A named node and the named nodes below it.
    pub fn nodes_in(&self, node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
        let (index, id, span) = (self.tree.borrow_dependent(), node.id(), node.byte_range());
        let first = index.partition_point(|(other, _)| other.start_byte() < span.start);
        let rest = index[first..]
            .iter()
            .map(|(other, _)| *other)
            .skip_while(move |other| other.id() != id);
        rest.take_while(move |other| other.start_byte() < span.end)
    }

    /// The nearest named node above a named one.
    pub fn parent(&self, node: Node<'_>) -> Option<Node<'_>> {
        let index = self.tree.borrow_dependent();
        let first = index.partition_point(|(other, _)| other.start_byte() < node.start_byte());
        let (_, parent) = index[first..]
            .iter()
            .find(|(other, _)| other.id() == node.id())?;
        index.get(*parent as usize).map(|(parent, _)| *parent)
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self))
    }

    /// `None` unless `node` is a call.
    pub fn call<'a>(&'a self, node: Node<'a>) -> Option<Call<'a>> {
        Call::is_kind(node.kind()).then(|| Call::at(self, self.names(), node))?
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    /// The text of one of the node's fields.
    pub fn field(&self, node: Node<'_>, name: &str) -> Option<&str> {
        node.child_by_field_name(name)
            .map(|child| self.text_of(child))
    }
}

fn index(tree: &Tree) -> Index<'_> {
    let (mut nodes, mut cursor) = (Vec::new(), tree.walk());
    // For each level down to the cursor, the position of the nearest named node above it.
    let mut above = vec![u32::MAX];
    loop {
        let (node, mut nearest) = (cursor.node(), above[above.len() - 1]);
        if node.is_named() {
            nodes.push((node, nearest));
            nearest = nodes.len() as u32 - 1;
        }
        if node.named_child_count() > 0 && cursor.goto_first_child() {
            above.push(nearest);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                nodes.shrink_to_fit();
                return nodes;
            }
            above.pop();
        }
    }
}

/// The line on which a node starts, counted from 1.
pub(crate) fn line_of(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

/// The node and all below it, in source order. Iterative, so that deep nesting cannot overflow the stack.
pub(crate) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    let mut done = false;
    std::iter::from_fn(move || {
        let current = (!done).then(|| cursor.node())?;
        if !cursor.goto_first_child() {
            while !done && !cursor.goto_next_sibling() {
                done = !cursor.goto_parent();
            }
        }
        Some(current)
    })
}

/// The node's parent, its parent, and so on.
pub(crate) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Named children, less comments.
pub(crate) fn named_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

#[test]
fn the_index_agrees_with_the_tree() {
    let source = Source::parse(
        Language::Python,
        "def f(a, b=[1, (2)]):\n    # Why.\n    return f'{a.b}' if a not in b else (\n",
    );
    assert!(
        source
            .nodes()
            .eq(descendants(source.root()).filter(Node::is_named))
    );
    assert!(
        source
            .nodes()
            .all(|node| source.parent(node) == ancestors(node).find(Node::is_named))
    );
}
