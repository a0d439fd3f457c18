//! Tests that live inside source files: test modules, in-source suites and examples in documentation.

use super::{assertions, cases};
use crate::lang::Node;
use crate::lang::spec::testing::DocExample;
use crate::rules::Document;

/// The outermost items of a source file that exist only for tests.
pub(crate) fn embedded_tests(document: &Document) -> Vec<Node<'_>> {
    let Some(idioms) = document
        .spec()
        .map(|it| it.tests)
        .filter(|it| it.may_embed_tests(&document.text))
    else {
        return Vec::new();
    };
    let Some(source) = document.source() else {
        return Vec::new();
    };
    let mut found: Vec<Node<'_>> = source
        .nodes()
        .filter(|node| idioms.is_test_only(source, *node))
        .collect();
    let is_test = |case: &super::Case<'_>| {
        !idioms.product_may_look_like_tests()
            || assertions(case)
                .iter()
                .any(|it| document.text_of(it.node).contains("assert"))
    };
    found.extend(
        cases(document)
            .into_iter()
            .filter(is_test)
            .map(|case| case.node),
    );
    found.sort_by_key(|node| (node.start_byte(), usize::MAX - node.end_byte()));
    found.dedup_by(|inner, outer| inner.end_byte() <= outer.end_byte());
    found
}

pub(crate) fn doc_examples(document: &Document) -> Vec<DocExample> {
    let doc_tests = document.spec().and_then(|it| it.tests.doc_tests());
    let doc_tests = doc_tests.filter(|it| document.text.contains(it.marker));
    doc_tests
        .and_then(|it| document.source().map(it.find))
        .unwrap_or_default()
}

/// The code of an ordinary test for each example.
pub(crate) fn doc_examples_as_tests(document: &Document) -> Vec<String> {
    let Some(doc_tests) = document.spec().and_then(|it| it.tests.doc_tests()) else {
        return Vec::new();
    };
    doc_examples(document)
        .iter()
        .map(doc_tests.as_test)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::line_of;

    fn first_lines(path: &str, code: &str) -> Vec<usize> {
        embedded_tests(&Document::new(path, code))
            .into_iter()
            .map(line_of)
            .collect()
    }

    #[test]
    fn test_code_is_told_from_the_product_around_it() {
        assert_eq!(
            first_lines(
                "a.rs",
                "fn a() {}\n#[cfg(test)]\nmod t {\n#[test]\nfn b() {}\n}\n#[test]\nfn c() {}"
            ),
            [3, 8]
        );
        assert_eq!(
            first_lines(
                "a.ts",
                "f()\nif (import.meta.vitest) {\nit('a', () => {})\n}"
            ),
            [2]
        );
        assert_eq!(
            first_lines(
                "a.py",
                "def test_link(host):\n return ping(host)\ndef test_a():\n assert f()"
            ),
            [3]
        );
    }

    #[test]
    fn examples_in_documentation_become_tests() {
        let python = Document::new(
            "a.py",
            "def f(n):\n    '''Doubles.\n\n    >>> f(2)\n    4\n\n    Prose.'''\n",
        );
        assert_eq!(
            doc_examples_as_tests(&python)[0],
            "def test_example():\n    assert f(2) == 4\n"
        );
        let rust = Document::new(
            "a.rs",
            "/// ```\n/// f(2);\n/// ```\n/// ```text\n/// prose\n/// ```\nfn f() {}",
        );
        assert_eq!(
            doc_examples(&rust),
            [DocExample {
                line: 1,
                code: vec!["```".into(), "f(2);".into()]
            }]
        );
    }
}
