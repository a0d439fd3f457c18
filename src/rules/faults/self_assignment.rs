//! Assignments that change nothing.

use crate::lang::{Language, Node};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::SelfAssignment,
    severity: Severity::Major,
    summary: "A field assigned to itself, or a Java parameter assigned to itself.",
    advice: "One side probably means another variable.",
    check: Check::Node(
        &[
            "assignment",
            "assignment_expression",
            "assignment_statement",
        ],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let left = document.field(node, "left")?;
    let plain = document
        .field(node, "operator")
        .is_none_or(|operator| operator == "=");
    // In scripts, a setter can give it an effect; in Python, `x = x` exports a name from a class body.
    let pointless = if document.is_script() {
        left.starts_with("this.")
    } else {
        !document.is(Language::Python) || left.starts_with("self.")
    };
    (plain && pointless && document.field(node, "right")? == left && !left.contains(['(', '+']))
        .then(|| Hit::at(document, node, format!("`{left}` is assigned to itself.")))
}

#[test]
fn finds_assignments_with_no_effect() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[("a.py", "self.a = self.a"), ("A.java", "name = name;")],
    );
    must_not_match(
        &RULE,
        &[
            ("A.java", "this.name = name; n += n;"),
            ("a.py", "class A:\n Error = Error"),
        ],
    );
}
