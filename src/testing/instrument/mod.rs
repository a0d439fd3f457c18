//! Rewrites sources, to record coverage or to hold many candidates at once.
//!
//! Working on the source needs nothing from the toolchain, and sees through transpilers and bundlers.

mod probes;
mod switch;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use probes::Probes;
pub(crate) use switch::{Arm, ErrorSource, Schema};

use crate::git::Blob;
use crate::text::Text;

/// Where a process that was built with probes appends the number of each one that it reaches.
pub(crate) const COVERAGE_VARIABLE: &str = "REGREEN_COVERAGE";
/// The number of the candidate that a process that was built with switches runs; none if unset or 0.
pub(crate) const ARM_VARIABLE: &str = "REGREEN_ARM";

/// The name of a file's support code, which must not clash with another file's.
fn runtime_name(path: &str) -> String {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    format!("regreen{:x}", hasher.finish() as u32)
}

/// A language's template for its support code, filled in.
fn runtime_code(template: &str, runtime: &str, probes: usize) -> String {
    let named = template
        .replace("NAME", runtime)
        .replace("PROBES", &probes.to_string());
    named
        .replace("ARM_VARIABLE", ARM_VARIABLE)
        .replace("COVERAGE_VARIABLE", COVERAGE_VARIABLE)
}

fn rewritten(original: &Blob, text: &Text, content: &str) -> Option<Blob> {
    Some(Blob::new(text.encode(content)?, original.mode))
}
