//! The judge's statements, written so that they need no import.

use super::Go;
use crate::lang::spec::injection::{FailingCheck, Injection};
use crate::lang::{Node, Source, parameter_names};

impl Injection for Go {
    fn abort_statement(&self, _: &str) -> String {
        "if true { go func() { panic(97) }(); select {} }; ".into()
    }

    fn failure(&self, source: &Source, function: Node<'_>, _: Node<'_>) -> Option<FailingCheck> {
        source
            .field(function, "name")
            .filter(|name| name.starts_with("Test"))?;
        Some(FailingCheck::new(
            &format!("{}.Fail()", parameter_names(source, function).first()?),
            "",
        ))
    }
}
