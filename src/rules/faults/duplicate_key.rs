//! Literals that set one key twice.

use crate::lang::{Node, named_children, string_value};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DuplicateKey,
    severity: Severity::Major,
    summary: "The same key twice in a dict or object literal.",
    advice: "Rename or remove one of them.",
    check: Check::Node(&["dictionary", "object"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let mut seen = std::collections::HashSet::new();
    named_children(node).into_iter().find_map(|pair| {
        let key = pair.child_by_field_name("key")?;
        let name = match key.kind() {
            "integer" => (true, document.text_of(key)),
            "property_identifier" => (false, document.text_of(key)),
            _ if document.text_of(key).starts_with(['"', '\'']) => {
                (false, string_value(document.source()?, key)?)
            }
            _ => return None,
        };
        (!seen.insert(name)).then(|| {
            Hit::at(
                document,
                pair,
                format!(
                    "The key `{}` is set twice, and the first value is lost.",
                    name.1
                ),
            )
        })
    })
}

#[test]
fn finds_a_repeated_key() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "x = {\"a\": 1, 'a': 2}"),
            ("a.js", "x = { a: 1, \"a\": 2 }"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "x = {\"1\": 1, 1: 2, b\"1\": 3}")]);
}
