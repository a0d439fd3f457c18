//! Calls whose only effect is a result that nobody takes.

use crate::lang::{Call, Language};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DiscardedResult,
    severity: Severity::Major,
    summary: "An error that is built but not raised, or a string method whose result is dropped.",
    advice: "Raise, return or assign the result.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let builds_error = match document.language? {
        Language::Python => call.is(&[
            "ValueError",
            "TypeError",
            "KeyError",
            "RuntimeError",
            "NotImplementedError",
            "Exception",
        ]),
        Language::Go => call.is(&["errors.New", "fmt.Errorf"]),
        _ => {
            call.node.child(0)?.kind() == "new"
                && (call.method.ends_with("Error") || call.method.ends_with("Exception"))
        }
    };
    let pure = [
        "strip",
        "lower",
        "upper",
        "trim",
        "toLowerCase",
        "toUpperCase",
    ]
    .contains(&call.method)
        && call.receiver.is_some()
        && call.args.is_empty()
        && !document.is(Language::Rust)
        || call
            .name_among(&[
                "strings.Trim*",
                "strings.Replace*",
                "strings.ToLower",
                "strings.ToUpper",
            ])
            .is_some_and(|name| !name.contains("()"));
    if !builds_error && !pure || call.node.parent()?.kind() != "expression_statement" {
        return None;
    }
    let message = if pure {
        "This returns a new string, which is dropped."
    } else {
        "This error is built and then dropped."
    };
    Some(Hit::at(document, call.node, message))
}

#[test]
fn finds_results_that_are_dropped() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "if x:\n ValueError(\"bad\")"),
            ("a.js", "name.trim();"),
            ("a.go", "fmt.Errorf(\"bad\")"),
            ("A.java", "new IllegalStateException(\"bad\");"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "raise ValueError(\"bad\")"),
            ("a.js", "const f = s => s.trim()"),
            ("a.go", "p := strings.TrimSpace(a)\np.Set(true)"),
        ],
    );
}
