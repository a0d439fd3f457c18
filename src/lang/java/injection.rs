//! The judge's statements, written so that the code after them still compiles.

use super::Java;
use crate::lang::spec::injection::{FailingCheck, Injection};
use crate::lang::{Node, Source};

impl Injection for Java {
    fn abort_statement(&self, _: &str) -> String {
        "Runtime.getRuntime().halt(97); ".into()
    }

    fn failure(&self, _: &Source, _: Node<'_>, _: Node<'_>) -> Option<FailingCheck> {
        Some(FailingCheck::new(
            "if (true) throw new AssertionError();",
            "",
        ))
    }
}
