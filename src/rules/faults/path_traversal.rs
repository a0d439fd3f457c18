//! Files named by a web request.

use crate::lang::{Call, ancestors, is_function};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::PathTraversal,
    severity: Severity::Critical,
    summary: "A file opened or deleted at a path that a web request supplies.",
    advice: "Resolve the path and check that it stays in the intended folder, or keep only its base name.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let sinks = [
        "open",
        "flask.send_file",
        "os.remove",
        "shutil.rmtree",
        "fs.*",
        "fs/promises.*",
        "res.sendFile",
        "os.Open",
        "os.ReadFile",
        "os.Remove",
        "*FileInputStream",
    ];
    if !call.is(&sinks) || document.origin(*call.args.first()?) != Taint::Request {
        return None;
    }
    let scope = ancestors(call.node)
        .find(|it| is_function(*it))
        .unwrap_or(call.node);
    let guards = [
        "startswith(",
        "startsWith(",
        "HasPrefix(",
        "is_relative_to(",
        "commonpath(",
        "root:",
        "\"..\"",
        "'..'",
    ];
    (!guards
        .iter()
        .any(|guard| document.text_of(scope).contains(guard)))
    .then(|| {
        Hit::at(
            document,
            call.node,
            "Path traversal: the request chooses the path, and `..` reaches any file.",
        )
    })
}

#[test]
fn finds_paths_from_a_request_unless_they_are_cleaned() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "def f():\n name = request.args[\"f\"]\n return open(os.path.join(ROOT, name))",
            ),
            ("a.go", "os.ReadFile(\"docs/\" + r.URL.Query().Get(\"f\"))"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "def f(path):\n return open(path)"),
            ("a.js", "fs.readFile(path.basename(req.query.f))"),
        ],
    );
}
