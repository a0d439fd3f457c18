//! `use`, `let` and assignments.

use super::Rust;
use crate::lang::spec::bindings::{Bindings, fields};
use crate::lang::{Import, Node, Source, named_children};

impl Bindings for Rust {
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
        if node.kind() != "use_declaration" {
            return None;
        }
        Some(use_tree(source, node.child_by_field_name("argument")?))
    }

    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        match node.kind() {
            "assignment_expression" => fields(node, "left", "right"),
            "let_declaration" => fields(node, "pattern", "value"),
            _ => None,
        }
    }
}

fn use_tree(source: &Source, tree: Node<'_>) -> Vec<Import> {
    let joined = |prefix: &str, path: Option<Node<'_>>| {
        let parts = prefix
            .split('.')
            .chain(path.map_or("", |path| source.text_of(path)).split("::"));
        parts
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".")
    };
    let (mut imports, mut pending) = (Vec::new(), vec![(String::new(), tree)]);
    while let Some((prefix, node)) = pending.pop() {
        let path = node.child_by_field_name("path");
        match node.kind() {
            "use_list" => pending.extend(
                named_children(node)
                    .into_iter()
                    .rev()
                    .map(|it| (prefix.clone(), it)),
            ),
            "scoped_use_list" => {
                pending.extend(
                    node.child_by_field_name("list")
                        .map(|list| (joined(&prefix, path), list)),
                );
            }
            "use_wildcard" => imports.push(Import::module(
                "*",
                &joined(&prefix, node.named_child(0)),
                node,
            )),
            kind => {
                let full = joined(
                    &prefix,
                    if kind == "use_as_clause" {
                        path
                    } else {
                        Some(node)
                    },
                );
                let full = full.strip_suffix(".self").unwrap_or(&full);
                let (module, name) = full.rsplit_once('.').unwrap_or(("", full));
                imports.push(Import::member(
                    source.field(node, "alias").unwrap_or(name),
                    module,
                    name,
                    node,
                ));
            }
        }
    }
    imports
}
