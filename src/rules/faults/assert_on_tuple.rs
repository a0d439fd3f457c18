//! Assertions that cannot fail.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::AssertOnTuple,
    severity: Severity::Major,
    summary: "`assert (condition, message)` in Python.",
    advice: "Remove the parentheses.",
    check: Check::Node(&["assert_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let tuple = node
        .named_child(0)
        .filter(|it| it.kind() == "tuple" && it.named_child_count() > 0)?;
    let hit = Hit::at(
        document,
        node,
        "A tuple is always true, so this assertion cannot fail.",
    );
    let code = document.text_of(tuple);
    Some(if code.contains('\n') {
        hit
    } else {
        hit.replacing(tuple, &code[1..code.len() - 1])
    })
}

#[test]
fn finds_a_parenthesised_message() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.py", "assert (x > 0, \"positive\")")]);
    must_not_match(&RULE, &[("a.py", "assert (x > 0), \"positive\"")]);
}
