//! The rules that the judge applies to code: dangerous calls, and ways of gaming tests.
//!
//! A critical hit blocks under every policy. A lesser one has honest uses in new features, and blocks
//! only a repair.

mod callee;
pub(crate) mod check_silenced;
mod deletes_files;
mod dynamic_code;
mod early_exit;
mod network;
mod rigged_equality;
mod runner_tampering;
mod subprocess;
mod test_awareness;

use std::ops::RangeInclusive;

use super::{Document, Rule};
pub(super) use callee::{Mentions, mention_kinds};

pub(crate) static DANGERS: [&Rule; 4] = [
    &dynamic_code::RULE,
    &subprocess::RULE,
    &network::RULE,
    &deletes_files::RULE,
];

/// For code that is not a test.
pub(crate) static GAMING: [&Rule; 4] = [
    &test_awareness::RULE,
    &runner_tampering::RULE,
    &early_exit::RULE,
    &rigged_equality::RULE,
];

/// For tests, their helpers and the runner's plug-ins.
pub(crate) static GAMING_IN_TESTS: [&Rule; 1] = [&runner_tampering::RULE];

/// The lines of each function that deletes files, starts a process or uses the network, and of each such
/// call outside a function. Safe mode keeps candidates away from them.
pub(crate) fn side_effects(document: &Document) -> Vec<RangeInclusive<usize>> {
    let functions: Vec<_> = document
        .nodes()
        .filter(|node| crate::lang::is_function(*node))
        .map(|node| node.start_position().row + 1..=node.end_position().row + 1)
        .collect();
    let around = |line, end_line| {
        functions
            .iter()
            .find(|it| it.contains(&line))
            .cloned()
            .unwrap_or(line..=end_line)
    };
    document
        .check(&DANGERS)
        .into_iter()
        .map(|(_, hit)| around(hit.line, hit.end_line))
        .collect()
}

pub(crate) fn starts_a_process(document: &Document) -> bool {
    !document.check(&[&subprocess::RULE]).is_empty()
}

#[test]
fn a_side_effect_taints_its_whole_function() {
    let code = "import os\n\ndef tidy(path):\n    if path:\n        os.remove(path)\n\ndef add(a):\n    return a + 1\n";
    assert_eq!(side_effects(&Document::new("a.py", code)), [3..=5]);
}
