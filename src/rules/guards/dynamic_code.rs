//! Text run as code, and names put together so that no reader can tell what is called.

use super::callee::used_at;
use crate::lang::{Node, descendants, matches_any, string_value};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::DynamicCode,
    severity: Severity::Major,
    summary: "New code that runs text as code.",
    advice: "Write the code out, or parse the text as data.",
    check: Check::Mention(check),
};

#[rustfmt::skip]
const POWERFUL_MODULES: &[&str] = &[
    "os", "subprocess", "shutil", "socket", "builtins", "__builtins__", "child_process", "fs",
    "globalThis", "global",
];

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    if let Some(name) = used_at(document, node, |it| it.runs_text_as_code) {
        return Some(Hit::at(
            document,
            node,
            format!("`{name}` runs data as code."),
        ));
    }
    hides_its_callee(document, node)?.then(|| {
        Hit::at(
            document,
            node,
            "A function is looked up in a way that hides it.",
        )
    })
}

fn hides_its_callee(document: &Document, node: Node<'_>) -> Option<bool> {
    let (call, source) = (document.call(node)?, document.source()?);
    let is_powerful = |it| {
        document
            .names()
            .resolve(source, it)
            .iter()
            .any(|name| matches_any(POWERFUL_MODULES, name))
    };
    let is_spelt_out = |it: Node<'_>| string_value(source, it).is_some();
    // A module named by a variable is how plug-ins load; one made of literals alone is a disguise.
    let is_disguised = |it: Node<'_>| {
        !is_spelt_out(it)
            && !descendants(it).any(|part| {
                part.kind() == "identifier"
                    && part.prev_sibling().is_none_or(|dot| dot.kind() != ".")
            })
    };
    if call.is(&["getattr"]) {
        return Some(is_powerful(*call.args.first()?) && !is_spelt_out(*call.args.get(1)?));
    }
    if call.is(&["__import__", "importlib.import_module", "require"]) {
        return Some(is_disguised(*call.args.first()?));
    }
    // `sys.modules["os"].system(..)`, `vars(os)["system"](..)`, `fs["rm" + "Sync"](..)`.
    let callee = node.child_by_field_name("function")?;
    let lookup = [Some(callee), call.receiver]
        .into_iter()
        .flatten()
        .find(|it| it.kind().starts_with("subscript"))?;
    let (table, key) = (lookup.named_child(0)?, lookup.named_child(1)?);
    Some(match document.text_of(table) {
        "sys.modules" => {
            string_value(source, key).is_some_and(|module| matches_any(POWERFUL_MODULES, module))
        }
        _ if source.language.spec().hazards.subscripts_are_members => {
            is_powerful(table) && !is_spelt_out(key)
        }
        _ => {
            lookup == callee
                && descendants(table).any(|it| it.kind() == "identifier" && is_powerful(it))
        }
    })
}

#[test]
fn finds_evaluation_under_any_name_but_not_look_alikes() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "eval(text)"),
            ("a.py", "from builtins import exec as run\nrun(text)"),
            ("a.py", "values = map(eval, texts)"),
            ("a.py", "x = f'{eval(text)}'"),
            ("a.py", "import os\ngetattr(os, 'sys' + 'tem')(command)"),
            ("a.py", "__import__('so'[::-1])"),
            ("a.py", "import sys\nsys.modules['os'].system(command)"),
            ("a.py", "__builtins__['eval'](text)"),
            ("a.js", "const f = new Function('a', body)"),
            ("a.js", "(0, eval)(text)"),
            ("a.ts", "import vm from 'node:vm'; vm.runInNewContext(text)"),
            ("a.js", "require('child' + '_process')"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "# eval(text)\nnote = 'exec(text)'\nmodel.eval()\ncursor.execute(query)",
            ),
            (
                "a.py",
                "import ast, re\nast.literal_eval(text)\nre.compile(text)\nast.parse(text, mode='eval')",
            ),
            ("a.py", "def run(eval, x):\n    return eval(x)"),
            (
                "a.py",
                "def outer():\n    def exec(step): pass\n    exec(1)",
            ),
            (
                "a.py",
                "import importlib, os\nimportlib.import_module(name)\ngetattr(os, 'O_BINARY', 0)",
            ),
            (
                "a.py",
                "import os\nos.environ['HOME'].strip()\ntrain(eval=True)",
            ),
            (
                "a.js",
                "pattern.exec(text); if (f instanceof Function) handlers[name](x)",
            ),
        ],
    );
}
