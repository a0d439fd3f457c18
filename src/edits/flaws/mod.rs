//! Code that nobody writes on purpose. Weak tests let it through, so an edit must not bring any in.
//!
//! Flaws are only counted, before an edit and after it. So the checks can be blunt: what they wrongly
//! object to in the old code, they object to in the new code too.

mod dead_branches;
mod redundancy;
#[cfg(test)]
mod tests;
mod unused_values;

use super::code::Code;
use crate::lang::Source;

/// How many repeated operands, idle operations, dead branches and unused values the code has.
pub(crate) fn count(source: &Source) -> usize {
    let Some(code) = Code::of(source) else {
        return 0;
    };
    let at = |node| {
        usize::from(redundancy::is_redundant(code, node))
            + dead_branches::count(code, node)
            + unused_values::count(code, node)
    };
    source.nodes().map(at).sum()
}
