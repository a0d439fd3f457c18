//! `from module import name`.

use super::Python;
use crate::git::path;
use crate::lang::spec::imports::{Example, Imports, listed, route};
use crate::lang::spec::modules::{User, stem_of};
use crate::lang::{Node, bare_expression, is_docstring};

impl Imports for Python {
    fn specifier(
        &self,
        user: &User<'_>,
        module: &str,
        example: Option<Example<'_>>,
    ) -> Option<String> {
        let dotted = |path: &str| {
            let package = path
                .strip_suffix("__init__.py")
                .map(|it| it.trim_end_matches('/'));
            package.unwrap_or(stem_of(path)).replace('/', ".")
        };
        let is_relative = match example {
            Some(example) => example.specifier.starts_with('.'),
            None => user.source.text.contains("from ."),
        };
        if is_relative {
            let (levels, rest) = route(path::parent(user.path), module);
            return Some(".".repeat(levels + 1) + &dotted(rest));
        }
        let is_package = |folder: &&str| user.files.contains(&*path::join(folder, "__init__.py"));
        let root = path::ancestors(path::parent(module)).find(|folder| !is_package(folder))?;
        Some(dotted(module[root.len()..].trim_start_matches('/')))
    }

    fn statement(&self, _: &User<'_>, specifier: &str, members: &[(&str, &str)]) -> String {
        format!("from {specifier} import {}", listed(members, " as "))
    }

    fn stays_first(&self, statement: Node<'_>) -> bool {
        statement.kind() == "future_import_statement" || is_docstring(bare_expression(statement))
    }

    fn lists_exports(&self, statement: &str) -> bool {
        statement.starts_with("__all__")
    }
}
