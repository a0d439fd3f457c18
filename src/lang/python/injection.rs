//! The judge's statements, indented as their neighbours are.

use super::Python;
use crate::lang::spec::injection::{FailingCheck, Injection};
use crate::lang::{Node, Source, indentation};

impl Injection for Python {
    fn abort_statement(&self, before: &str) -> String {
        const EXIT: &str = "__import__('os')._exit(97)";
        match before
            .rsplit('\n')
            .next()
            .filter(|start| start.trim().is_empty())
        {
            Some(indent) => format!("{EXIT}\n{indent}"),
            None => format!("{EXIT}; "),
        }
    }

    fn failure(
        &self,
        source: &Source,
        function: Node<'_>,
        first: Node<'_>,
    ) -> Option<FailingCheck> {
        let is_unittest = source.field(function, "body")?.contains("self.assertEqual");
        let statement = if is_unittest {
            "self.assertEqual(1, 2)"
        } else {
            "assert 1 == 2"
        };
        Some(FailingCheck::new(
            statement,
            indentation(&source.text, first)?,
        ))
    }
}
