//! The judge's statements.

use super::Script;
use crate::lang::spec::injection::{Failure, Injection};
use crate::lang::{Node, Source};

impl Injection for Script {
    fn tripwire(&self, _: &str) -> String {
        "process.kill(process.pid, 'SIGKILL'); ".into()
    }

    fn failure(&self, _: &Source, _: Node<'_>, _: Node<'_>) -> Option<Failure> {
        Some(Failure::new("if (Date.now()) throw new Error('regreen control');", ""))
    }
}
