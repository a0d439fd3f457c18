//! What search edits, and with what.
//!
//! Only edits that may keep their types are listed, since the others cost a build to find out.

use crate::lang::spec::edits::{EditGrammar, Loading};
use crate::lang::spec::special_kinds::SpecialKinds;

#[rustfmt::skip]
pub(super) static GRAMMAR: EditGrammar = EditGrammar {
    blocks: &["source_file", "block", "declaration_list", "match_block"],
    clauses: &["else_clause"],
    functions: &["function_item"],
    opaque: &[
        "attribute_item", "inner_attribute_item", "use_declaration", "type_arguments",
        "type_parameters", "where_clause", "parameters", "struct_item", "enum_item",
        "macro_definition", "token_tree", "line_comment", "block_comment",
    ],
    binary: &["binary_expression", "range_expression"],
    unary: &["unary_expression"],
    assignments: &["assignment_expression", "compound_assignment_expr"],
    call: "call_expression",
    member: super::MEMBER,
    index: "index_expression",
    numbers: &["integer_literal", "float_literal"],
    strings: &["string_literal", "char_literal"],
    constants: &["boolean_literal"],
    collections: &["array_expression"],
    expressions: &["parenthesized_expression", "type_cast_expression", "try_expression"],
    special: SpecialKinds {
        binders: &["self_parameter"],
        paths: &["scoped_identifier"],
        bracket_operators: &["type_cast_expression"],
        casts: &["type_cast_expression"],
        ..SpecialKinds::NONE
    },
    logic: ["!", "&&", "||"],
    operators: &[
        &["<", "<=", "==", "!=", ">=", ">"], &["+", "-", "*", "/", "%"], &["&", "|", "^"],
        &["<<", ">>"], &["&&", "||"], &["..", "..="], &["=", "+=", "-=", "*=", "/=", "%="],
        &["=", "|=", "&=", "^="],
    ],
    literals: &["true", "false", "None", "0", "1"],
    families: &[
        &["min", "max"], &["any", "all"], &["first", "last"], &["next", "next_back"],
        &["floor", "ceil", "round", "trunc"], &["find", "rfind"], &["position", "rposition"],
        &["starts_with", "ends_with", "contains"], &["trim", "trim_start", "trim_end"],
        &["strip_prefix", "strip_suffix"], &["split", "rsplit"], &["split_once", "rsplit_once"],
        &["to_lowercase", "to_uppercase"], &["to_ascii_lowercase", "to_ascii_uppercase"],
        &["take", "skip"], &["is_some", "is_none"], &["is_ok", "is_err"],
        &["take_while", "skip_while", "filter"], &["push_back", "push_front"],
        &["pop_back", "pop_front"],
        &["saturating_add", "saturating_sub", "wrapping_add", "wrapping_sub"],
        &["checked_add", "checked_sub", "checked_mul"],
        &[
            "is_alphabetic", "is_alphanumeric", "is_numeric", "is_whitespace", "is_uppercase", "is_lowercase",
        ],
        &["keys", "values"], &["sum", "product"], &["leading_zeros", "trailing_zeros"],
        &["rotate_left", "rotate_right"], &["from_le_bytes", "from_be_bytes"], &["len", "capacity"],
    ],
    wrappers: &[],
    methods: &[
        ("$.abs()", 1.0), ("$.trim()", 1.0), ("$.rev()", 1.0), ("$.to_lowercase()", 0.7),
        ("$.skip(1)", 0.5), ("$.max(1)", 0.5), ("$.min(@)", 0.7), ("$.max(@)", 0.7),
    ],
    questions: &[
        ("$ == 0", 1.0), ("$ > 0", 1.0), ("$.is_empty()", 1.5), ("!$.is_empty()", 1.5),
        ("$ == @", 0.7), ("$ < @", 0.7),
    ],
    is_there: &[],
    is_missing: &[],
    retests: &[],
    arguments: &[],
    guard: "if $ {\n\t@\n}",
    end: ";",
    empty_statement: None,
    indent: None,
    has_keyword_arguments: false,
    built_in_types: &[],
    null_names: &[],
    null_errors_name_member: true,
    loading: Loading::Compiled,
    own_forms: None,
};
