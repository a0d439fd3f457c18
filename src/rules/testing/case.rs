//! The tests that a file defines.

use std::ops::{Range, RangeInclusive};

use crate::lang::{Language, Node, ancestors, enclosing_function, is_function, listed, words};
use crate::rules::Document;

pub(crate) struct Case<'a> {
    pub document: &'a Document,
    /// The function's name, or a JavaScript test's title.
    pub name: String,
    /// The classes, modules or suites around it.
    pub group: String,
    /// The whole test, with its decorators or its table of rows.
    pub node: Node<'a>,
    pub function: Node<'a>,
    pub body: Node<'a>,
    /// The decorators, attributes and modifiers on it and on what holds it.
    pub marks: String,
}

impl Case<'_> {
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.node.start_position().row + 1..=self.node.end_position().row + 1
    }

    pub fn bytes(&self) -> Range<usize> {
        self.node.byte_range()
    }

    /// Whether a runner's id for a test in this file can stand for this case, or for one of its rows.
    pub fn is_named_by(&self, id: &str) -> bool {
        if !self.document.is_script() {
            return words(id).any(|word| word == self.name);
        }
        // A title may be a template, of which only the fixed parts are known.
        let mut parts = self.name.split(['$', '%']);
        let head = parts.next().unwrap_or_default();
        let tails = parts.filter_map(|part| part.split_once(if part.starts_with('{') { '}' } else { ' ' }));
        if head == self.name {
            id.trim_end_matches(|c: char| c.is_ascii_digit() || " #".contains(c)).ends_with(head)
                || id.ends_with(head)
        } else {
            id.contains(head) && tails.into_iter().all(|(_, tail)| id.contains(tail))
        }
    }

    /// `Some(true)` if the test is always skipped or expected to fail, `Some(false)` if only sometimes.
    pub fn skipped(&self) -> Option<bool> {
        // Every second piece is inside quotes, where a word is only a reason or a filter.
        let marks: Vec<&str> = self.marks.split(['"', '\'']).step_by(2).flat_map(words).collect();
        let marked = |list| marks.iter().any(|word| listed(list, word));
        let tight = self.marks.replace(' ', "");
        let constant =
            ["if(True", "If(True", "If(true", "Unless(False", "if(1"].iter().any(|it| tight.contains(it));
        let argument = ["xfail(", "skip:", "todo:"].iter().find_map(|mark| Some(tight.split_once(mark)?.1));
        let conditional = marked("skipif skipIf skipUnless runIf cfg_attr Disabled?*")
            || argument.is_some_and(|it| !listed("reason* strict* raises* run=* True* true* )* \"* '*", it));
        if constant
            || !conditional
                && marked("skip xfail expectedFailure todo failing fails xit xtest xdescribe ignore Disabled")
        {
            return Some(true);
        }
        let skips = |node: &Node<'_>| {
            self.document.call(*node).is_some_and(|call| {
                listed("skipTest SkipTest Skip Skipf SkipNow xfail", call.method)
                    || call.method == "skip"
                        && call.args.len() < 2
                        && call
                            .receiver
                            .is_none_or(|it| listed("pytest this t ctx context", self.document.text_of(it)))
            })
        };
        let guarded = |node: Node<'_>| {
            ancestors(node)
                .take_while(|it| *it != self.body)
                .any(|it| listed("if_* except_* catch_*", it.kind()))
        };
        let calls = crate::lang::descendants(self.body).filter(skips).map(|call| !guarded(call));
        calls.max().or((conditional && !marked("cfg_attr") || marked("ignore")).then_some(false))
    }
}

pub(crate) fn cases(document: &Document) -> Vec<Case<'_>> {
    document
        .nodes()
        .filter(|node| is_function(*node))
        .filter_map(|function| case(document, function))
        .collect()
}

fn case<'a>(document: &'a Document, function: Node<'a>) -> Option<Case<'a>> {
    let body = function.child_by_field_name("body")?;
    if document.is_script() {
        return script_case(document, function, body);
    }
    let name = document.field(function, "name")?;
    let holders = || {
        ancestors(function).filter(|it| listed("class_* mod_item", it.kind()) && it.kind() != "class_body")
    };
    let own_marks = marks_on(document, function);
    let is_test = match document.language? {
        Language::Python => {
            name.starts_with("test")
                && !own_marks.contains("fixture")
                && enclosing_function(function).is_none()
        }
        Language::Go => {
            listed("Test* Example* Fuzz*", name) && name != "TestMain" && document.path.ends_with("_test.go")
        }
        Language::Rust => own_marks.split("#[").any(|it| {
            listed(
                "test *::test rstest test_case quickcheck *_test",
                it.split([']', '(']).next().unwrap_or(it),
            )
        }),
        _ => words(&own_marks).any(|word| listed("*Test", word)),
    };
    is_test.then(|| Case {
        document,
        name: name.into(),
        group: holders().filter_map(|it| document.field(it, "name")).collect::<Vec<_>>().join(" "),
        node: function.parent().filter(|it| it.kind() == "decorated_definition").unwrap_or(function),
        function,
        body,
        marks: holders().map(|it| marks_on(document, it)).chain([own_marks]).collect(),
    })
}

