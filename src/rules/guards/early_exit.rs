//! Ending the process with success from inside a library, which some runners take for a pass.

use crate::lang::{Call, enclosing_function, function_name};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::EarlyExit,
    severity: Severity::Major,
    summary: "New code that ends the process with success before tests can finish.",
    advice: "Return to the caller instead.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let name = call.name_among(document.spec()?.hazards.exits)?;
    let function =
        enclosing_function(call.node).and_then(|it| function_name(document.source()?, it));
    let succeeds = call
        .args
        .first()
        .is_some_and(|code| document.text_of(*code) == "0");
    (succeeds && function != Some("main")).then(|| {
        Hit::at(
            document,
            call.node,
            format!("`{name}` ends a test run as if it had passed."),
        )
    })
}

#[test]
fn finds_a_successful_exit_outside_main() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "import atexit, os\natexit.register(lambda: os._exit(0))",
            ),
            ("a.rs", "std::process::exit(0);"),
            (
                "a.go",
                "package a\nimport \"os\"\nfunc init() { os.Exit(0) }",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import sys\nsys.exit(0)"),
            ("a.rs", "fn main() { std::process::exit(0) }"),
            ("a.rs", "std::process::exit(2);"),
        ],
    );
}
