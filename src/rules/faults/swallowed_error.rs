//! Handlers that catch everything and say nothing.

use crate::lang::{Language, Node, descendants, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::SwallowedError,
    severity: Severity::Minor,
    summary: "A bare `except:` that does not raise again, or an empty `catch (Exception e)` in Java.",
    advice: "Catch only the error that you expect, and handle or log it.",
    check: Check::Node(&["except_clause", "catch_clause"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let parts = named_children(node);
    let swallows = match document.language? {
        Language::Python => {
            parts.len() == 1 && !descendants(node).any(|it| it.kind() == "raise_statement")
        }
        Language::Java => {
            let caught = document.text_of(parts[0]);
            parts.last()?.named_child_count() == 0
                && ["Exception e", "Throwable t", "Throwable e", "Exception ex"].contains(&caught)
        }
        _ => false,
    };
    swallows.then(|| {
        Hit::on_line(
            node.start_position().row + 1,
            "",
            "This handler hides every error, unexpected ones included.",
        )
    })
}

#[test]
fn finds_silent_catch_alls() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "try:\n f()\nexcept:\n pass"),
            ("A.java", "try { f(); } catch (Exception e) {}"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "try:\n f()\nexcept:\n undo()\n raise"),
            ("a.py", "try:\n f()\nexcept OSError:\n pass"),
            (
                "A.java",
                "try { f(); } catch (Exception e) { /* optional */ }",
            ),
        ],
    );
}
