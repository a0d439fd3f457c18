//! Go clean-ups that are deferred before the error is checked.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DeferBeforeCheck,
    severity: Severity::Major,
    summary: "`defer resp.Body.Close()` before `err` is checked.",
    advice: "Check the error first.",
    check: Check::Node(&["defer_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let response = document
        .text_of(node)
        .strip_prefix("defer ")?
        .strip_suffix(".Body.Close()")?;
    let assigned = document.field(node.prev_named_sibling()?, "left")?;
    (assigned.strip_prefix(response)? == ", err").then(|| {
        Hit::at(
            document,
            node,
            format!("`{response}` is nil when the request fails, so this panics."),
        )
    })
}

#[test]
fn finds_a_close_deferred_too_early() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[("a.go", "r, err := http.Get(u)\ndefer r.Body.Close()")],
    );
    must_not_match(
        &RULE,
        &[(
            "a.go",
            "r, err := http.Get(u)\nif err != nil { return }\ndefer r.Body.Close()",
        )],
    );
}
