//! Web servers started with their debugger on.

use crate::lang::Call;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::DebugServer,
    severity: Severity::Major,
    summary: "A Flask application run with `debug=True`.",
    advice: "Take the setting from the environment, and leave it off by default.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    (call.is(&["flask.Flask().run"]) && document.text_of(call.keyword("debug")?) == "True").then(
        || {
            Hit::at(
                document,
                call.node,
                "Flask's debugger lets a visitor run code on the server.",
            )
        },
    )
}

#[test]
fn finds_only_flask_s_debug_mode() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[(
            "a.py",
            "from flask import Flask\napp = Flask(__name__)\napp.run(debug=True)",
        )],
    );
    must_not_match(&RULE, &[("a.py", "asyncio.run(main(), debug=True)")]);
}
