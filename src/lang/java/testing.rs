//! JUnit, TestNG and AssertJ.

use super::Java;
use crate::lang::spec::assertion::Assertion;
use crate::lang::spec::testing::{CaseHead, TestIdioms, TestWords, marks_on};
use crate::lang::{Node, Source, words};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["assert*", "verify*", "fail"],
    assertion_chains: &["assertThat"],
    assertion_libraries: &[],
    equalities: &["assertEquals"],
    equality_matchers: &[],
    truths: &["assertTrue"],
    skip_marks: &["Disabled"],
    conditional_skip_marks: &["Disabled?*"],
    skip_methods: &[],
    skip_receivers: &[],
    skip_functions: &[],
    expects_error_marks: &["expected"],
    runner_names: &[],
    runner_variables: &[],
    stack_readers: &["*.getStackTrace"],
};

impl TestIdioms for Java {
    fn case<'a>(&self, _: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        words(&marks_on(source, function)).find(|word| word.ends_with("Test"))?;
        CaseHead::of_function(source, function, &["class_declaration"])
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        Assertion::at(source, node)
    }
}
