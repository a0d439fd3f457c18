//! A file imports whole packages.

use super::Go;
use crate::git::path;
use crate::lang::Node;
use crate::lang::spec::imports::{Example, Imports};
use crate::lang::spec::modules::User;

impl Imports for Go {
    /// Only an example tells the path of the project's root.
    fn specifier(
        &self,
        _: &User<'_>,
        module: &str,
        example: Option<Example<'_>>,
    ) -> Option<String> {
        let example = example?;
        let root = example
            .specifier
            .strip_suffix(path::parent(example.module))?;
        let whole = path::join(root.trim_end_matches('/'), path::parent(module));
        Some(whole.trim_end_matches('/').to_owned())
    }

    fn statement(&self, _: &User<'_>, specifier: &str, _: &[(&str, &str)]) -> String {
        format!("import \"{specifier}\"")
    }

    fn reference(&self, specifier: &str, member: &str) -> String {
        format!("{}.{member}", path::file_name(specifier))
    }

    fn stays_first(&self, statement: Node<'_>) -> bool {
        statement.kind() == "package_clause"
    }
}
