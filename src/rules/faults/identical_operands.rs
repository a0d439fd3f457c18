//! Operators with the same thing on both sides.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::IdenticalOperands,
    severity: Severity::Major,
    summary: "A comparison, `and`, `or` or subtraction with identical sides.",
    advice: "One side probably means another variable.",
    check: Check::Node(
        &[
            "comparison_operator",
            "boolean_operator",
            "binary_operator",
            "binary_expression",
        ],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let (left, right) = (
        node.child(0)?,
        node.child(2).filter(|_| node.child_count() == 3)?,
    );
    let code = document.text_of(left);
    if code != document.text_of(right)
        || code.contains(['(', '!', '+'])
        || code.contains("<-")
        || code.starts_with(|c: char| !c.is_alphabetic())
    {
        return None;
    }
    // `x != x`, and `x == x` on a plain name, test for NaN.
    let suspect = match node.child(1)?.kind() {
        "==" | "===" => left.kind() != "identifier",
        operator => ["<", ">", "<=", ">=", "&&", "||", "and", "or", "-"].contains(&operator),
    };
    suspect.then(|| {
        Hit::at(
            document,
            node,
            format!("`{code}` stands on both sides of the operator."),
        )
    })
}

#[test]
fn finds_repeated_operands_but_not_nan_tests() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "a.id == a.id"),
            ("a.go", "x := lo < lo"),
            ("a.rs", "let x = ok && ok;"),
        ],
    );
    must_not_match(
        &RULE,
        &[("a.js", "x !== x"), ("a.py", "next(a) == next(a)\nx * x")],
    );
}
