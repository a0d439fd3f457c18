//! `typeof` tests that can never match.

use crate::lang::{Node, string_value};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::ImpossibleTypeof,
    severity: Severity::Major,
    summary: "`typeof` compared with a string that it never gives.",
    advice: "Use one of the eight type names, or `Array.isArray`.",
    check: Check::Node(&["binary_expression"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let left = node.child(0).filter(|it| {
        it.kind() == "unary_expression" && document.text_of(*it).starts_with("typeof")
    })?;
    let name = string_value(
        document.source()?,
        node.child(2).filter(|_| {
            document
                .field(node, "operator")
                .is_some_and(|it| it.len() > 1 && it.ends_with('='))
        })?,
    )?;
    (![
        "undefined",
        "object",
        "boolean",
        "number",
        "bigint",
        "string",
        "symbol",
        "function",
    ]
    .contains(&name))
    .then(|| {
        Hit::at(
            document,
            node,
            format!("`{}` is never \"{name}\".", document.text_of(left)),
        )
    })
}

#[test]
fn finds_unknown_type_names() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.js", "typeof x === \"array\"")]);
    must_not_match(
        &RULE,
        &[("a.js", "typeof x !== \"undefined\"; typeof x + \"!\"")],
    );
}
