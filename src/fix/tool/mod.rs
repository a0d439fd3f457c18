//! Repairs that the project's own tools make.

mod compiler;
mod fixers;

pub(super) use self::compiler::CompilerSuggestions;
pub(super) use self::fixers::Fixers;
