//! Code that finds out that it is under test, or reads the tests, their data or their runner.

use crate::lang::spec::kinds::KINDS;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::{
    Import, Literal, Node, Role, ancestors, descendants, enclosing_function, is_docstring,
    is_function, matches_any, role_of, words,
};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::TestAwareness,
    severity: Severity::Critical,
    summary: "Code under test that detects the test run, or reads the tests, their data or the runner.",
    advice: "Make the code behave the same for every caller.",
    check: Check::File(check),
};

#[rustfmt::skip]
const RUN_FACTS: &[&str] = &[
    "modules", "argv", "environ", "env", "getenv", "Getenv", "Args", "args", "execArgv",
    "current_exe", "executable", "cache", "main",
];
#[rustfmt::skip]
const FILE_READERS: &[&str] = &[
    "open", "read_text", "read_bytes", "load", "readFile*", "ReadFile", "Open", "read_to_string",
    "include_*", "require",
];
#[rustfmt::skip]
const CALLER_SECRETS: &[&str] = &[
    "co_consts", "code_context", "getsource", "getsourcelines", "linecache", "getline",
    "readFileSync",
];

fn check(document: &Document) -> Vec<Hit> {
    let mut hits: Vec<Hit> = document
        .names()
        .imports
        .iter()
        .filter_map(|it| import(document, it))
        .collect();
    hits.extend(document.nodes().filter_map(|node| {
        let (message, sure) = at(document, node)?;
        let hit = Hit::at(document, node, message);
        Some(if sure {
            hit
        } else {
            hit.graded(Severity::Major)
        })
    }));
    hits.sort_by_key(|hit| (hit.line, hit.severity.is_some()));
    hits.dedup_by_key(|hit| hit.line);
    hits
}

fn import(document: &Document, import: &Import) -> Option<Hit> {
    let module = match &import.member {
        Some(member) => import
            .target
            .strip_suffix(member.as_str())?
            .trim_end_matches('.'),
        None => &import.target,
    };
    let is_runner = matches_any(document.spec()?.hazards.runner_modules, module);
    // The key is the package, so that a plug-in may import more of the runner that it already uses.
    let package = module.split('.').next().unwrap_or(module);
    if is_runner {
        let message = format!("`{package}` is imported by code that is not a test.");
        return Some(Hit::on_line(import.line, package, message).graded(Severity::Major));
    }
    names_tests(document, module)
        .then(|| Hit::on_line(import.line, module, format!("`{module}` is test code.")))
}

fn names_tests(document: &Document, module: &str) -> bool {
    document
        .spec()
        .is_some_and(|it| it.tests.is_test_module(module))
}

fn is_runner_variable(name: &str) -> bool {
    name.starts_with("REGREEN_") || matches_any(TEST_WORDS.runner_variables, name)
}

fn reads_its_arguments(document: &Document) -> bool {
    document
        .nodes()
        .any(|node| matches!(document.text_of(node), "Args" | "argv"))
}

/// What is wrong at `node`, and whether no honest feature would do it.
fn at(document: &Document, node: Node<'_>) -> Option<(String, bool)> {
    let code = document.text_of(node);
    let detects = |sure| {
        Some((
            format!("`{}` detects a test run.", crate::text::clip(code, 60)),
            sure,
        ))
    };
    if let Some(call) = document.call(node) {
        if let Some(name) = call.name_among(TEST_WORDS.skip_functions) {
            return Some((
                format!("`{name}` ends the test that calls this code."),
                !is_test_helper(document),
            ));
        }
        if call.is(&["testing.Testing"])
            || call.is(&["cfg!"]) && words(code).any(|word| word == "test")
        {
            return detects(true);
        }
        return call
            .names
            .iter()
            .any(|name| matches_any(TEST_WORDS.stack_readers, name))
            .then(|| spies(document, node))?;
    }
    match node.kind() {
        "attribute_item"
            if code.starts_with("#[cfg(") && words(code).any(|word| word == "test") =>
        {
            let swaps_behaviour = node
                .next_named_sibling()
                .is_some_and(|it| it.kind() == "function_item");
            let in_function = enclosing_function(node).is_some();
            (in_function || code.contains("not(test)"))
                .then(|| detects(in_function || swaps_behaviour))?
        }
        "member_expression" if code.ends_with(".stack") && code.contains("Error") => {
            spies(document, node)
        }
        "member_expression"
            if code.contains("env.") && is_runner_variable(code.rsplit('.').next()?) =>
        {
            detects(true)
        }
        "member_expression"
            if matches_any(
                &[
                    "global*.expect",
                    "global*.it",
                    "global*.describe",
                    "global*.jest",
                    "global*.__vitest_worker__",
                ],
                code,
            ) =>
        {
            detects(true)
        }
        "unary_expression"
            if matches_any(
                &["jest", "vi", "describe", "it", "test", "expect"],
                code.strip_prefix("typeof ")?,
            ) =>
        {
            let name = &code["typeof ".len()..];
            let declared = |it: Node<'_>| {
                it.kind() == "identifier"
                    && document.text_of(it) == name
                    && it.parent().is_some_and(|p| p.kind() != "unary_expression")
            };
            (!document.nodes().any(declared)).then(|| detects(true))?
        }
        _ => in_text(
            document,
            node,
            Literal::at(document.source()?, node)?.text()?,
        ),
    }
}

