//! Statements that can never run.

use crate::lang::{Node, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::UnreachableCode,
    severity: Severity::Major,
    summary: "A statement straight after `return`, `raise` or `throw`.",
    advice: "Move it before the jump, or delete it.",
    check: Check::Node(
        &["return_statement", "raise_statement", "throw_statement"],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let block = node
        .parent()
        .filter(|it| matches!(it.kind(), "block" | "statement_block" | "statement_list"))?;
    let next = named_children(block)
        .into_iter()
        .find(|it| it.start_byte() >= node.end_byte())?;
    // Declarations are hoisted, and an unreachable `yield` makes a generator.
    let runs = matches!(
        next.kind(),
        "expression_statement" | "return_statement" | "if_statement" | "for_statement"
    );
    (runs && !block.has_error() && !document.text_of(next).starts_with("yield"))
        .then(|| Hit::at(document, next, "This statement can never run."))
}

#[test]
fn finds_code_after_a_jump() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "def f():\n return 1\n close()"),
            ("a.js", "function f() { throw e; close() }"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "def f():\n return\n yield"),
            ("a.js", "function f() { return g(); function g() {} }"),
            ("a.js", "if (a) return; b()"),
        ],
    );
}
