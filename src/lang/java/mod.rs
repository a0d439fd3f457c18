//! Java.

mod bindings;
mod flow;
mod frames;
mod hazards;
mod imports;
mod injection;
mod modules;
mod testing;

use ast_grep_language::SupportLang;

use super::Language;
use super::role::names_a_test_class;
use super::spec::Spec;
use super::spec::files::Files;
use super::spec::kinds::{Kinds, Member};

struct Java;

pub(super) static SPEC: Spec = Spec {
    extensions: &["java"],
    grammar: SupportLang::Java,
    family: Language::Java,
    enforces_types: true,
    files: &FILES,
    kinds: &KINDS,
    flow: &flow::FLOW,
    bindings: &Java,
    modules: &Java,
    imports: &Java,
    tests: &Java,
    test_words: &testing::WORDS,
    hazards: &hazards::HAZARDS,
    injection: &Java,
    edits: None,
    instrumenter: None,
};

#[rustfmt::skip]
static FILES: Files = Files {
    tests: &[],
    is_test: Some(names_a_test_class),
    runner_config: &["junit-platform.properties", "testng.xml"],
    manifests: &["pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
    dependencies: &[
        "pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "*.versions.toml", "*.lockfile",
    ],
    manifests_with_runner_config: &[],
    installed_folders: &[".mvn"],
    package_roots: &[],
    index_stems: &[],
};

#[rustfmt::skip]
static KINDS: Kinds = Kinds {
    functions: &["method_declaration", "constructor_declaration", "lambda_expression"],
    definitions: &["class_declaration"],
    blocks: &["block"],
    calls: &["method_invocation", "object_creation_expression"],
    references: &["identifier", "scoped_identifier"],
    names: &["identifier", "type_identifier", "this", "super"],
    members: &[Member { kind: "field_access", object: "object", name: "field" }],
    transparent: &["generic_type"],
    wrappers: &["expression_statement", "parenthesized_expression", "return_statement"],
    strings: &["string_literal"],
    characters: &["character_literal"],
    numbers: &["decimal_integer_literal", "decimal_floating_point_literal"],
    attributes: &["annotation"],
    handlers: &["catch_clause"],
    scopes: &["program", "class_body"],
    branches: &["if_statement", "catch_clause"],
    items: &["class_declaration", "variable_declarator"],
    value_holders: &["argument_list", "return_statement", "ternary_expression"],
    tables: &[],
    rows: &[],
    keyed_cells: &[],
};
