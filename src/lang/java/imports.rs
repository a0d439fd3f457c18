//! A file imports classes, one a statement.

use super::Java;
use crate::git::path;
use crate::lang::Node;
use crate::lang::spec::imports::{Example, Imports};
use crate::lang::spec::modules::User;

impl Imports for Java {
    fn specifier(&self, _: &User<'_>, module: &str, _: Option<Example<'_>>) -> Option<String> {
        let (_, below_root) = module.split_once("/java/")?;
        Some(path::parent(below_root).replace('/', "."))
    }

    fn statement(&self, _: &User<'_>, specifier: &str, members: &[(&str, &str)]) -> String {
        let one = |(class, _): &(&str, &str)| format!("import {specifier}.{class};");
        Vec::from_iter(members.iter().map(one)).join(" ")
    }

    fn stays_first(&self, statement: Node<'_>) -> bool {
        statement.kind() == "package_declaration"
    }
}
