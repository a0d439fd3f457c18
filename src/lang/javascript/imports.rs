//! `import` or `require`, whichever the file uses.

use super::Script;
use crate::git::path;
use crate::lang::spec::imports::{Example, Imports, listed, route};
use crate::lang::spec::modules::{User, stem_of};
use crate::lang::{Language, Node, bare_expression, named_children};

impl Imports for Script {
    fn specifier(
        &self,
        user: &User<'_>,
        module: &str,
        example: Option<Example<'_>>,
    ) -> Option<String> {
        let (levels, rest) = route(path::parent(user.path), module);
        let start = match levels {
            0 => "./".to_owned(),
            _ => "../".repeat(levels),
        };
        let stem = stem_of(rest);
        // Where imports have an extension, a TypeScript source goes by that of its output.
        let extension = match example {
            Some(Example { specifier, .. }) if Language::of(specifier).is_some() => {
                &specifier[stem_of(specifier).len()..]
            }
            None if *self == Self::Plain => &rest[stem.len()..],
            Some(_) | None => "",
        };
        Some(format!("{start}{stem}{extension}"))
    }

    fn statement(&self, user: &User<'_>, specifier: &str, members: &[(&str, &str)]) -> String {
        let source = user.source;
        let quote = match source.text.matches('"').count() > source.text.matches('\'').count() {
            true => '"',
            false => '\'',
        };
        let end = if source.text.contains(';') { ";" } else { "" };
        let is_module = named_children(source.root())
            .iter()
            .any(|it| matches!(it.kind(), "import_statement" | "export_statement"));
        if is_module {
            let members = listed(members, " as ");
            format!("import {{ {members} }} from {quote}{specifier}{quote}{end}")
        } else {
            let members = listed(members, ": ");
            format!("const {{ {members} }} = require({quote}{specifier}{quote}){end}")
        }
    }

    /// `#!` and `'use strict'`.
    fn stays_first(&self, statement: Node<'_>) -> bool {
        statement.kind() == "hash_bang_line" || bare_expression(statement).kind() == "string"
    }
}
