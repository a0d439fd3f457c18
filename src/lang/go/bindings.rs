//! Imports and `:=`.

use super::Go;
use crate::lang::spec::bindings::{Bindings, fields};
use crate::lang::{Import, Node, Source, string_value};

impl Bindings for Go {
    fn imports(&self, source: &Source, node: Node<'_>) -> Option<Vec<Import>> {
        if node.kind() != "import_spec" {
            return None;
        }
        let path = string_value(source, node.child_by_field_name("path")?)?;
        let last = path
            .rsplit('/')
            .find(|part| !is_version(part))?
            .split('.')
            .next()?;
        let local = source.field(node, "name").unwrap_or(last);
        Some(vec![Import::module(
            if local == "." { "*" } else { local },
            path,
            node,
        )])
    }

    fn binding<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        if node.kind() != "short_var_declaration" {
            return None;
        }
        let (names, values) = fields(node, "left", "right")?;
        names.named_child(0).zip(values.named_child(0))
    }
}

fn is_version(part: &str) -> bool {
    part.strip_prefix('v')
        .is_some_and(|digits| digits.parse::<u32>().is_ok())
}
