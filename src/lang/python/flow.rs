//! What assigns a value, and what builds a string.

use crate::lang::spec::flow::{Assignment, Flow};

#[rustfmt::skip]
pub(super) static FLOW: Flow = Flow {
    accesses: &["attribute"],
    assignments: &[
        Assignment { kind: "assignment", target: "left", value: "right" },
        Assignment { kind: "augmented_assignment", target: "left", value: "right" },
    ],
    string_text: &["string_content", "escape_sequence"],
    quotes: &["string_start", "string_end"],
    interpolations: &["interpolation"],
    sequences: &["string", "concatenated_string", "expression_list", "parenthesized_expression"],
    concatenations: &["binary_operator"],
    percent_formats: &["binary_operator"],
    argument_tuples: &["tuple"],
    request_parts: &[
        "request.args", "request.form", "request.values", "request.GET", "request.POST",
        "request.json", "request.get_json", "request.data", "request.body", "request.cookies",
    ],
    ..Flow::NONE
};
