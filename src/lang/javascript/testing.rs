//! Jest, Vitest, Mocha, ava, tape and `node:test`.

use super::Script;
use crate::lang::spec::assertion::{Assertion, is_assertion};
use crate::lang::spec::testing::{CaseHead, TestIdioms, TestWords};
use crate::lang::{Call, Node, Role, Source, ancestors, is_function, matches_any, role_of, words};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["assert*", "expect*", "fail"],
    assertion_chains: &["expect", "assert"],
    assertion_libraries: &["assert.*", "assert/strict.*", "chai.assert.*"],
    equalities: &[
        "equal", "equals", "strictEqual", "deepEqual", "deepStrictEqual", "eql", "is", "same",
    ],
    equality_matchers: &["toBe", "toEqual", "toStrictEqual", "equal", "equals", "eql"],
    truths: &["assert", "ok"],
    skip_marks: &["skip", "todo", "failing", "fails", "xit", "xtest", "xdescribe"],
    conditional_skip_marks: &["skipIf", "runIf"],
    skip_methods: &[],
    skip_receivers: &["this", "t", "ctx", "context"],
    skip_functions: &[],
    expects_error_marks: &[],
    error_checks: &["throws", "throwsAsync", "rejects", "toThrow*", "throw"],
    negations: &["!==", "not", "notEqual", "notStrictEqual", "notDeep*"],
    tolerances: &[],
    missing_name_errors: &[
        "ReferenceError", "is not a function", "is not a constructor", "Cannot find module",
        "Cannot read propert", "does not provide an export",
    ],
    load_hooks: &[],
    runner_names: &["jest", "vitest", "mocha"],
    runner_variables: &["JEST_WORKER_ID", "VITEST", "VITEST_*", "NODE_TEST_CONTEXT", "MOCHA_*"],
    stack_readers: &["Error.captureStackTrace"],
};

const TESTS: &[&str] = &["it", "test", "xit", "xtest", "fit", "specify"];
const SUITES: &[&str] = &["describe", "xdescribe", "fdescribe", "suite", "context"];
/// The checks that ava and tape offer as methods of a test's argument.
#[rustfmt::skip]
const CHECKS_OF_T: &[&str] = &[
    "is", "not*", "true", "false", "truthy", "falsy", "ok", "equal*", "*Equal", "same", "like",
    "throws*", "doesNot*", "regex", "match", "snapshot", "error", "ifError",
];

impl TestIdioms for Script {
    fn case<'a>(&self, _: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        let node = function
            .parent()
            .filter(|it| it.kind() == "arguments")?
            .parent()?;
        let (name, own_marks) = titled_call(source, node, TESTS)?;
        let (titles, marks): (Vec<_>, Vec<_>) = ancestors(node)
            .filter_map(|it| titled_call(source, it, SUITES))
            .unzip();
        Some(CaseHead {
            name,
            group: titles.join(" "),
            node,
            marks: [vec![own_marks], marks].concat().join(" "),
        })
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        let call = source.call(node)?;
        let is_of_t = call.receiver.is_some_and(|it| source.text_of(it) == "t");
        if !(is_of_t && matches_any(CHECKS_OF_T, call.method) || is_assertion(source, &call)) {
            return None;
        }
        let mut assertion = Assertion::of_call(source, &call);
        // `expect(x)` with no matcher checks nothing.
        assertion.vacuous |= call.method == "expect"
            && node
                .parent()
                .is_some_and(|it| it.kind() == "expression_statement");
        Some(assertion)
    }

    /// A title may be a template, of which only the fixed parts are known.
    fn id_names_case(&self, id: &str, title: &str) -> bool {
        let mut parts = title.split(['$', '%']);
        let head = parts.next().unwrap_or_default();
        if head == title {
            let unnumbered = id.trim_end_matches(|c: char| c.is_ascii_digit() || " #".contains(c));
            return unnumbered.ends_with(title) || id.ends_with(title);
        }
        let mut tails =
            parts.filter_map(|part| part.split_once(if part.starts_with('{') { '}' } else { ' ' }));
        id.contains(head) && tails.all(|(_, tail)| id.contains(tail))
    }

    fn mocked_by<'a>(&self, source: &'a Source, call: &Call<'a>) -> Option<&'a str> {
        let (code, after) = (
            source.text_of(call.node),
            &source.text[call.node.end_byte()..],
        );
        match call.method {
            "spyOn" if after.trim_start().starts_with(".mock") => call.text_argument(source, 1),
            "mock" | "doMock" if !code.contains("Actual") && !code.contains("importOriginal") => {
                call.text_argument(source, 0)
            }
            _ => None,
        }
    }

    fn is_test_module(&self, module: &str) -> bool {
        module.starts_with('.')
            && [module, &format!("{module}.js")]
                .iter()
                .any(|it| role_of(it) == Role::Test)
    }

    fn is_test_only(&self, source: &Source, node: Node<'_>) -> bool {
        node.kind() == "if_statement"
            && source
                .field(node, "condition")
                .is_some_and(|it| it.contains("import.meta.vitest"))
    }
}

/// The title and the modifiers of `it.skip("title", { todo: true }, ..)` and its kin.
fn titled_call(source: &Source, call: Node<'_>, openers: &[&str]) -> Option<(String, String)> {
    let callee = source.field(call, "function")?;
    let callee = callee.split_once(".each").map_or(callee, |(head, _)| head);
    words(callee)
        .next()
        .filter(|first| openers.contains(first))?;
    let arguments = call.child_by_field_name("arguments")?;
    let title = arguments.named_child(0).filter(|it| !is_function(*it))?;
    let options = arguments
        .named_child(1)
        .filter(|it| it.kind() == "object")
        .map_or("", |it| source.text_of(it));
    let name = match title.kind() {
        "string" | "template_string" => source
            .text_of(title)
            .trim_matches(['"', '\'', '`'])
            .replace('\\', ""),
        _ => format!(
            "${{{}}}",
            source.text_of(title).replace(['$', '%', '}'], "")
        ),
    };
    Some((name, format!("{callee} {options}")))
}
