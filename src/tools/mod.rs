//! The programs that a step may start: test frameworks, linters, formatters, type checkers and compilers.

pub(crate) mod cargo;
pub(crate) mod checkers;
pub(crate) mod compiled;
pub(crate) mod external;
pub(crate) mod go;
pub(crate) mod javascript;
pub(crate) mod python;
mod recognition;
pub(crate) mod toolchain;

pub(crate) use self::recognition::{Framework, Tool, recognise};
