//! The form of rustc and of Ruff: a headline, and below it an arrow to the place.
//!
//! ```text
//! error[E0308]: mismatched types
//!  --> src/lib.rs:1:16
//! ```

use super::{Pattern, compile, problem};
use crate::report::Problem;

pub(crate) struct Diagnostic<'a> {
    pub headline: &'a str,
    file: &'a str,
    line: &'a str,
    /// The lines below the arrow, up to an empty one.
    pub details: Vec<&'a str>,
}

impl Diagnostic<'_> {
    pub fn problem(&self, rule: Option<&str>, message: &str) -> Problem {
        problem(self.file, self.line, rule, message)
    }
}

/// Only the first arrow of a paragraph counts. The others belong to its notes.
pub(crate) fn all(output: &str) -> Vec<Diagnostic<'_>> {
    static ARROW: Pattern = Pattern::new(|| compile(r"^ *--> ([^:]+)(?::cell \d+)?:(\d+):\d+"));
    let mut diagnostics = Vec::new();
    let mut headline = "";
    let mut lines = output.lines();
    while let Some(text) = lines.next() {
        if let Some(arrow) = ARROW.captures(text) {
            let (_, [file, line]) = arrow.extract();
            let details = lines.by_ref().take_while(|line| !line.is_empty()).collect();
            diagnostics.push(Diagnostic {
                headline: std::mem::take(&mut headline),
                file,
                line,
                details,
            });
        } else if !text.starts_with(' ') {
            // An indented line continues the headline.
            headline = text;
        }
    }
    diagnostics
}
