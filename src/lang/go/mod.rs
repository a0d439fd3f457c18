//! Go.

mod bindings;
mod edits;
mod flow;
mod hazards;
mod imports;
mod injection;
mod instrument;
mod modules;
mod testing;

use ast_grep_language::SupportLang;

use super::Language;
use super::spec::Spec;
use super::spec::files::Files;
use super::spec::kinds::{Kinds, Member};

struct Go;

pub(super) static SPEC: Spec = Spec {
    extensions: &["go"],
    grammar: SupportLang::Go,
    family: Language::Go,
    enforces_types: true,
    files: &FILES,
    kinds: &KINDS,
    flow: &flow::FLOW,
    bindings: &Go,
    modules: &Go,
    imports: &Go,
    tests: &Go,
    test_words: &testing::WORDS,
    hazards: &hazards::HAZARDS,
    injection: &Go,
    edits: Some(&edits::GRAMMAR),
    instrumenter: Some(&Go),
};

#[rustfmt::skip]
static FILES: Files = Files {
    tests: &["*_test.go"],
    is_test: None,
    runner_config: &[],
    manifests: &["go.mod"],
    dependencies: &["go.mod", "go.sum", "go.work", "go.work.sum"],
    manifests_with_runner_config: &[],
    installed_folders: &[],
    package_roots: &[],
    index_stems: &[],
};

const MEMBER: Member = Member {
    kind: "selector_expression",
    object: "operand",
    name: "field",
};

#[rustfmt::skip]
static KINDS: Kinds = Kinds {
    functions: &["function_declaration", "method_declaration", "func_literal"],
    definitions: &["function_declaration"],
    blocks: &["block", "statement_list"],
    calls: &["call_expression"],
    references: &["identifier", "selector_expression"],
    names: &["identifier", "type_identifier", "package_identifier"],
    members: &[MEMBER, Member { kind: "qualified_type", object: "package", name: "name" }],
    transparent: &["generic_type"],
    wrappers: &[
        "expression_statement", "parenthesized_expression", "return_statement", "expression_list",
        "literal_element",
    ],
    strings: &["interpreted_string_literal", "raw_string_literal"],
    characters: &["rune_literal"],
    numbers: &["int_literal", "float_literal"],
    attributes: &[],
    handlers: &[],
    scopes: &["source_file"],
    branches: &["if_statement"],
    items: &["type_spec", "const_spec"],
    value_holders: &["argument_list", "literal_element", "return_statement"],
    tables: &["literal_value"],
    rows: &["keyed_element", "literal_element"],
    keyed_cells: &["keyed_element"],
};
