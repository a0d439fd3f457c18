//! `import`, `require` and assignments.

use super::Script;
use crate::lang::spec::bindings::{Bindings, fields};
use crate::lang::{Import, Node, Source, named_children, string_value};

impl Bindings for Script {
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
        match node.kind() {
            "import_statement" | "export_statement" => imported(source, node),
            "variable_declarator" => required(source, node),
            _ => None,
        }
    }

    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        match node.kind() {
            "assignment_expression" => fields(node, "left", "right"),
            "variable_declarator" => fields(node, "name", "value"),
            _ => None,
        }
    }

    fn destructured<'a>(&self, source: &'a Source, pattern: Node<'a>) -> Vec<(&'a str, &'a str)> {
        if pattern.kind() == "object_pattern" {
            destructured(source, pattern).collect()
        } else {
            Vec::new()
        }
    }
}

fn imported(source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
    let clause = named_children(node)
        .into_iter()
        .find(|child| child.kind().ends_with("_clause"))?;
    let origin = node
        .child_by_field_name("source")
        .or_else(|| clause.child_by_field_name("source"))?;
    let module = string_value(source, origin)?.trim_start_matches("node:");
    let one = |item: Node<'_>| match item.kind() {
        "identifier" => Some(Import::module(source.text_of(item), module, item)),
        "import_specifier" | "export_specifier" => {
            let name = source.field(item, "name")?;
            let local = source.field(item, "alias").unwrap_or(name);
            Some(match name {
                "default" => Import::module(local, module, item),
                _ => Import::member(local, module, name, item),
            })
        }
        _ => None,
    };
    let items = named_children(clause)
        .into_iter()
        .flat_map(|part| match part.kind() {
            "named_imports" | "namespace_import" => named_children(part),
            _ => vec![part],
        });
    Some(items.filter_map(one).collect())
}

/// `const x = require("m")` and `const { a, b: c } = require("m")`.
fn required(source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
    let call = node
        .child_by_field_name("value")
        .filter(|it| source.field(*it, "function") == Some("require"))?;
    let module = string_value(
        source,
        call.child_by_field_name("arguments")?.named_child(0)?,
    )?;
    let (module, name) = (
        module.trim_start_matches("node:"),
        node.child_by_field_name("name")?,
    );
    Some(match name.kind() {
        "identifier" => vec![Import::module(source.text_of(name), module, node)],
        _ => destructured(source, name)
            .map(|(local, key)| Import::member(local, module, key, node))
            .collect(),
    })
}

/// The local name and the key of each entry in `{ a, b: c }`.
fn destructured<'a>(
    source: &'a Source,
    pattern: Node<'a>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    named_children(pattern)
        .into_iter()
        .filter_map(|entry| match entry.kind() {
            "shorthand_property_identifier_pattern" => {
                Some((source.text_of(entry), source.text_of(entry)))
            }
            "pair_pattern" => Some((source.field(entry, "value")?, source.field(entry, "key")?)),
            _ => None,
        })
}
