//! What assigns a value, and what builds a string.

use crate::lang::spec::flow::{Assignment, Flow};

#[rustfmt::skip]
pub(super) static FLOW: Flow = Flow {
    accesses: &["selector_expression"],
    assignments: &[
        Assignment { kind: "short_var_declaration", target: "left", value: "right" },
        Assignment { kind: "assignment_statement", target: "left", value: "right" },
        Assignment { kind: "var_spec", target: "name", value: "value" },
        Assignment { kind: "const_spec", target: "name", value: "value" },
    ],
    string_text: &["escape_sequence"],
    sequences: &["expression_list", "parenthesized_expression"],
    concatenations: &["binary_expression"],
    format_functions: &["fmt.Sprintf"],
    request_parts: &[".URL.Query()", ".FormValue(", ".PathValue("],
    ..Flow::NONE
};
