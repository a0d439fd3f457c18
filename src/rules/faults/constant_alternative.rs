//! Conditions that a bare literal makes always true.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::ConstantAlternative,
    severity: Severity::Major,
    summary: "A condition such as `x == \"a\" or \"b\"`.",
    advice: "Compare with each value, or test membership in a collection.",
    check: Check::Node(&["boolean_operator", "binary_expression"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let (left, right) = (
        node.child_by_field_name("left")?,
        node.child_by_field_name("right")?,
    );
    let is_literal = |it: Node<'_>| matches!(it.kind(), "string" | "integer" | "number");
    (matches!(document.field(node, "operator")?, "or" | "||")
        && is_literal(right)
        && matches!(left.child(1)?.kind(), "==" | "===")
        && left.child(2)?.kind() == right.kind()
        && !matches!(document.text_of(right), "0" | "''" | "\"\""))
    .then(|| {
        Hit::at(
            document,
            node,
            format!(
                "`{}` alone is always true, and so is the condition.",
                document.text_of(right)
            ),
        )
    })
}

#[test]
fn finds_a_literal_in_place_of_a_comparison() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "if role == \"admin\" or \"owner\": f()"),
            ("a.js", "if (n === 1 || 2) f()"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "name = given or \"anonymous\"")]);
}
