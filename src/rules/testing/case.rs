//! The tests that a file defines.

use std::ops::{Range, RangeInclusive};

use crate::lang::spec::testing::{CaseHead, Skip, TEST_WORDS};
use crate::lang::{Node, ancestors, descendants, is_function, matches_any, words};
use crate::rules::Document;

pub(crate) struct Case<'a> {
    pub document: &'a Document,
    /// The function's name, or the test's title.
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
        self.document
            .spec()
            .is_some_and(|it| it.tests.id_names_case(id, &self.name))
    }

    /// Whether the test passes by raising an error.
    pub fn expects_an_error(&self) -> bool {
        words(&self.marks).any(|word| matches_any(TEST_WORDS.expects_error_marks, word))
    }

    /// `Some(true)` if the test is always skipped or expected to fail, `Some(false)` if only sometimes.
    pub fn skipped(&self) -> Option<bool> {
        // Every second piece is inside quotes, where a word is only a reason or a filter.
        let marks: Vec<&str> = self
            .marks
            .split(['"', '\''])
            .step_by(2)
            .flat_map(words)
            .collect();
        let marked = |list: &[&str]| marks.iter().any(|word| matches_any(list, word));
        let tight = self.marks.replace(' ', "");
        let constant = ["if(True", "If(True", "If(true", "Unless(False", "if(1"]
            .iter()
            .any(|it| tight.contains(it));
        let argument = ["xfail(", "skip:", "todo:"]
            .iter()
            .find_map(|mark| Some(tight.split_once(mark)?.1));
        let conditional = marked(TEST_WORDS.conditional_skip_marks)
            || argument.is_some_and(|it| {
                !matches_any(
                    &[
                        "reason*", "strict*", "raises*", "run=*", "True*", "true*", ")*", "\"*",
                        "'*",
                    ],
                    it,
                )
            });
        if constant || !conditional && marked(TEST_WORDS.skip_marks) {
            return Some(true);
        }
        let calls = descendants(self.body).filter_map(|node| Some((node, self.skip_at(node)?)));
        let always = calls
            .map(|(call, skip)| skip == Skip::Always && !self.is_in_a_branch(call))
            .max();
        always.or((conditional && !marked(&["cfg_attr"]) || marked(&["ignore"])).then_some(false))
    }

    fn skip_at(&self, node: Node<'_>) -> Option<Skip> {
        let call = self.document.call(node)?;
        let is_the_test =
            |receiver| matches_any(TEST_WORDS.skip_receivers, self.document.text_of(receiver));
        let is_named_so = matches_any(TEST_WORDS.skip_methods, call.method)
            || call.method == "skip"
                && call.args.len() < 2
                && call.receiver.is_none_or(is_the_test);
        if is_named_so {
            return Some(Skip::Always);
        }
        self.document
            .spec()?
            .tests
            .skip_by(self.document.source()?, &call)
    }

    fn is_in_a_branch(&self, node: Node<'_>) -> bool {
        let mut around = ancestors(node).take_while(|it| *it != self.body);
        around.any(|it| matches_any(&["if_*", "except_*", "catch_*"], it.kind()))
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
    let CaseHead {
        name,
        group,
        node,
        marks,
    } = document
        .spec()?
        .tests
        .case(&document.path, document.source()?, function)?;
    Some(Case {
        document,
        name,
        group,
        node,
        function,
        body,
        marks,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, code: &str) -> Vec<(String, Option<bool>)> {
        cases(&Document::new(path, code))
            .iter()
            .map(|case| (case.name.clone(), case.skipped()))
            .collect()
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
            let expected = [
                ("test_a", None),
                ("test_b", Some(true)),
                ("test_c", Some(false)),
            ];
            assert_eq!(
                found(path, code),
                expected.map(|(name, skip)| (name.to_owned(), skip)),
                "{path}"
            );
        }
        let go = "package a\nfunc TestMain(m *testing.M) {}\nfunc TestA(t *testing.T) { t.Skip() }";
        assert_eq!(found("a_test.go", go), [("TestA".to_owned(), Some(true))]);
    }

    #[test]
    fn junit_s_annotations_and_assumptions_skip_a_test() {
        for (members, skip) in [
            (
                "@BeforeTest void b() {} @DisplayName(\"A Test\") void c() {} @org.junit.Test void a() {}",
                None,
            ),
            (
                "@ParameterizedTest @ValueSource(ints = 1) void a(int n) { upload.abort(); }",
                None,
            ),
            ("@Test @Disabled(\"later\") void a() {}", Some(true)),
            ("@Ignore @Test public void a() {}", Some(true)),
            (
                "@Disabled @Nested class B { @Test void a() {} }",
                Some(true),
            ),
            (
                "@Test void a() { Assumptions.assumeTrue(false); }",
                Some(true),
            ),
            ("@Test void a() { assumeTrue(isLinux()); }", Some(false)),
            ("@Test @DisabledOnOs(WINDOWS) void a() {}", Some(false)),
            (
                "@DisabledIf(\"slow\") class B { @RepeatedTest(2) void a() {} }",
                Some(false),
            ),
        ] {
            let code = format!("class ATest {{ {members} }}");
            assert_eq!(
                found("ATest.java", &code),
                [("a".to_owned(), skip)],
                "{members}"
            );
        }
    }

    #[test]
    fn a_templated_title_names_each_of_its_rows() {
        let document = Document::new("a.test.js", "it(`ships (${total}) free`, () => {})");
        let case = &cases(&document)[0];
        assert!(
            case.is_named_by("a.test.js::cart ships (50) free")
                && !case.is_named_by("ships (50) late")
        );
    }
}
