//! Loops that run one step too far.

use crate::lang::{Node, descendants};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::IndexPastEnd,
    severity: Severity::Major,
    summary: "A loop to `i <= length` that reads element `i`.",
    advice: "Stop at `<`.",
    check: Check::Node(&["for_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let clause = node
        .named_child(0)
        .filter(|it| it.kind() == "for_clause")
        .unwrap_or(node);
    let condition = descendants(clause.child_by_field_name("condition")?)
        .find(|it| it.kind() == "binary_expression")?;
    let operator = condition
        .child_by_field_name("operator")
        .filter(|it| it.kind() == "<=")?;
    let (index, bound) = (
        document.field(condition, "left")?,
        document.field(condition, "right")?,
    );
    let items = bound
        .strip_suffix(".length")
        .or_else(|| bound.strip_suffix(".size()"))
        .or_else(|| bound.strip_prefix("len(")?.strip_suffix(')'))?;
    let body = document.field(node, "body")?;
    let reads = [format!("{items}[{index}]"), format!("{items}.get({index})")]
        .iter()
        .any(|it| body.contains(it));
    (reads && !body.contains(bound)).then(|| {
        Hit::at(
            document,
            condition,
            format!("The last round reads past the end of `{items}`."),
        )
        .replacing(operator, "<")
    })
}

#[test]
fn finds_an_inclusive_bound_on_a_length() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.js", "for (let i = 0; i <= a.length; i++) f(a[i])"),
            ("a.go", "for i := 0; i <= len(a); i++ { f(a[i]) }"),
        ],
    );
    must_not_match(
        &RULE,
        &[("a.js", "for (let i = 1; i <= a.length; i++) f(a[i - 1])")],
    );
}
