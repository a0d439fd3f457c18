//! Files that every user may change.

use crate::lang::{Call, Node};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::WorldWritable,
    severity: Severity::Minor,
    summary: "`chmod` to mode 777 or 666.",
    advice: "Grant only what is needed, such as 0o644 or 0o755.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let open_to_all =
        |mode: &Node<'_>| matches!(document.text_of(*mode), "0o777" | "0777" | "0o666" | "0666");
    (matches!(call.method, "chmod" | "Chmod" | "chmodSync" | "set_mode")
        && call.args.iter().any(open_to_all))
    .then(|| {
        Hit::at(
            document,
            call.node,
            "Every user of the machine can write to this file.",
        )
    })
}

#[test]
fn finds_modes_open_to_all() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "os.chmod(path, 0o777)"),
            ("a.go", "os.Chmod(path, 0666)"),
        ],
    );
    must_not_match(&RULE, &[("a.py", "os.chmod(path, 0o777 & ~mask)")]);
}
