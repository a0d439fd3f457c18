//! Edits as models write them: diffs with wrong numbers and text that nearly matches.
//!
//! Matching loosens step by step, and never chooses between two places. Errors are answers for the model.

mod diff;
mod endings;
mod masks;
mod matching;
mod replace;

pub(crate) use diff::{FileEdit, Intent, parse};
pub(crate) use endings::{plain, saved_like};
pub(crate) use masks::unmask;
pub(crate) use replace::{apply_hunks, replace};
