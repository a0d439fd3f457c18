//! Edits as models write them: diffs with wrong numbers and text that nearly matches.
//!
//! Matching loosens step by step, and never chooses between two places. Errors are answers for the model.

mod diff;
mod endings;
mod masks;
mod matching;
mod replace;

pub(super) use diff::{FileEdit, Intent, parse};
pub(super) use endings::{plain, saved_like};
pub(super) use masks::unmask;
pub(super) use replace::{apply_hunks, replace};
