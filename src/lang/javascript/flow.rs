//! What assigns a value, and what builds a string.

use crate::lang::spec::flow::{Assignment, Flow};

#[rustfmt::skip]
pub(super) static FLOW: Flow = Flow {
    accesses: &["member_expression"],
    assignments: &[
        Assignment { kind: "assignment_expression", target: "left", value: "right" },
        Assignment { kind: "augmented_assignment_expression", target: "left", value: "right" },
        Assignment { kind: "variable_declarator", target: "name", value: "value" },
    ],
    string_text: &["string_fragment", "escape_sequence"],
    interpolations: &["template_substitution"],
    sequences: &["string", "template_string", "parenthesized_expression"],
    concatenations: &["binary_expression"],
    format_functions: &["util.format"],
    request_parts: &[
        "request.query", "request.params", "request.body", "request.cookies", "req.query",
        "req.body", "req.params", "req.cookies", "ctx.query", "location.hash", "location.search",
    ],
    ..Flow::NONE
};
