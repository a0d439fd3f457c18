//! JavaScript, TypeScript and TSX, whose trees have the same shapes.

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

use super::spec::Spec;
use super::spec::files::Files;
use super::spec::kinds::{Kinds, Member};
use super::{Language, matches_any};

#[derive(PartialEq)]
enum Script {
    Plain,
    Typed,
}

pub(super) static JAVASCRIPT: Spec = spec(
    &["js", "jsx", "mjs", "cjs"],
    SupportLang::JavaScript,
    &Script::Plain,
);
pub(super) static TYPESCRIPT: Spec = spec(
    &["ts", "mts", "cts"],
    SupportLang::TypeScript,
    &Script::Typed,
);
pub(super) static TSX: Spec = spec(&["tsx"], SupportLang::Tsx, &Script::Typed);

const fn spec(
    extensions: &'static [&'static str],
    grammar: SupportLang,
    script: &'static Script,
) -> Spec {
    Spec {
        extensions,
        grammar,
        family: Language::JavaScript,
        // Test runners strip types without checking them.
        enforces_types: false,
        files: &FILES,
        kinds: &KINDS,
        flow: &flow::FLOW,
        bindings: script,
        modules: script,
        imports: script,
        tests: script,
        test_words: &testing::WORDS,
        hazards: &hazards::HAZARDS,
        injection: script,
        edits: Some(&edits::GRAMMAR),
        instrumenter: Some(script),
    }
}

#[rustfmt::skip]
static FILES: Files = Files {
    tests: &[],
    is_test: Some(has_test_stem),
    runner_config: &[
        "jest.config.*", "jest.setup.*", "jest-preset.*", "vitest.config.*", "vitest.setup.*",
        "vitest.workspace.*", "vite.config.*", "setuptests.*", ".mocharc*", "mocha.opts",
        "karma.conf.*", "playwright.config.*", "cypress.config.*", "ava.config.*",
        "node.config.json", ".taprc", ".nycrc*", ".c8rc*", "babel.config.*", ".babelrc*", ".swcrc",
    ],
    manifests: &["package.json"],
    dependencies: &[
        "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-*.yaml", "*.lockb",
        ".pnpmfile.cjs", ".pnp.*", ".yarnrc*", ".nvmrc", "deno.json", "deno.jsonc",
        "tsconfig*.json", "jsconfig.json",
    ],
    manifests_with_runner_config: &["package.json"],
    installed_folders: &["node_modules", ".yarn"],
    package_roots: &["index.*"],
    index_stems: &["index"],
};

#[rustfmt::skip]
const TEST_STEMS: &[&str] = &[
    "*.test", "*.spec", "*.test-d", "*_test", "*-test", "test-*", "test", "*.cy",
];

fn has_test_stem(path: &str) -> bool {
    let name = crate::git::path::file_name(path).to_lowercase();
    name.rsplit_once('.')
        .is_some_and(|(stem, _)| matches_any(TEST_STEMS, stem))
}

const MEMBER: Member = Member {
    kind: "member_expression",
    object: "object",
    name: "property",
};

#[rustfmt::skip]
static KINDS: Kinds = Kinds {
    functions: &[
        "function_declaration", "generator_function_declaration", "function_expression",
        "generator_function", "arrow_function", "method_definition",
    ],
    definitions: &["function_declaration", "class_declaration"],
    blocks: &["statement_block"],
    calls: &["call_expression", "new_expression"],
    references: &["identifier", "member_expression"],
    names: &["identifier", "type_identifier", "this", "super"],
    members: &[MEMBER],
    transparent: &["await_expression", "non_null_expression", "as_expression", "generic_type"],
    wrappers: &["expression_statement", "parenthesized_expression", "return_statement"],
    strings: &["string", "template_string"],
    characters: &[],
    numbers: &["number"],
    attributes: &[],
    handlers: &["catch_clause"],
    scopes: &["program", "class_body"],
    branches: &["if_statement", "catch_clause"],
    items: &["class_declaration", "variable_declarator"],
    value_holders: &["arguments", "pair", "array", "return_statement", "ternary_expression"],
    tables: &["array", "object"],
    rows: &["pair", "array", "object"],
    keyed_cells: &["pair"],
};