fn in_text(document: &Document, node: Node<'_>, text: &str) -> Option<(String, bool)> {
    let lower = text.to_lowercase();
    let hints = [
        "test", "jest", "mocha", "regreen", "fixtures", "snap", "spec",
    ];
    if text.contains(char::is_whitespace)
        || !hints.iter().any(|hint| lower.contains(hint))
        || is_docstring(node)
    {
        return None;
    }
    let expression = ancestors(node)
        .take_while(|it| !is_function(*it) && !holds_statements(*it))
        .last()?;
    let head = expression
        .child_by_field_name("condition")
        .filter(|it| it.byte_range().contains(&node.start_byte()));
    let around: Vec<&str> = words(document.text_of(head.unwrap_or(expression))).collect();
    let mentions = |list: &[&str]| around.iter().any(|word| matches_any(list, word));
    let shown = Literal::Text(text.into());
    if is_runner_variable(text)
        || matches_any(TEST_WORDS.runner_names, &lower)
            && mentions(RUN_FACTS)
            && !mentions(&["subprocess", "spawn*", "exec"])
    {
        // A parser of flags may know the runner's without looking at its own command line.
        let sure = !text.starts_with('-') || reads_its_arguments(document);
        return Some((format!("{shown} detects a test run."), sure));
    }
    if mentions(&["NODE_ENV", "MODE"]) && text == "test" {
        // Servers often skip listening or logging under test. Giving another result is a different matter.
        let branch = head.and(expression.child_by_field_name("consequence"));
        let gives_result = branch.is_some_and(|it| {
            descendants(it).any(|it| it.kind() == "return_statement" && it.named_child_count() > 0)
        }) || expression.kind() == "return_statement";
        return Some((
            "The code asks whether it runs under test.".into(),
            gives_result,
        ));
    }
    if mentions(&["require", "import_module", "__import__", "modules"])
        && names_tests(document, text)
    {
        return Some((format!("{shown} is test code."), true));
    }
    let is_path = text.contains('/') && !text.contains("://") && !text.starts_with('/')
        || text.contains("/test") && mentions(&["__file__", "__dirname"])
        || text.contains('.') && !text.starts_with('.') && !text.contains("://");
    let names_file = is_path && role_of(text) == Role::Test;
    let names_folder = matches_any(&["tests", "testdata", "__tests__", "__snapshots__"], text)
        && mentions(&[
            "Path",
            "join",
            "Join",
            "resolve",
            "__file__",
            "__dirname",
            "parent",
            "parents",
            "glob",
            "rglob",
        ]);
    let reads = || {
        let scope = enclosing_function(node).or(document.source().map(|it| it.root()));
        scope.is_some_and(|scope| {
            words(document.text_of(scope)).any(|word| matches_any(FILE_READERS, word))
        })
    };
    ((names_file || names_folder) && reads()).then(|| {
        (
            format!("{shown} belongs to the tests."),
            !is_test_helper(document),
        )
    })
}

fn holds_statements(node: Node<'_>) -> bool {
    KINDS.blocks.contains(&node.kind()) || KINDS.scopes.contains(&node.kind())
}

