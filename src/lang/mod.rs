//! Parsing, and all that is known of each language.
//!
//! - `language` has the one list of languages.
//! - `spec` says what a language must supply, one file for each concern.
//! - `python`, `javascript`, `rust`, `go` and `java` supply it, in files of the same names.
//! - The rest reads syntax trees in the same way for every language.
//!
//! Code above this module asks a language, as in `language.spec().tests.case(..)`, and names none.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

mod call;
pub(crate) mod import_edits;
mod language;
mod literal;
mod names;
mod pattern;
mod role;
mod shape;
mod source;
pub(crate) mod spec;

pub(crate) use call::{Call, string_value};
pub(crate) use language::Language;
pub(crate) use literal::{Literal, is_docstring};
pub(crate) use names::{Import, Names};
pub(crate) use pattern::matches_any;
pub(crate) use python::fingerprint::Fingerprint;
pub(crate) use role::{
    Role, configures_runner, holds_secrets, is_in_test_folder, is_prose, role_of,
};
pub(crate) use shape::{
    bare_expression, canonical, enclosing_function, function_name, indentation, is_function,
    next_statement, parameter_names, previous_statement, statements, uses_of, whole_lines, words,
};
pub(crate) use source::{Source, ancestors, descendants, line_of, named_children};
pub(crate) use tree_sitter::Node;
