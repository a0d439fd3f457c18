//! Comparisons with NaN, which equals nothing.

use crate::lang::{Node, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::NanComparison,
    severity: Severity::Major,
    summary: "`==` or `!=` with NaN.",
    advice: "Use the language's `isNaN`.",
    check: Check::Node(&["comparison_operator", "binary_expression"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let nans = [
        "NaN",
        "Number.NaN",
        "math.nan",
        "np.nan",
        "numpy.nan",
        "float(\"nan\")",
        "float('nan')",
        "math.NaN()",
        "f64::NAN",
        "f32::NAN",
        "Double.NaN",
        "Float.NaN",
    ];
    (matches!(node.child(1)?.kind(), "==" | "!=" | "===" | "!==")
        && named_children(node)
            .iter()
            .any(|side| nans.contains(&document.text_of(*side))))
    .then(|| {
        Hit::at(
            document,
            node,
            "NaN equals nothing, so this comparison always gives the same answer.",
        )
    })
}

#[test]
fn finds_equality_with_nan() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.js", "x === NaN"),
            ("a.py", "x != np.nan"),
            ("a.rs", "let a = x == f64::NAN;"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "x is np.nan")]);
}
