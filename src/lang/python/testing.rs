//! pytest, unittest and doctest.

use super::Python;
use crate::lang::spec::assertion::Assertion;
use crate::lang::spec::testing::{CaseHead, DocExample, DocTests, TestIdioms, TestWords, marks_on};
use crate::lang::{Call, Node, Source, enclosing_function, is_docstring, line_of, matches_any};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["assert*", "_assert*", "check*", "_check*", "verify*", "fail", "raises", "warns"],
    assertion_chains: &[],
    assertion_libraries: &[],
    equalities: &[
        "assertEqual", "assertEquals", "assertListEqual", "assertDictEqual", "assertTupleEqual",
        "assertMultiLineEqual", "assert_equal",
    ],
    equality_matchers: &[],
    truths: &["assertTrue"],
    skip_marks: &["skip", "xfail", "expectedFailure"],
    conditional_skip_marks: &["skipif", "skipIf", "skipUnless"],
    skip_methods: &["skipTest", "SkipTest", "xfail"],
    skip_receivers: &["pytest"],
    skip_functions: &[
        "pytest.skip", "pytest.xfail", "pytest.exit", "unittest.SkipTest", "unittest.case.SkipTest",
    ],
    expects_error_marks: &["raises"],
    error_checks: &["raises", "assertRaises*"],
    negations: &["!=", "not", "assertNotEqual"],
    tolerances: &["abs", "rel", "atol", "rtol", "abs_tol", "rel_tol", "delta", "places"],
    missing_name_errors: &[
        "NameError", "ImportError", "ModuleNotFoundError", "AttributeError", "unexpected keyword",
        "positional argument",
    ],
    load_hooks: &[],
    runner_names: &["pytest", "_pytest", "py.test", "unittest", "conftest"],
    runner_variables: &["PYTEST_*"],
    stack_readers: &[
        "inspect.stack", "inspect.currentframe", "inspect.getouterframes", "sys._getframe",
        "sys._current_frames", "traceback.extract_stack", "traceback.format_stack",
        "traceback.walk_stack", "gc.get_objects", "gc.get_referrers",
    ],
};

impl TestIdioms for Python {
    fn case<'a>(&self, _: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        let is_test = source.field(function, "name")?.starts_with("test")
            && !marks_on(source, function).contains("fixture")
            && enclosing_function(function).is_none();
        if !is_test {
            return None;
        }
        let node = function
            .parent()
            .filter(|it| it.kind() == "decorated_definition")
            .unwrap_or(function);
        Some(CaseHead {
            node,
            ..CaseHead::of_function(source, function, &["class_definition"])?
        })
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        Assertion::at(source, node)
    }

    fn mocked_by<'a>(&self, source: &'a Source, call: &Call<'a>) -> Option<&'a str> {
        if !matches!(call.method, "patch" | "setattr" | "object") || call.keyword("wraps").is_some()
        {
            return None;
        }
        call.text_argument(source, 0)
            .or_else(|| call.text_argument(source, 1))?
            .rsplit('.')
            .next()
    }

    fn is_test_module(&self, module: &str) -> bool {
        module
            .split('.')
            .any(|part| matches_any(&["tests", "test_*", "*_test", "conftest"], part))
    }

    fn may_embed_tests(&self, text: &str) -> bool {
        text.contains("def test")
    }

    fn product_may_look_like_tests(&self) -> bool {
        true
    }

    fn doc_tests(&self) -> Option<&'static DocTests> {
        Some(&DocTests {
            marker: ">>> ",
            run_by_default: false,
            find: doctests,
            as_test,
        })
    }
}

fn doctests(source: &Source) -> Vec<DocExample> {
    source
        .nodes()
        .filter(|node| is_docstring(*node))
        .filter_map(|node| doctest(source, node))
        .collect()
}

fn doctest(source: &Source, docstring: Node<'_>) -> Option<DocExample> {
    let (mut code, mut inside) = (Vec::new(), false);
    for line in source
        .text_of(docstring)
        .trim_end_matches("\"\"\"")
        .trim_end_matches("'''")
        .lines()
        .map(str::trim)
    {
        inside = line.starts_with(">>> ") || inside && !line.is_empty();
        code.extend(inside.then(|| line.to_owned()));
    }
    (!code.is_empty()).then(|| DocExample {
        line: line_of(docstring),
        code,
    })
}

fn as_test(example: &DocExample) -> String {
    let mut test = "def test_example():\n".to_owned();
    for pair in example.code.windows(2) {
        let is_output = !pair[1].starts_with(">>>") && !pair[1].starts_with("...");
        if is_output && let Some(input) = pair[0].strip_prefix(">>> ") {
            test += &format!("    assert {input} == {}\n", pair[1]);
        }
    }
    test
}
