//! What search edits, and with what.
//!
//! Only edits that may keep their types are listed, since the others cost a build to find out.

use crate::lang::spec::edits::{EditGrammar, Loading};
use crate::lang::spec::special_kinds::SpecialKinds;

#[rustfmt::skip]
pub(super) static GRAMMAR: EditGrammar = EditGrammar {
    blocks: &["source_file", "block", "statement_list"],
    clauses: &[
        "expression_case", "default_case", "type_case", "communication_case", "if_statement",
    ],
    functions: &["function_declaration", "method_declaration", "func_literal"],
    opaque: &[
        "import_declaration", "package_clause", "type_declaration", "parameter_list",
        "type_arguments", "comment",
    ],
    binary: &["binary_expression"],
    unary: &["unary_expression", "inc_statement", "dec_statement"],
    assignments: &["assignment_statement"],
    call: "call_expression",
    member: super::MEMBER,
    index: "index_expression",
    numbers: &["int_literal", "float_literal"],
    strings: &["interpreted_string_literal", "raw_string_literal", "rune_literal"],
    constants: &["true", "false", "nil"],
    collections: &["literal_value"],
    expressions: &["parenthesized_expression", "slice_expression"],
    special: SpecialKinds {
        parameter_lists: &["parameter_list"],
        loosest: &["expression_list"],
        bare_lists: &["expression_list"],
        ..SpecialKinds::NONE
    },
    logic: ["!", "&&", "||"],
    operators: &[
        &["<", "<=", "==", "!=", ">=", ">"], &["+", "-", "*", "/", "%"], &["&", "|", "^"],
        &["<<", ">>"], &["&&", "||"], &["=", "+=", "-=", "*=", "/=", "%="],
        &["=", "|=", "&=", "^="], &["++", "--"],
    ],
    literals: &["true", "false", "nil", "0", "1", "-1", "\"\""],
    families: &[
        &["min", "max"], &["Min", "Max"], &["len", "cap"], &["Floor", "Ceil", "Round", "Trunc"],
        &["HasPrefix", "HasSuffix", "Contains"], &["Index", "LastIndex"],
        &["IndexByte", "LastIndexByte"],
        &["TrimPrefix", "TrimSuffix", "TrimLeft", "TrimRight", "Trim"], &["ToLower", "ToUpper"],
        &["Before", "After", "Equal"], &["IsLetter", "IsDigit", "IsSpace", "IsUpper", "IsLower"],
        &["Split", "SplitAfter"], &["BigEndian", "LittleEndian"], &["QueryEscape", "PathEscape"],
    ],
    wrappers: &[
        ("strings.TrimSpace($)", 1.0), ("strings.ToLower($)", 1.0), ("math.Abs($)", 1.0),
        ("len($)", 0.3),
    ],
    methods: &[("$[1:]", 1.0), ("$[:@]", 0.5), ("$[@:]", 0.5)],
    questions: &[
        ("$ == nil", 2.0), ("$ != nil", 2.0), ("$ == 0", 1.0), ("$ > 0", 1.0), ("$ < 0", 0.7),
        ("$ == \"\"", 1.0), ("len($) == 0", 1.0), ("len($) > 0", 1.0), ("$ == @", 0.7),
        ("$ < @", 0.7),
    ],
    is_there: &["$ != nil"],
    is_missing: &["$ == nil"],
    retests: &[],
    arguments: &[],
    guard: "if $ {\n\t@\n}",
    end: "",
    empty_statement: None,
    indent: None,
    has_keyword_arguments: false,
    built_in_types: &[],
    null_names: &["nil"],
    null_errors_name_member: false,
    loading: Loading::Compiled,
    own_forms: None,
};
