//! Branches that an earlier branch shadows.

use crate::lang::{Call, Node, descendants};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DuplicateCondition,
    severity: Severity::Major,
    summary: "The same condition twice in one `if`/`else if` chain.",
    advice: "Correct the second condition, or remove its branch.",
    check: Check::Node(&["if_statement", "if_expression"], check),
};

/// A longer chain is generated.
const MAX_BRANCHES: usize = 40;

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let plain = |branch: Node<'_>| branch.child_by_field_name("initializer").is_none();
    let mut branches: Vec<Node<'_>> = node
        .children_by_field_name("alternative", &mut node.walk())
        .collect();
    let mut conditions = vec![document.field(node, "condition").filter(|_| plain(node))?];
    branches.reverse();
    for _ in 0..MAX_BRANCHES {
        let branch = branches.pop()?;
        let branch = if branch.kind() == "else_clause" {
            branch.named_child(0)?
        } else {
            branch
        };
        let condition = branch
            .child_by_field_name("condition")
            .filter(|_| plain(branch) && branch.kind().contains("if"))?;
        let code = document.text_of(condition);
        // Each nested `if` is visited in its own turn, so it is compared here with the first alone.
        if conditions.contains(&code) && !descendants(condition).any(|it| Call::is_kind(it.kind()))
        {
            return Some(Hit::at(
                document,
                condition,
                "An earlier branch has the same condition, so this one never runs.",
            ));
        }
        conditions.extend((branch.kind() == "elif_clause").then_some(code));
        branches.extend(branch.child_by_field_name("alternative"));
    }
    None
}

#[test]
fn finds_a_repeated_condition() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "if a: f()\nelif b: g()\nelif b: h()"),
            ("a.js", "if (a) {} else if (b) {} else if (b) {}"),
            ("a.rs", "if a {} else if a {}"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "if take(): f()\nelif take(): g()"),
            (
                "a.go",
                "if _, ok := a.(A); ok {} else if _, ok := a.(B); ok {}",
            ),
        ],
    );
}
