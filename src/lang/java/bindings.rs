//! Imports and variables. A variable stands for its declared type, as well as for its value.

use super::Java;
use crate::lang::spec::bindings::{Bindings, fields};
use crate::lang::{Import, Node, Source, named_children};

impl Bindings for Java {
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
        if node.kind() != "import_declaration" {
            return None;
        }
        let parts = named_children(node);
        let path = source.text_of(*parts.first()?);
        if parts.len() > 1 {
            return Some(vec![Import::module("*", path, node)]);
        }
        let (package, name) = path.rsplit_once('.')?;
        Some(vec![Import::member(name, package, name, node)])
    }

    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        match node.kind() {
            "local_variable_declaration" | "field_declaration" => {
                let (declarator, declared_type) = fields(node, "declarator", "type")?;
                Some((declarator.child_by_field_name("name")?, declared_type))
            }
            "formal_parameter" | "resource" => fields(node, "name", "type"),
            "assignment_expression" => fields(node, "left", "right"),
            "variable_declarator" => fields(node, "name", "value"),
            _ => None,
        }
    }
}
