//! Asynchronous work that nothing waits for.

use crate::lang::{Call, Language};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::MissingAwait,
    severity: Severity::Major,
    summary: "A Python coroutine that is called and dropped, or `forEach` with an `async` callback.",
    advice: "Await it; in JavaScript use `for...of` or `Promise.all`.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if call.method == "forEach" && document.text_of(*call.args.first()?).starts_with("async") {
        return Some(Hit::at(
            document,
            call.node,
            "`forEach` does not wait for an async callback, and loses its errors.",
        ));
    }
    if !document.is(Language::Python) || call.node.parent()?.kind() != "expression_statement" {
        return None;
    }
    let own = call.is(&["<own>.*"])
        || call
            .receiver
            .is_some_and(|it| document.text_of(it) == "self");
    let is_coroutine = || {
        let header = format!("def {}(", call.method);
        let undecorated_async = |before: &str| {
            before.strip_suffix("async ").is_some_and(|it| {
                !it.trim_end()
                    .rsplit('\n')
                    .next()
                    .unwrap_or("")
                    .trim()
                    .starts_with('@')
            })
        };
        let mut definitions = document.text.match_indices(&header).peekable();
        definitions.peek().is_some()
            && definitions.all(|(at, _)| undecorated_async(&document.text[..at]))
    };
    (call.is(&["asyncio.sleep"]) || own && document.text.contains("async def") && is_coroutine())
        .then(|| {
            Hit::at(
                document,
                call.node,
                format!("`{}` is never awaited, so it never runs.", call.method),
            )
        })
}

#[test]
fn finds_coroutines_that_are_dropped() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "async def save(): pass\nasync def f():\n save()"),
            ("a.js", "items.forEach(async it => { await save(it) })"),
        ],
    );
    must_not_match(
        &RULE,
        &[(
            "a.py",
            "async def save(): pass\nasync def f():\n await save()\n run(save())",
        )],
    );
}
