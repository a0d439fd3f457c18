//! Python.

mod bindings;
mod edits;
pub(super) mod fingerprint;
mod flow;
mod forms;
mod hazards;
mod imports;
mod injection;
mod modules;
mod testing;

use ast_grep_language::SupportLang;

use super::Language;
use super::spec::Spec;
use super::spec::files::Files;
use super::spec::kinds::{Kinds, Member};

struct Python;

pub(super) static SPEC: Spec = Spec {
    extensions: &["py", "pyi", "pyw"],
    grammar: SupportLang::Python,
    family: Language::Python,
    enforces_types: false,
    files: &FILES,
    kinds: &KINDS,
    flow: &flow::FLOW,
    bindings: &Python,
    modules: &Python,
    imports: &Python,
    tests: &Python,
    test_words: &testing::WORDS,
    hazards: &hazards::HAZARDS,
    injection: &Python,
    edits: Some(&edits::GRAMMAR),
    // The driver traces and patches the running interpreter.
    instrumenter: None,
};

#[rustfmt::skip]
static FILES: Files = Files {
    tests: &["test_*.py", "*_test.py", "*_tests.py", "test.py", "tests.py", "*.ambr"],
    is_test: None,
    runner_config: &[
        "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini",
        "tox.toml", "noxfile.py", ".coveragerc", "sitecustomize.py", "usercustomize.py", "*.pth",
    ],
    manifests: &["pyproject.toml", "setup.py", "manage.py"],
    dependencies: &[
        "pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "requirements*.in",
        "*requirements.txt", "constraints*.txt", "pipfile", "environment.yml", "environment.yaml",
        "uv.toml", "pip.conf", "pylock*.toml", ".python-version",
    ],
    manifests_with_runner_config: &["pyproject.toml", "setup.cfg"],
    installed_folders: &[
        "site-packages", "dist-packages", ".venv", ".tox", ".nox", "__pypackages__", "*.dist-info",
        "*.egg-info",
    ],
    package_roots: &["__init__.*"],
    index_stems: &["__init__"],
};

const MEMBER: Member = Member {
    kind: "attribute",
    object: "object",
    name: "attribute",
};

#[rustfmt::skip]
static KINDS: Kinds = Kinds {
    functions: &["function_definition", "lambda"],
    definitions: &["function_definition", "class_definition"],
    blocks: &["block"],
    calls: &["call"],
    references: &["identifier", "attribute"],
    names: &["identifier"],
    members: &[MEMBER],
    transparent: &["await", "generic_type"],
    wrappers: &[
        "expression_statement", "parenthesized_expression", "return_statement", "expression_list",
    ],
    strings: &["string"],
    characters: &[],
    numbers: &["integer", "float"],
    attributes: &[],
    handlers: &["except_clause"],
    scopes: &["module"],
    branches: &["if_statement", "elif_clause", "except_clause", "case_clause"],
    items: &["class_definition", "assignment"],
    value_holders: &[
        "argument_list", "keyword_argument", "pair", "list", "tuple", "set", "default_parameter",
        "return_statement", "conditional_expression", "boolean_operator", "lambda",
    ],
    tables: &["list", "tuple", "dictionary"],
    rows: &["list", "tuple", "dictionary", "pair", "call"],
    keyed_cells: &["pair", "keyword_argument"],
};
