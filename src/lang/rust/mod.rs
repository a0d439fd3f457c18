//! Rust.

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

struct Rust;

pub(super) static SPEC: Spec = Spec {
    extensions: &["rs"],
    grammar: SupportLang::Rust,
    family: Language::Rust,
    enforces_types: true,
    files: &FILES,
    kinds: &KINDS,
    flow: &flow::FLOW,
    bindings: &Rust,
    modules: &Rust,
    imports: &Rust,
    tests: &Rust,
    test_words: &testing::WORDS,
    hazards: &hazards::HAZARDS,
    injection: &Rust,
    edits: Some(&edits::GRAMMAR),
    instrumenter: Some(&Rust),
};

#[rustfmt::skip]
static FILES: Files = Files {
    tests: &["*_test.rs", "*_tests.rs", "test.rs", "tests.rs", "*.snap.new"],
    is_test: None,
    runner_config: &["nextest.toml"],
    manifests: &["Cargo.toml"],
    dependencies: &["cargo.toml", "rust-toolchain", "rust-toolchain.toml"],
    manifests_with_runner_config: &["cargo.toml"],
    installed_folders: &[".cargo"],
    package_roots: &["lib.rs", "mod.rs"],
    index_stems: &["mod"],
};

const MEMBER: Member = Member {
    kind: "field_expression",
    object: "value",
    name: "field",
};

#[rustfmt::skip]
static KINDS: Kinds = Kinds {
    functions: &["function_item", "closure_expression"],
    definitions: &["function_item"],
    blocks: &["block"],
    calls: &["call_expression", "macro_invocation"],
    references: &["identifier", "scoped_identifier"],
    names: &["identifier", "type_identifier", "self", "super", "crate"],
    members: &[MEMBER],
    transparent: &["await_expression", "try_expression", "generic_function", "generic_type"],
    wrappers: &["expression_statement", "parenthesized_expression", "return_expression"],
    strings: &["string_literal", "raw_string_literal"],
    characters: &["char_literal"],
    numbers: &["integer_literal", "float_literal"],
    attributes: &["attribute_item", "inner_attribute_item"],
    handlers: &[],
    scopes: &["source_file", "declaration_list"],
    branches: &["if_expression"],
    items: &["struct_item", "enum_item", "const_item", "static_item"],
    value_holders: &["arguments"],
    tables: &["array_expression", "token_tree"],
    rows: &["tuple_expression", "array_expression", "struct_expression", "token_tree"],
    keyed_cells: &["field_initializer"],
};
