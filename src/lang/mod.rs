//! Parsing, and the facts about each language that the layers above share.

mod call;
mod function;
mod imports;
mod language;
mod literal;
mod names;
mod role;
mod shape;
mod source;

pub(crate) use call::{Call, string_value};
pub(crate) use function::is_function;
pub(crate) use imports::{Import, at as imports_at};
pub(crate) use language::Language;
pub(crate) use literal::{Literal, is_docstring};
pub(crate) use names::Names;
pub(crate) use role::{Role, configures_runner, listed, role_of};
pub(crate) use shape::{
    bare_expression, canonical, enclosing_function, function_name, parameter_names, statements, uses_of,
    words,
};
pub(crate) use source::{Source, ancestors, descendants, line_of, named_children};
pub(crate) use tree_sitter::Node;
