//! Values compared by identity.

use crate::lang::{Language, Node, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::IdentityOfLiteral,
    severity: Severity::Major,
    summary: "`is` with a Python literal, or `==` with a Java string.",
    advice: "Compare with `==` in Python and `equals` in Java.",
    check: Check::Node(&["comparison_operator", "binary_expression"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let operator = node.child(1)?;
    let (literals, fix): (&[&str], _) = match (document.language?, operator.kind()) {
        (Language::Python, "is") => (
            &["string", "integer", "float", "list", "dictionary"],
            Some("=="),
        ),
        (Language::Python, "is not") => (
            &["string", "integer", "float", "list", "dictionary"],
            Some("!="),
        ),
        (Language::Java, "==" | "!=") => (&["string_literal"], None),
        _ => return None,
    };
    let hit = named_children(node)
        .iter()
        .any(|side| literals.contains(&side.kind()))
        .then(|| {
            Hit::at(
                document,
                node,
                "This compares identity, so equal values can differ.",
            )
        })?;
    Some(Hit {
        fix: fix.map(|fix| (operator.byte_range(), fix.into())),
        ..hit
    })
}

#[test]
fn finds_identity_tests_on_literals() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "x is \"a\""),
            ("a.py", "x is not 1000"),
            ("A.java", "if (s == \"a\") {}"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "x is None"), ("a.js", "s == \"a\"")]);
}
