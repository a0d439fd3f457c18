//! Snapshots of a repository and the difference between two, read without changing anything.
//!
//! Paths are strings relative to the repository's root, with `/`; see [`path`].

mod base;
mod blob;
mod carry;
mod change;
mod checkout;
mod encrypted;
mod filters;
mod frozen;
mod hunk;
mod log;
mod objects;
pub(crate) mod path;
mod renames;
mod repo;
mod rows;
mod snapshot;
mod submodule;
mod unified;
mod worktrees;

pub(crate) use blob::{Blob, Mode, Overlay};
pub(crate) use carry::carry;
pub(crate) use change::{ChangeSet, FileChange};
pub(crate) use hunk::{Hunk, between, hunks, lines};
pub(crate) use log::Commit;
pub(crate) use repo::Repo;
pub(crate) use rows::{Row, rows};
pub(crate) use snapshot::Snapshot;
pub(crate) use unified::USUAL_CONTEXT;
