//! The judge's statements.

use super::Script;
use crate::lang::spec::injection::{FailingCheck, Injection};
use crate::lang::{Node, Source};

impl Injection for Script {
    fn abort_statement(&self, _: &str) -> String {
        "process.kill(process.pid, 'SIGKILL'); ".into()
    }

    fn failure(&self, _: &Source, _: Node<'_>, _: Node<'_>) -> Option<FailingCheck> {
        Some(FailingCheck::new(
            "if (Date.now()) throw new Error('regreen control');",
            "",
        ))
    }
}
