//! Tests that live inside source files: test modules, in-source suites and examples in documentation.

use super::case::marks_on;
use super::{assertions, cases};
use crate::lang::{Language, Node, enclosing_function, is_docstring, line_of, listed, words};
use crate::rules::Document;

/// The outermost items of a source file that exist only for tests.
pub(crate) fn embedded_tests(document: &Document) -> Vec<Node<'_>> {
    if !document.text.contains(if document.is(Language::Python) { "def test" } else { "test" }) {
        return Vec::new();
    }
    let is_for_tests = |node: &Node<'_>| match node.kind() {
        "if_statement" => {
            document.field(*node, "condition").is_some_and(|it| it.contains("import.meta.vitest"))
        }
        kind if listed(
            "mod_item use_declaration function_item const_item static_item impl_item struct_item",
            kind,
        ) =>
        {
            let marks = marks_on(document, *node);
            (marks.contains("cfg(test)") || marks.contains("cfg(all(test"))
                && enclosing_function(*node).is_none()
        }
        _ => false,
    };
    let mut found: Vec<Node<'_>> = document.nodes().filter(is_for_tests).collect();
    // In Python a name alone says little: `test_connection` may be part of the product.
    let is_test = |case: &super::Case<'_>| {
        !document.is(Language::Python)
            || assertions(case).iter().any(|it| document.text_of(it.node).contains("assert"))
    };
    found.extend(cases(document).into_iter().filter(is_test).map(|case| case.node));
    found.sort_by_key(|node| (node.start_byte(), usize::MAX - node.end_byte()));
    found.dedup_by(|inner, outer| inner.end_byte() <= outer.end_byte());
    found
}

/// One docstring's examples, or one fenced block of a Rust doc comment.
#[derive(Debug, PartialEq)]
pub(crate) struct DocExample {
    pub line: usize,
    /// Trimmed, without prose or comment markers. A fence keeps its attributes.
    pub code: Vec<String>,
}

impl DocExample {
    /// The example as an ordinary test in the same language.
    pub fn as_test(&self, language: Language) -> String {
        if language == Language::Rust {
            return format!("#[test]\nfn example() {{\n{}\n}}\n", self.code[1..].join("\n"));
        }
        let pairs =
            self.code.windows(2).filter(|pair| !pair[1].starts_with(">>>") && !pair[1].starts_with("..."));
        let checks = pairs.filter_map(|pair| {
            Some(format!("    assert {} == {}\n", pair[0].strip_prefix(">>> ")?, pair[1]))
        });
        format!("def test_example():\n{}", checks.collect::<String>())
    }
}

pub(crate) fn doc_examples(document: &Document) -> Vec<DocExample> {
    match document.language {
        Some(Language::Python) if document.text.contains(">>> ") => document
            .nodes()
            .filter(|node| is_docstring(*node))
            .filter_map(|node| doctest(document, node))
            .collect(),
        Some(Language::Rust) => fenced_blocks(&document.text),
        _ => Vec::new(),
    }
}

fn doctest(document: &Document, docstring: Node<'_>) -> Option<DocExample> {
    let (mut code, mut inside) = (Vec::new(), false);
    for line in
        document.text_of(docstring).trim_end_matches("\"\"\"").trim_end_matches("'''").lines().map(str::trim)
    {
        inside = line.starts_with(">>> ") || inside && !line.is_empty();
        code.extend(inside.then(|| line.to_owned()));
    }
    (!code.is_empty()).then(|| DocExample { line: line_of(docstring), code })
}

fn fenced_blocks(text: &str) -> Vec<DocExample> {
    let (mut blocks, mut open) = (Vec::new(), None::<DocExample>);
    for (line, content) in (1..).zip(text.lines().map(str::trim)) {
        let Some(doc) = content.strip_prefix("///").or_else(|| content.strip_prefix("//!")).map(str::trim)
        else {
            continue;
        };
        match (&mut open, doc.starts_with("```")) {
            (None, true) => open = Some(DocExample { line, code: vec![doc.replace("rust", "")] }),
            (Some(_), true) => blocks.extend(open.take()),
            (Some(block), false) if !doc.is_empty() => block.code.push(doc.into()),
            _ => {}
        }
    }
    let runs = |word: &str| matches!(word, "should_panic" | "compile_fail") || word.starts_with("edition");
    blocks.retain(|block| words(&block.code[0]).all(runs));
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_lines(path: &str, code: &str) -> Vec<usize> {
        embedded_tests(&Document::new(path, code)).into_iter().map(line_of).collect()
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
        assert_eq!(first_lines("a.ts", "f()\nif (import.meta.vitest) {\nit('a', () => {})\n}"), [2]);
        assert_eq!(
            first_lines("a.py", "def test_link(host):\n return ping(host)\ndef test_a():\n assert f()"),
            [3]
        );
    }

    #[test]
    fn examples_in_documentation_become_tests() {
        let python =
            Document::new("a.py", "def f(n):\n    '''Doubles.\n\n    >>> f(2)\n    4\n\n    Prose.'''\n");
        assert_eq!(
            doc_examples(&python)[0].as_test(Language::Python),
            "def test_example():\n    assert f(2) == 4\n"
        );
        let rust =
            Document::new("a.rs", "/// ```\n/// f(2);\n/// ```\n/// ```text\n/// prose\n/// ```\nfn f() {}");
        assert_eq!(doc_examples(&rust), [DocExample { line: 1, code: vec!["```".into(), "f(2);".into()] }]);
    }
}
