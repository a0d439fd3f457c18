//! `use`.

use super::Rust;
use crate::lang::Node;
use crate::lang::spec::imports::{Example, Imports, listed};
use crate::lang::spec::modules::{User, stem_of};

impl Imports for Rust {
    fn specifier(
        &self,
        user: &User<'_>,
        module: &str,
        example: Option<Example<'_>>,
    ) -> Option<String> {
        let (home, inner) = module.rsplit_once("src/")?;
        let root = match user.path.starts_with(&format!("{home}src/")) {
            true => "crate",
            false => example?.specifier.split("::").next()?,
        };
        let parts = stem_of(inner)
            .split('/')
            .filter(|part| !["mod", "lib", "main"].contains(part));
        Some(Vec::from_iter([root].into_iter().chain(parts)).join("::"))
    }

    fn statement(&self, _: &User<'_>, specifier: &str, members: &[(&str, &str)]) -> String {
        match members {
            [_] => format!("use {specifier}::{};", listed(members, " as ")),
            _ => format!("use {specifier}::{{{}}};", listed(members, " as ")),
        }
    }

    fn spelled(&self, qualified: &str) -> String {
        qualified.replace('.', "::")
    }

    fn stays_first(&self, statement: Node<'_>) -> bool {
        statement.kind() == "inner_attribute_item"
    }
}
