//! Collections that shrink under the loop that walks them.

use crate::lang::{Language, Node, ancestors, descendants, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::ChangedWhileIterated,
    severity: Severity::Major,
    summary: "Removing from a collection inside a loop over it.",
    advice: "Loop over a copy, or build a new collection.",
    check: Check::Node(&["for_statement", "enhanced_for_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let items = document
        .field(node, "right")
        .or_else(|| document.field(node, "value"))?;
    let items = items
        .trim_end_matches(".items()")
        .trim_end_matches(".keys()")
        .trim_end_matches(".keySet()");
    let removals = [
        format!("{items}.remove("),
        format!("{items}.pop("),
        format!("del {items}["),
    ];
    let statements = descendants(node.child_by_field_name("body")?)
        .filter(|it| matches!(it.kind(), "expression_statement" | "delete_statement"));
    let then_leaves = |statement: Node<'_>| {
        let blocks = ancestors(statement)
            .take_while(|it| *it != node)
            .filter(|it| it.kind() == "block");
        blocks
            .filter_map(|block| named_children(block).pop())
            .any(|last| {
                matches!(
                    last.kind(),
                    "break_statement" | "return_statement" | "raise_statement"
                )
            })
    };
    let removal = statements
        .filter(|it| {
            removals
                .iter()
                .any(|start| document.text_of(*it).starts_with(start))
        })
        .find(|it| !then_leaves(*it))?;
    let tolerant = document.is(Language::Java)
        && ["Concurrent", "CopyOnWrite"]
            .iter()
            .any(|it| document.text.contains(it));
    (!tolerant).then(|| {
        Hit::at(
            document,
            removal,
            format!("`{items}` changes during the loop over it, which skips items or throws."),
        )
    })
}

#[test]
fn finds_removal_unless_the_loop_ends_there() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "for x in xs:\n if x: xs.remove(x)"),
            ("A.java", "for (String s : all) { all.remove(s); }"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "for x in list(xs):\n xs.remove(x)"),
            ("a.py", "for x in xs:\n if x:\n  xs.remove(x)\n  break"),
        ],
    );
}
