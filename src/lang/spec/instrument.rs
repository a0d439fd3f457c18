//! How a language spells a coverage probe and a switch between candidates, and where it allows them.
//!
//! A *switch* holds the original code and one *arm* for each candidate, chosen by number at run time.
//! `runtime` is the name of the file's own support code, which no other file's clashes with.

use std::ops::RangeInclusive;

use crate::lang::{Node, Source};

pub(crate) trait Instrumenter: Sync {
    fn statement_kinds(&self) -> &'static StatementKinds;

    /// The statements directly in `node`, if it holds any.
    fn statements<'t>(&self, node: Node<'t>) -> Vec<Node<'t>>;

    /// Whether code here runs when the program does, and is no test's.
    fn can_change(&self, source: &Source, node: Node<'_>) -> bool;

    /// False for a statement that does not run, or that must stay first or next to its neighbour.
    fn can_probe(&self, statement: Node<'_>) -> bool;

    /// A body of `node` that may be written without braces, and how to put a probe before it.
    fn bare_body<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Wrapping)>;

    /// An expression that records that the probe was reached. It must not start with a bracket.
    fn probe(&self, runtime: &str, probe: &Probe<'_>) -> String;

    /// Whether any expression could stand in this node's place, in brackets, and mean the same.
    fn is_free_value(&self, node: Node<'_>) -> bool;

    /// Whether a copy of this code can be an arm. One that does not parse would hide the others' errors.
    fn can_be_arm(&self, source: &Source, code: &str) -> bool;

    /// The text before the original code, and after it.
    fn around_original(&self, runtime: &str, switch: &Switch<'_>) -> [String; 2];

    /// The text before an arm's code, and after it. The compiler's errors are the arm's own from the first
    /// line break on.
    fn around_arm(&self, runtime: &str, switch: &Switch<'_>, number: usize) -> [String; 2];

    fn after_arms(&self, switch: &Switch<'_>) -> &'static str;

    fn support(&self, source: &Source) -> Support;
}

/// Patterns for node kinds.
pub(crate) struct StatementKinds {
    /// Statements that declare a name for the rest of their block.
    pub declarations: &'static [&'static str],
    /// Statements that cannot move into a switch, such as those that are visible before their place.
    pub fixed: &'static [&'static str],
    /// What stands among statements and applies to the next one.
    pub attributes: &'static [&'static str],
}

/// What goes around a probe and its code.
pub(crate) enum Wrapping {
    None,
    Braces,
    Comma,
}

pub(crate) struct Probe<'t> {
    /// The code that it stands before.
    pub node: Node<'t>,
    /// Among all the program's probes.
    pub number: usize,
    pub index_in_file: usize,
}

pub(crate) struct Switch<'t> {
    /// The least node that holds the original code.
    pub node: Node<'t>,
    /// It stands for an expression, and not for statements.
    pub is_value: bool,
    pub arms: RangeInclusive<usize>,
}

/// What an instrumented file carries, so that no module tree or manifest has to change.
#[derive(Default)]
pub(crate) struct Support {
    /// Whole lines for the start of a file with switches.
    pub switch_header: &'static str,
    /// A byte near the top, and text for it that adds no line.
    pub imports: (usize, &'static str),
    /// For the end. `NAME`, `PROBES`, `ARM_VARIABLE` and `COVERAGE_VARIABLE` are filled in.
    pub template: &'static str,
}

/// The children of `node`, if it is a block of one of these kinds, less those of the `ignored` kind.
pub(in crate::lang) fn children_of<'t>(
    node: Node<'t>,
    blocks: &[&str],
    ignored: &str,
) -> Vec<Node<'t>> {
    if !blocks.contains(&node.kind()) {
        return Vec::new();
    }
    let mut children = crate::lang::named_children(node);
    children.retain(|child| child.kind() != ignored);
    children
}
