//! Default arguments that are shared between calls.

use crate::lang::{Node, descendants};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::MutableDefault,
    severity: Severity::Major,
    summary: "A list, dict or set as a Python default argument that the function changes or keeps.",
    advice: "Default to `None`, and create the value inside the function.",
    check: Check::Node(&["default_parameter", "typed_default_parameter"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let value = node.child_by_field_name("value")?;
    if !matches!(value.kind(), "list" | "dictionary" | "set")
        && !matches!(document.text_of(value), "list()" | "dict()" | "set()")
    {
        return None;
    }
    let name = document.field(node, "name").filter(|name| {
        !name.starts_with('_') && !name.contains("cache") && !name.contains("memo")
    })?;
    let changes = |used: Node<'_>| {
        let parent = used.parent()?;
        let methods = [
            "append",
            "extend",
            "insert",
            "add",
            "update",
            "setdefault",
            "pop",
            "remove",
            "clear",
        ];
        Some(match parent.kind() {
            "attribute" => methods.contains(&document.field(parent, "attribute")?),
            "subscript" => parent.parent().is_some_and(|it| {
                it.kind().ends_with("assignment") && it.named_child(0) == Some(parent)
            }),
            "augmented_assignment" => parent.named_child(0) == Some(used),
            "assignment" => document.field(parent, "left")?.starts_with("self."),
            _ => false,
        })
    };
    descendants(node.parent()?.parent()?.child_by_field_name("body")?)
        .any(|it| {
            it.kind() == "identifier" && document.text_of(it) == name && changes(it) == Some(true)
        })
        .then(|| {
            Hit::at(
                document,
                node,
                format!("The default of `{name}` is one object, shared by every call."),
            )
        })
}

#[test]
fn finds_a_default_that_is_changed() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "def f(x, seen=[]):\n seen.append(x)"),
            ("a.py", "def f(k, d: dict = {}):\n d[k] = 1"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "def f(names=[]):\n return len(names)")]);
}
