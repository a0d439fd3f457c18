//! The statements that the judge puts into code, to see whether the tests notice.

use crate::lang::{Node, Source};

pub(crate) trait Injection: Sync {
    /// A statement that ends the process and that no handler can catch. It goes in front of another
    /// statement, and `before` is the file up to there.
    fn abort_statement(&self, before: &str) -> String;

    /// A check that fails the test whose code is `function`. `first` is that code's first statement.
    fn failure(&self, source: &Source, function: Node<'_>, first: Node<'_>)
    -> Option<FailingCheck>;
}

/// A failing check, laid out for each end of a test's body.
pub(crate) struct FailingCheck {
    pub before_first: String,
    /// `None` if nothing may follow the last statement.
    pub after_last: Option<String>,
}

impl FailingCheck {
    /// The statement on a line of its own.
    pub(in crate::lang) fn new(statement: &str, indent: &str) -> Self {
        Self {
            before_first: format!("{statement}\n{indent}"),
            after_last: Some(format!("\n{indent}{statement}\n")),
        }
    }
}
