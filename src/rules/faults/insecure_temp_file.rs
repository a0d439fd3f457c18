//! Temporary files that are named before they are made.

use crate::lang::Call;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::InsecureTempFile,
    severity: Severity::Minor,
    summary: "`tempfile.mktemp`, which another process can race.",
    advice: "Use `tempfile.mkstemp` or `NamedTemporaryFile`.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    call.is(&["tempfile.mktemp"]).then(|| {
        Hit::at(
            document,
            call.node,
            "Another process can create this file first.",
        )
    })
}

#[test]
fn finds_only_the_standard_library_s_mktemp() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.py", "from tempfile import mktemp\nmktemp()")]);
    must_not_match(&RULE, &[("a.py", "factory.mktemp(\"a\")")]);
}
