//! Reads unified diffs and applies them in memory. Nothing here writes to the repository.

mod apply;
mod binary;
mod names;
mod parse;
mod splice;

pub(crate) use apply::{apply, resolve};
pub(crate) use parse::{FilePatch, MAX_PATCH_BYTES, parse};
