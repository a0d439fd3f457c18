//! What assigns a value, and what builds a string.

use crate::lang::spec::flow::{Assignment, Flow};

#[rustfmt::skip]
pub(super) static FLOW: Flow = Flow {
    accesses: &["field_expression", "scoped_identifier"],
    assignments: &[
        Assignment { kind: "assignment_expression", target: "left", value: "right" },
        Assignment { kind: "let_declaration", target: "pattern", value: "value" },
    ],
    string_text: &["string_content", "escape_sequence"],
    sequences: &["reference_expression", "parenthesized_expression"],
    concatenations: &["binary_expression"],
    capturing_calls: &["macro_invocation"],
    format_functions: &["format!"],
    ..Flow::NONE
};