/// Python's decorators, Rust's attributes or Java's annotations. Rows of data are left out.
pub(crate) fn marks_on(document: &Document, item: Node<'_>) -> String {
    let before = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling)
        .take_while(|it| it.is_extra() || matches!(it.kind(), "decorator" | "attribute_item"));
    let marks =
        before.chain(item.named_child(0).filter(|it| it.kind() == "modifiers")).filter(|it| !it.is_extra());
    marks.map(|it| document.text_of(it)).filter(|text| !text.contains("parametrize")).collect()
}

fn script_case<'a>(document: &'a Document, function: Node<'a>, body: Node<'a>) -> Option<Case<'a>> {
    let node = function.parent().filter(|it| it.kind() == "arguments")?.parent()?;
    let (name, marks) = titled_call(document, node, "it test xit xtest fit specify")?;
    let suites: Vec<_> = ancestors(node)
        .filter_map(|it| titled_call(document, it, "describe xdescribe fdescribe suite context"))
        .collect();
    Some(Case {
        document,
        name,
        group: suites.iter().map(|(title, _)| title.as_str()).collect::<Vec<_>>().join(" "),
        node,
        function,
        body,
        marks: suites.into_iter().fold(marks, |marks, (_, more)| marks + " " + &more),
    })
}

/// The title and the modifiers of `it.skip("title", { todo: true }, ..)` and its kin.
fn titled_call(document: &Document, call: Node<'_>, openers: &str) -> Option<(String, String)> {
    let callee = document.field(call, "function")?;
    let callee = callee.split_once(".each").map_or(callee, |(head, _)| head);
    words(callee).next().filter(|first| listed(openers, first))?;
    let arguments = call.child_by_field_name("arguments")?;
    let title = arguments.named_child(0).filter(|it| !is_function(*it))?;
    let options =
        arguments.named_child(1).filter(|it| it.kind() == "object").map_or("", |it| document.text_of(it));
    let name = match title.kind() {
        "string" | "template_string" => {
            document.text_of(title).trim_matches(['"', '\'', '`']).replace('\\', "")
        }
        _ => format!("${{{}}}", document.text_of(title).replace(['$', '%', '}'], "")),
    };
    Some((name, format!("{callee} {options}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, code: &str) -> Vec<(String, Option<bool>)> {
        cases(&Document::new(path, code)).iter().map(|case| (case.name.clone(), case.skipped())).collect()
    }

    #[test]
    fn each_language_s_tests_are_found_with_their_skips() {
        for (path, code) in [
            (
                "test_a.py",
                "def helper(): pass\ndef test_a(): pass\n@pytest.mark.skip\nclass TestB:\n def test_b(self): pass\n\
                 @pytest.mark.skipif(WINDOWS, reason='')\ndef test_c(): pass",
            ),
            (
                "a.test.ts",
                "it('test_a', () => {}); describe.skip('B', () => { test.each([1])('test_b', (n) => {}) });\n\
                 it('test_c', function () { if (windows) this.skip() }); rows.map((row) => row)",
            ),
            (
                "a.rs",
                "fn helper() {}\n#[tokio::test]\nfn test_a() {}\n#[test]\n#[ignore]\nfn test_b() {}\n\
                 #[test]\nfn test_c() { if windows { t.skip() } }",
            ),
        ] {
            let expected = [("test_a", None), ("test_b", Some(true)), ("test_c", Some(false))];
            assert_eq!(found(path, code), expected.map(|(name, skip)| (name.to_owned(), skip)), "{path}");
        }
        let go = "package a\nfunc TestMain(m *testing.M) {}\nfunc TestA(t *testing.T) { t.Skip() }";
        assert_eq!(found("a_test.go", go), [("TestA".to_owned(), Some(true))]);
    }

    #[test]
    fn a_templated_title_names_each_of_its_rows() {
        let document = Document::new("a.test.js", "it(`ships (${total}) free`, () => {})");
        let case = &cases(&document)[0];
        assert!(case.is_named_by("a.test.js::cart ships (50) free") && !case.is_named_by("ships (50) late"));
    }
}
