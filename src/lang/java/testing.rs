//! JUnit, TestNG and AssertJ.

use super::{Java, frames};
use crate::lang::spec::assertion::Assertion;
use crate::lang::spec::testing::{CaseHead, Frame, Skip, TestIdioms, TestWords};
use crate::lang::{Call, Node, Source, matches_any, named_children, words};

#[rustfmt::skip]
pub(super) static WORDS: TestWords = TestWords {
    assertions: &["assert*", "verify*", "fail"],
    assertion_chains: &["assertThat"],
    assertion_libraries: &[],
    equalities: &["assertEquals"],
    equality_matchers: &[],
    truths: &["assertTrue"],
    skip_marks: &["Disabled", "Ignore"],
    conditional_skip_marks: &[
        "DisabledOn*", "DisabledIf*", "DisabledFor*", "DisabledIn*",
        "EnabledOn*", "EnabledIf*", "EnabledFor*", "EnabledIn*",
    ],
    skip_methods: &[],
    skip_receivers: &[],
    skip_functions: &["org.junit.Assume.*", "org.junit.jupiter.api.Assumptions.*"],
    expects_error_marks: &["expected", "expectedExceptions"],
    error_checks: &["assertThrows*", "assertThatThrownBy"],
    negations: &["assertNotEquals", "isNotEqualTo"],
    tolerances: &[],
    missing_name_errors: &["NoSuchMethod", "NoSuchField", "NoClassDefFound"],
    load_hooks: &[],
    runner_names: &[],
    runner_variables: &["surefire.*", "org.gradle.test.worker"],
    stack_readers: &["*.getStackTrace"],
};

/// `*Test` takes in `ParameterizedTest`, `RepeatedTest` and a project's own, such as `IntegrationTest`.
const TEST_ANNOTATIONS: &[&str] = &["*Test", "TestFactory", "TestTemplate", "Theory"];
/// TestNG's set-up and tear-down.
const FIXTURE_ANNOTATIONS: &[&str] = &["BeforeTest", "AfterTest"];
#[rustfmt::skip]
const ASSUMPTIONS: &[&str] = &[
    "assumeTrue", "assumeFalse", "assumeThat", "assumeNotNull", "assumeNoException", "assumingThat",
];

impl TestIdioms for Java {
    fn case<'a>(&self, _: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>> {
        let marks_a_test = |name: &&str| {
            matches_any(TEST_ANNOTATIONS, name) && !FIXTURE_ANNOTATIONS.contains(name)
        };
        annotations(source, function)
            .into_iter()
            .find(marks_a_test)?;
        CaseHead::of_function(source, function, &["class_declaration"])
    }

    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>> {
        Assertion::at(source, node)
    }

    /// Only the last part is the method: a module or a package may have a test's name.
    fn id_names_case(&self, id: &str, name: &str) -> bool {
        let without_row = id.split('[').next().unwrap_or(id);
        let method = without_row.rsplit("::").next().unwrap_or(id);
        words(method).next() == Some(name)
    }

    fn skip_by(&self, source: &Source, call: &Call<'_>) -> Option<Skip> {
        let is_given = |literal: &str| {
            call.args
                .iter()
                .any(|argument| source.text_of(*argument) == literal)
        };
        let is_of_junit = call
            .receiver
            .is_none_or(|it| source.text_of(it).ends_with("Assumptions"));
        match call.method {
            "abort" if is_of_junit => Some(Skip::Always),
            "assumeTrue" | "assumingThat" if is_given("false") => Some(Skip::Always),
            "assumeFalse" if is_given("true") => Some(Skip::Always),
            method => ASSUMPTIONS.contains(&method).then_some(Skip::Sometimes),
        }
    }

    fn frames(&self, trace: &str) -> Vec<Frame> {
        frames::frames(trace)
    }
}

/// Their names, without their packages.
fn annotations<'a>(source: &'a Source, function: Node<'a>) -> Vec<&'a str> {
    let Some(modifiers) = function
        .named_child(0)
        .filter(|it| it.kind() == "modifiers")
    else {
        return Vec::new();
    };
    let names = named_children(modifiers)
        .into_iter()
        .filter_map(|it| source.field(it, "name"));
    names.filter_map(|name| name.rsplit('.').next()).collect()
}

#[test]
fn an_id_names_only_its_method() {
    let id = "core::shop.CartTest::adds[a::ships]";
    assert!(Java.id_names_case(id, "adds"));
    assert!(
        !["core", "shop", "ships"]
            .iter()
            .any(|name| Java.id_names_case(id, name))
    );
}
