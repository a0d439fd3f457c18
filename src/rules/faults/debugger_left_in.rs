//! Breakpoints left in the code.

use crate::lang::{Language, Node};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::DebuggerLeftIn,
    severity: Severity::Major,
    summary: "`breakpoint()`, `pdb.set_trace()`, `debugger` or `dbg!`.",
    advice: "Remove it.",
    check: Check::Node(
        &[
            "expression_statement",
            "debugger_statement",
            "macro_invocation",
        ],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let code = document.text_of(node);
    if node.kind() == "macro_invocation" {
        return code.starts_with("dbg!").then(|| {
            Hit::at(document, node, "Debugging output is left in.").graded(Severity::Minor)
        });
    }
    let python = document.is(Language::Python)
        && (code == "breakpoint()" || code.ends_with("pdb.set_trace()"));
    (python || node.kind() == "debugger_statement").then(|| {
        Hit::at(
            document,
            node,
            "A breakpoint is left in, and will stop the program.",
        )
    })
}

#[test]
fn finds_breakpoints() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import pdb; pdb.set_trace()"),
            ("a.js", "debugger;"),
            ("a.rs", "dbg!(x);"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "layout.breakpoint()")]);
}
