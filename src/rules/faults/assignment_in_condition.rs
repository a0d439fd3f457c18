//! Assignments where a comparison was meant.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::AssignmentInCondition,
    severity: Severity::Major,
    summary: "`if (x = literal)` in JavaScript or Java.",
    advice: "Compare with `===` or `==`.",
    check: Check::Node(&["if_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let inner = node
        .child_by_field_name("condition")?
        .named_child(0)
        .filter(|it| it.kind() == "assignment_expression")?;
    let value = inner.child_by_field_name("right")?;
    if !matches!(
        value.kind(),
        "number" | "string" | "true" | "false" | "null" | "undefined"
    ) {
        return None;
    }
    let hit = Hit::at(
        document,
        inner,
        "This assigns instead of comparing, so the branch is always or never taken.",
    );
    Some(hit.replacing(
        inner.child(1)?,
        if document.is_script() { "===" } else { "==" },
    ))
}

#[test]
fn finds_a_literal_assigned_in_a_condition() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.js", "if (role = \"admin\") {}"),
            ("A.java", "if (done = true) {}"),
        ],
    );
    must_not_match(&RULE, &[("a.js", "if (m = re.exec(s)) {}")]);
}
