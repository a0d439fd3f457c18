//! Imports and assignments.

use super::Python;
use crate::lang::spec::bindings::{Bindings, fields};
use crate::lang::{Import, Node, Source};

impl Bindings for Python {
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
        if !matches!(node.kind(), "import_statement" | "import_from_statement") {
            return None;
        }
        let from = source.field(node, "module_name");
        let mut imports: Vec<Import> = node
            .children_by_field_name("name", &mut node.walk())
            .map(|item| import(source, from, item))
            .collect();
        if imports.is_empty() {
            imports.extend(from.map(|module| Import::module("*", module, node)));
        }
        Some(imports)
    }

    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        match node.kind() {
            "assignment" => fields(node, "left", "right"),
            "as_pattern" => node
                .child_by_field_name("alias")?
                .named_child(0)
                .zip(node.named_child(0)),
            _ => None,
        }
    }
}

fn import(source: &Source, from: Option<&str>, item: Node<'_>) -> Import {
    let name = source.field(item, "name").unwrap_or(source.text_of(item));
    match (from, source.field(item, "alias")) {
        (Some(module), alias) => Import::member(alias.unwrap_or(name), module, name, item),
        (None, Some(alias)) => Import::module(alias, name, item),
        (None, None) => Import::through_root(name, item),
    }
}
