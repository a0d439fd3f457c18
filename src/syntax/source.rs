//! A parsed file, and ways to walk its tree.

use ast_grep_core::tree_sitter::LanguageExt;
use tree_sitter::{Node, Parser, Tree};

use super::Language;

#[derive(Debug)]
pub(crate) struct Source {
    pub language: Language,
    pub text: String,
    tree: Tree,
}

impl Source {
    /// Broken code parses too: see `root().has_error()`.
    pub fn parse(language: Language, text: impl Into<String>) -> Self {
        let text = text.into();
        let mut parser = Parser::new();
        parser.set_language(&language.ast_grep().get_ts_language()).expect("the grammar is compiled in");
        let tree = parser.parse(&text, None).expect("a parser with a language gives a tree");
        Self { language, text, tree }
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    /// The text of one of the node's fields.
    pub fn field(&self, node: Node<'_>, name: &str) -> Option<&str> {
        node.child_by_field_name(name).map(|child| self.text_of(child))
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
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}
