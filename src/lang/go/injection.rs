//! The judge's statements, written so that they need no import.

use super::Go;
use crate::lang::spec::injection::{Failure, Injection};
use crate::lang::{Node, Source, parameter_names};

impl Injection for Go {
    fn tripwire(&self, _: &str) -> String {
        "if true { go func() { panic(97) }(); select {} }; ".into()
    }

    fn failure(&self, source: &Source, function: Node<'_>, _: Node<'_>) -> Option<Failure> {
        source.field(function, "name").filter(|name| name.starts_with("Test"))?;
        Some(Failure::new(&format!("{}.Fail()", parameter_names(source, function).first()?), ""))
    }
}
