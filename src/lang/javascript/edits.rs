//! What search edits, and with what.

use crate::lang::spec::edits::{EditGrammar, Loading};
use crate::lang::spec::special_kinds::SpecialKinds;

#[rustfmt::skip]
pub(super) static GRAMMAR: EditGrammar = EditGrammar {
    blocks: &["program", "statement_block", "class_body", "switch_body"],
    clauses: &[
        "else_clause", "catch_clause", "finally_clause", "if_statement", "return_statement",
        "expression_statement",
    ],
    functions: &[
        "function_declaration", "function_expression", "arrow_function", "method_definition",
        "generator_function_declaration",
    ],
    opaque: &[
        "type_annotation", "type_arguments", "type_parameters", "import_statement",
        "interface_declaration", "type_alias_declaration", "comment",
    ],
    binary: &["binary_expression"],
    unary: &["unary_expression", "update_expression"],
    assignments: &["assignment_expression", "augmented_assignment_expression"],
    call: "call_expression",
    member: super::MEMBER,
    index: "subscript_expression",
    numbers: &["number"],
    strings: &["string", "template_string", "regex"],
    constants: &["true", "false", "null", "undefined"],
    collections: &["array"],
    expressions: &[
        "parenthesized_expression", "ternary_expression", "new_expression", "await_expression",
        "object", "this",
    ],
    special: SpecialKinds {
        docstrings: &["string"],
        loosest: &["ternary_expression"],
        regexes: &["regex"],
        ..SpecialKinds::NONE
    },
    logic: ["!", "&&", "||"],
    operators: &[
        &["<", "<=", "===", "!==", ">=", ">"], &["==", "===", "!==", "!="], &["==", "!="],
        &["+", "-", "*", "/", "%", "**"], &["&", "|", "^"], &["<<", ">>", ">>>"],
        &["&&", "||", "??"], &["=", "+=", "-=", "*=", "/=", "%="], &["=", "|=", "&=", "^="],
        &["++", "--"],
    ],
    literals: &["true", "false", "null", "undefined", "0", "1", "-1", "''", "[]"],
    families: &[
        &["min", "max"], &["floor", "ceil", "round", "trunc", "abs"], &["some", "every"],
        &["map", "filter", "forEach", "flatMap"], &["find", "findIndex", "findLast"],
        &["push", "unshift", "concat"], &["pop", "shift"],
        &["slice", "splice", "substring", "substr"], &["indexOf", "lastIndexOf", "includes"],
        &["startsWith", "endsWith", "includes"], &["trim", "trimStart", "trimEnd"],
        &["padStart", "padEnd"], &["toLowerCase", "toUpperCase"], &["replace", "replaceAll"],
        &["keys", "values", "entries"], &["parseInt", "parseFloat", "Number"],
        &["isNaN", "isFinite", "isInteger"], &["charAt", "charCodeAt", "codePointAt"],
        &["test", "exec", "match"], &["length", "size"], &["call", "apply", "bind"],
        &["has", "get", "delete"], &["encodeURI", "encodeURIComponent"],
        &["decodeURI", "decodeURIComponent"], &["Error", "TypeError", "RangeError"],
    ],
    wrappers: &[
        ("Number($)", 2.0), ("String($)", 2.0), ("Math.abs($)", 2.0), ("Math.floor($)", 1.5),
        ("Math.round($)", 1.0), ("Math.ceil($)", 0.7), ("Boolean($)", 0.7), ("Math.max($, 0)", 0.7),
        ("Math.max($, @)", 0.7), ("Math.min($, @)", 0.7), ("[...$]", 1.0), ("[$]", 0.5),
        ("Object.keys($)", 0.4), ("(await $)", 1.0),
    ],
    methods: &[
        ("$.length", 3.0), ("$.trim()", 2.0), ("$.toLowerCase()", 2.0), ("$()", 1.5),
        ("$.slice()", 1.0), ("$.toString()", 1.0), ("$.toUpperCase()", 0.7), ("$.slice(1)", 0.7),
        ("$.reverse()", 0.4), ("$.sort()", 0.4), ("$[0]", 1.5), ("$[1]", 0.5), ("$[@]", 0.7),
    ],
    questions: &[
        ("$", 3.0), ("!$", 3.0), ("$ == null", 1.0), ("$ != null", 1.0), ("$ === undefined", 1.0),
        ("$ !== undefined", 1.0), ("$ === null", 0.7), ("$ !== null", 0.7), ("$ === 0", 0.7),
        ("$ > 0", 0.7), ("$ < 0", 0.7), ("$.length > 0", 0.5), ("$.length === 0", 0.5),
        ("typeof $ === 'string'", 0.4), ("Array.isArray($)", 0.4), ("$ === @", 1.0),
        ("$ !== @", 1.0), ("$ < @", 0.8),
    ],
    is_there: &["$", "$ != null", "$ !== undefined"],
    is_missing: &["!$", "$ == null", "$ === undefined"],
    retests: &[
        &["$", "$ != null", "$ !== undefined", "$ !== null"],
        &["!$", "$ == null", "$ === undefined", "$ === null"],
    ],
    arguments: &[
        (&["parseInt", "toString"], &["10", "16", "2"]),
        (&["sort"], &["(a, b) => a - b", "(a, b) => b - a"]),
    ],
    guard: "if ($) {\n\t@\n}",
    end: ";",
    empty_statement: None,
    indent: None,
    has_keyword_arguments: false,
    built_in_types: &[],
    null_names: &["undefined", "null"],
    null_errors_name_member: true,
    loading: Loading::Switched,
    own_forms: None,
};
