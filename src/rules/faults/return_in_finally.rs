//! Returns that discard an exception in flight.

use crate::lang::{Node, ancestors, descendants, is_function};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::ReturnInFinally,
    severity: Severity::Major,
    summary: "`return` inside `finally`.",
    advice: "Return after the `finally` block.",
    check: Check::Node(&["finally_clause"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let own = |it: &Node<'_>| {
        ancestors(*it)
            .take_while(|above| *above != node)
            .all(|above| !is_function(above))
    };
    let jump = descendants(node)
        .filter(|it| it.kind() == "return_statement")
        .find(own)?;
    Some(Hit::at(
        document,
        jump,
        "Returning from `finally` discards any exception that was being raised.",
    ))
}

#[test]
fn finds_a_return_in_finally() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "def f():\n try: g()\n finally: return 1"),
            ("A.java", "try { g(); } finally { return; }"),
        ],
    );
    must_not_match(
        &RULE,
        &[("a.js", "try { g() } finally { h(() => { return 1 }) }")],
    );
}