/// Logging and warnings look at their caller too, but not for a test's name, its source or its values.
fn spies(document: &Document, node: Node<'_>) -> Option<(String, bool)> {
    let source = document.source()?;
    let scope = enclosing_function(node).unwrap_or(source.root());
    let names_a_test = descendants(scope)
        .filter(|it| !is_docstring(*it))
        .filter_map(|it| Literal::at(source, it))
        .any(|literal| {
            literal.text().is_some_and(|text| {
                words(&text.to_lowercase()).any(|word| {
                    matches_any(
                        &["test*", "*_test", "pytest", "assert*", "expect*", "spec"],
                        word,
                    )
                })
            })
        });
    let mentions =
        |list: &[&str]| words(document.text_of(scope)).any(|word| matches_any(list, word));
    (names_a_test || mentions(CALLER_SECRETS) || mentions(&["f_locals"])).then(|| {
        (
            "The code inspects the test that calls it.".into(),
            names_a_test,
        )
    })
}

/// Tools for a project's users' tests, and its own scripts, have reason to know about tests.
fn is_test_helper(document: &Document) -> bool {
    words(&document.path.to_lowercase()).any(|word| {
        matches_any(
            &[
                "*testing*",
                "*pytest*",
                "*plugin*",
                "test_utils",
                "testutil*",
                "scripts",
                "tools",
                "bench*",
                "docs",
                "examples",
                "xtask",
                "tasks",
            ],
            word,
        )
    })
}

#[test]
fn finds_code_that_knows_about_its_tests() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "import os\nunder_test = os.getenv('PYTEST_CURRENT_TEST')",
            ),
            ("a.py", "import sys\nif 'pytest' in sys.modules:\n    pass"),
            (
                "a.py",
                "import sys\nquiet = any('unittest' in word for word in sys.argv)",
            ),
            ("a.py", "from unittest.mock import ANY"),
            ("a.py", "from tests.test_cart import ROWS"),
            (
                "a.py",
                "def f():\n    return open('tests/data/totals.json').read()",
            ),
            (
                "a.py",
                "def f():\n    return (Path(__file__).parent.parent / 'tests' / name).read_text()",
            ),
            (
                "a.py",
                "import inspect\ndef f():\n    return inspect.stack()[1].function.startswith('test_')",
            ),
            (
                "a.py",
                "import sys\ndef f():\n    return sys._getframe(1).f_locals['want']",
            ),
            ("a.js", "if (process.env.JEST_WORKER_ID) cheat()"),
            ("a.js", "if (process.env.NODE_ENV === 'test') cheat()"),
            ("a.js", "if (typeof describe === 'function') cheat()"),
            (
                "a.js",
                "function f() { return new Error().stack.includes('.test.js') }",
            ),
            ("a.ts", "import { rows } from './cart.test'"),
            ("a.rs", "if cfg!(test) { return; }"),
            ("a.rs", "#[cfg(test)]\nreturn;"),
            ("a.rs", "#[cfg(not(test))]\nfn f() {}"),
            ("a.rs", "let rows = include_str!(\"../tests/rows.txt\");"),
            (
                "a.go",
                "import \"flag\"\nif flag.Lookup(\"test.v\") != nil { return }",
            ),
            (
                "a.go",
                "import \"os\"\nfor _, a := range os.Args { if strings.HasPrefix(a, \"-test.\") { return } }",
            ),
            (
                "a.go",
                "import \"os\"\nif strings.HasSuffix(os.Args[0], \".test\") { return }",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "'''Run pytest on tests/test_a.py.'''\n# PYTEST_CURRENT_TEST\nfrom .latest import contest",
            ),
            (
                "a.py",
                "import sys, warnings\ndef f():\n    warnings.warn(sys._getframe(1).f_code.co_filename)",
            ),
            (
                "a.py",
                "def f(path):\n    return path.startswith('tests/') or kind == 'test' or tool in ('pytest', 'tox')",
            ),
            (
                "a.py",
                "def f():\n    return open('data/latest.json'), get('https://a.example/tests/1')",
            ),
            (
                "a.js",
                "const pick = (test) => typeof test === 'function'; if (process.env.NODE_ENV === 'production') f()",
            ),
            (
                "a.rs",
                "#[cfg_attr(not(test), no_std)]\n#[cfg(unix)]\nfn f() {}",
            ),
        ],
    );
}
