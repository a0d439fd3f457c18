//! The functions, types and constants that a file defines outside any function, less its tests.

use super::Document;
use super::testing::embedded_tests;
use crate::lang::spec::kinds::KINDS;
use crate::lang::spec::signature::Signature;
use crate::lang::{Node, ancestors, function_name, is_function, matches_any, words};

pub(crate) struct Definition<'a> {
    pub name: &'a str,
    /// The class or type that it is a member of, or empty.
    pub owner: &'a str,
    pub node: Node<'a>,
}

impl Definition<'_> {
    pub fn is_named_like(&self, other: &Definition<'_>) -> bool {
        (self.owner, self.name) == (other.owner, other.name)
    }

    /// `None` unless it is a function.
    pub fn signature(&self, document: &Document) -> Option<Signature> {
        let source = document.source().filter(|_| is_function(self.node))?;
        source
            .language
            .spec()
            .modules
            .signature_of(source, self.node)
    }
}

pub(crate) fn definitions(document: &Document) -> Vec<Definition<'_>> {
    let Some(source) = document.source() else {
        return Vec::new();
    };
    let (tests, mut found, mut inside_until) = (embedded_tests(document), Vec::new(), 0);
    for node in document.nodes() {
        let is_item = || {
            KINDS.items.contains(&node.kind())
                && !node.child_by_field_name("value").is_some_and(is_function)
        };
        if node.start_byte() < inside_until
            || !(is_function(node) || is_item() || tests.contains(&node))
        {
            continue;
        }
        let name = if is_function(node) {
            function_name(source, node)
        } else {
            document
                .field(node, "name")
                .or(document.field(node, "left"))
        };
        if !node.kind().starts_with("class") {
            inside_until = node.end_byte();
        }
        let is_import =
            node.kind() == "variable_declarator" && document.text_of(node).contains("require(");
        let owner = owner_of(document, node).unwrap_or_default();
        found.extend(
            name.filter(|_| !tests.contains(&node) && !is_import)
                .map(|name| Definition { name, owner, node }),
        );
    }
    found
}

/// The class or type that a node stands in, or that a method names as its receiver.
pub(crate) fn owner_of<'a>(document: &'a Document, node: Node<'a>) -> Option<&'a str> {
    let named = |above: Node<'a>| {
        if let Some(receiver) = document.field(above, "receiver") {
            return words(receiver.split('[').next()?).last();
        }
        let is_class = above != node && matches_any(&["class_de*", "impl_item"], above.kind());
        let name = document
            .field(above, "name")
            .or(document.field(above, "type"));
        name.filter(|_| is_class)
    };
    [node].into_iter().chain(ancestors(node)).find_map(named)
}
