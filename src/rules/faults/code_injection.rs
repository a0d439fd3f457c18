//! Text that is run as code.

use crate::lang::{Call, Language};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::CodeInjection,
    severity: Severity::Critical,
    summary: "`eval` and its kin on text that is not a literal.",
    advice: "Parse the text as data (`json`, `ast.literal_eval`), or look the action up in a table.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let runners: &[&str] = match document.language? {
        Language::Python => &["eval", "exec"],
        language if language.is_script() => &["eval", "Function", "vm.runIn*"],
        Language::Java => &["*ScriptEngine.eval"],
        _ => return None,
    };
    let name = call.name_among(runners)?;
    let code = if name == "Function" {
        call.args.last()?
    } else {
        call.args.first()?
    };
    // Code that passes its own namespace is a generator at work, not a careless parser.
    let deliberate = document.is(Language::Python) && call.args.len() > 1 || name == "Function";
    let severity = match document.origin(*code) {
        Taint::Unknown if deliberate => return None,
        Taint::Parameter if deliberate => Severity::Major,
        origin => origin.severity()?,
    };
    Some(
        Hit::at(
            document,
            call.node,
            format!("Code injection: `{}` runs text as code.", call.method),
        )
        .graded(severity),
    )
}

#[test]
fn finds_eval_of_anything_but_a_literal() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "def f(text):\n return eval(text)"),
            ("a.js", "eval(req.body.code)"),
            ("a.js", "const f = body => new Function(\"a\", body)"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "eval(\"1 + 1\")"),
            ("a.py", "model.eval()\nast.literal_eval(text)"),
            ("a.js", "new Function(\"return this\")()"),
        ],
    );
}
