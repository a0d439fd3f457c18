//! Rust locks that are released as soon as they are taken.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::GuardDroppedAtOnce,
    severity: Severity::Major,
    summary: "`let _ = mutex.lock()`, which holds nothing.",
    advice: "Bind the guard to a name such as `_guard`.",
    check: Check::Node(&["let_declaration"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let pattern = node
        .child_by_field_name("pattern")
        .filter(|it| document.text_of(*it) == "_")?;
    let value = document
        .field(node, "value")?
        .trim_end_matches(".unwrap()")
        .trim_end_matches('?')
        .trim_end_matches(".await");
    value.ends_with(".lock()").then(|| {
        Hit::at(
            document,
            node,
            "`_` drops the guard at once, so the lock is not held.",
        )
        .replacing(pattern, "_guard")
    })
}

#[test]
fn finds_a_guard_bound_to_nothing() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.rs", "let _ = m.lock().await;")]);
    must_not_match(
        &RULE,
        &[(
            "a.rs",
            "let _guard = m.lock(); let _ = m.lock().unwrap().flush();",
        )],
    );
}
