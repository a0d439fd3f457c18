//! Parsing, and the facts about each language that the layers above share.

mod language;
mod role;
mod source;

pub(crate) use language::Language;
pub(crate) use role::{Role, configures_runner, listed, role_of};
pub(crate) use source::{Source, ancestors, descendants, line_of, named_children};
pub(crate) use tree_sitter::Node;
