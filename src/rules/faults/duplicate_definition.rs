//! Functions that replace one of the same name.

use crate::lang::{Node, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DuplicateDefinition,
    severity: Severity::Major,
    summary: "Two Python functions of one name in the same class or module.",
    advice: "Rename one of them, or delete the dead one.",
    check: Check::Node(&["module", "class_definition"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let body = node.child_by_field_name("body").unwrap_or(node);
    let mut defined = std::collections::HashMap::new();
    let functions = named_children(body)
        .into_iter()
        .filter(|it| it.kind() == "function_definition");
    functions.into_iter().find_map(|function| {
        let name = function.child_by_field_name("name")?;
        let word = document.text_of(name);
        let first_ends = defined.insert(word, function.end_byte())?;
        // If something used the first one in between, replacing it is deliberate.
        (!document.text[first_ends..name.start_byte()].contains(word) && word != "_").then(|| {
            Hit::at(
                document,
                name,
                format!("`{word}` is defined again, so the first definition is lost."),
            )
        })
    })
}

#[test]
fn finds_a_definition_that_hides_another() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.py", "def test_a(): pass\ndef test_a(): pass")]);
    must_not_match(
        &RULE,
        &[
            ("a.py", "@overload\ndef f(): ...\ndef f(): pass"),
            ("a.py", "def f(): pass\ng = f\ndef f(): pass"),
        ],
    );
}
