//! What assigns a value, and what builds a string.

use crate::lang::spec::flow::{Assignment, Flow};

#[rustfmt::skip]
pub(super) static FLOW: Flow = Flow {
    accesses: &["field_access", "scoped_identifier"],
    assignments: &[
        Assignment { kind: "assignment_expression", target: "left", value: "right" },
        Assignment { kind: "variable_declarator", target: "name", value: "value" },
    ],
    string_text: &["string_fragment", "escape_sequence"],
    sequences: &["parenthesized_expression"],
    concatenations: &["binary_expression"],
    format_functions: &["String.format"],
    request_parts: &["request.getParameter(", "req.getParameter("],
    ..Flow::NONE
};
