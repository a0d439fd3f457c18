//! Rewrites JavaScript, TypeScript, Rust and Go sources, to record coverage or to hold many candidates at once.
//!
//! Working on the source needs nothing from the toolchain, and sees through transpilers and bundlers.

mod dialect;
mod probes;
mod switch;

pub(crate) use probes::Probes;
pub(crate) use switch::{Arm, Blame, Schema};

use crate::git::Blob;
use crate::text::Text;

/// Where a process that was built with probes appends the number of each one that it reaches.
pub(crate) const COVERAGE_VARIABLE: &str = "REGREEN_COVERAGE";
/// The number of the candidate that a process that was built with switches runs; none if unset or 0.
pub(crate) const ARM_VARIABLE: &str = "REGREEN_ARM";

fn rewritten(original: &Blob, text: &Text, content: &str) -> Option<Blob> {
    Some(Blob::new(text.encode(content)?, original.mode))
}
