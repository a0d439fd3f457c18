//! Blocking calls that stall an event loop.

use crate::lang::{Call, ancestors, is_function};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::BlockingInAsync,
    severity: Severity::Major,
    summary: "`time.sleep`, `requests` or `thread::sleep` directly in an async function.",
    advice: "Use the asynchronous counterpart, or run it in a thread.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if !call.is(&[
        "time.sleep",
        "requests.get",
        "requests.post",
        "std.thread.sleep",
    ]) {
        return None;
    }
    let function = ancestors(call.node).find(|it| is_function(*it))?;
    let header =
        &document.text[function.start_byte()..function.child_by_field_name("name")?.start_byte()];
    (header.contains("async ") && !document.is_script()).then(|| {
        Hit::at(
            document,
            call.node,
            "This call blocks every other task on the event loop.",
        )
    })
}

#[test]
fn finds_blocking_calls_in_async_functions() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import time\nasync def f():\n time.sleep(1)"),
            ("a.rs", "async fn f() { std::thread::sleep(d); }"),
        ],
    );
    must_not_match(
        &RULE,
        &[(
            "a.rs",
            "async fn f() { spawn_blocking(|| std::thread::sleep(d)); }",
        )],
    );
}
