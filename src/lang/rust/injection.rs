//! The judge's statements.

use super::Rust;
use crate::lang::spec::injection::{FailingCheck, Injection};
use crate::lang::{Node, Source};

impl Injection for Rust {
    fn abort_statement(&self, _: &str) -> String {
        "if true { std::process::exit(97) } ".into()
    }

    fn failure(&self, _: &Source, function: Node<'_>, _: Node<'_>) -> Option<FailingCheck> {
        let failure = FailingCheck::new("assert_eq!(1, 2);", "");
        // The last expression may lack its `;`, and must stay last if it is the test's result.
        let gives_no_result = function.child_by_field_name("return_type").is_none();
        let after_last = failure
            .after_last
            .filter(|_| gives_no_result)
            .map(|code| format!(";{code}"));
        Some(FailingCheck {
            after_last,
            ..failure
        })
    }
}
