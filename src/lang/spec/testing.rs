//! How tests are written: cases, assertions, skips, mocks, and tests inside source files.

use std::sync::LazyLock;

use super::assertion::Assertion;
use super::join;
use crate::lang::{Call, Node, Source, ancestors, words};

pub(crate) trait TestIdioms: Sync {
    /// The test that `function` is the code of, if any.
    fn case<'a>(&self, path: &str, source: &'a Source, function: Node<'a>) -> Option<CaseHead<'a>>;

    /// The check that `node` makes, if it makes one.
    fn assertion<'a>(&self, source: &'a Source, node: Node<'a>) -> Option<Assertion<'a>>;

    /// Whether a runner's id for a test can stand for the case of this name, or for one of its rows.
    fn id_names_case(&self, id: &str, name: &str) -> bool {
        words(id).any(|word| word == name)
    }

    /// How `call` skips the test that makes it, where [`TestWords`] cannot tell that from its name.
    fn skip_by(&self, _source: &Source, _call: &Call<'_>) -> Option<Skip> {
        None
    }

    /// The frames of a failure's trace, innermost first. Only for traces that do not print paths.
    fn frames(&self, _trace: &str) -> Vec<Frame> {
        Vec::new()
    }

    /// The name or the module that `call` replaces with a mock.
    fn mocked_by<'a>(&self, _source: &'a Source, _call: &Call<'a>) -> Option<&'a str> {
        None
    }

    /// Whether an import of `module` brings in the project's test code.
    fn is_test_module(&self, _module: &str) -> bool {
        false
    }

    /// False only if a source file with this text holds no tests, which spares parsing it.
    fn may_embed_tests(&self, text: &str) -> bool {
        text.contains("test")
    }

    /// Whether `node` is a part of a source file that exists only for tests, beyond the cases themselves.
    fn is_test_only(&self, _source: &Source, _node: Node<'_>) -> bool {
        false
    }

    /// Whether a function of the product can look like a case, as `test_connection` does.
    fn product_may_look_like_tests(&self) -> bool {
        false
    }

    fn doc_tests(&self) -> Option<&'static DocTests> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skip {
    Sometimes,
    Always,
}

/// A line of a stack trace.
pub(crate) struct Frame {
    /// As much of the file's path as the trace tells: `shop/Cart.java`.
    pub path_end: String,
    pub line: usize,
}

/// What tells one test from another.
pub(crate) struct CaseHead<'a> {
    /// The function's name, or the test's title.
    pub name: String,
    /// The classes, modules or suites around it.
    pub group: String,
    /// The whole test, with its decorators or its table of rows.
    pub node: Node<'a>,
    /// The decorators, attributes and modifiers on it and on what holds it.
    pub marks: String,
}

impl<'a> CaseHead<'a> {
    /// For a test that is a named function, grouped by the nodes of `group_kinds` around it.
    pub(in crate::lang) fn of_function(
        source: &Source,
        function: Node<'a>,
        group_kinds: &[&str],
    ) -> Option<Self> {
        let groups: Vec<_> = ancestors(function)
            .filter(|it| group_kinds.contains(&it.kind()))
            .collect();
        let names: Vec<_> = groups
            .iter()
            .filter_map(|it| source.field(*it, "name"))
            .collect();
        Some(Self {
            name: source.field(function, "name")?.into(),
            group: names.join(" "),
            node: function,
            marks: groups
                .into_iter()
                .chain([function])
                .map(|it| marks_on(source, it))
                .collect(),
        })
    }
}

/// The decorators, attributes and comments before an item, the nearest first.
pub(crate) fn preamble_of(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling)
        .take_while(|it| it.is_extra() || matches!(it.kind(), "decorator" | "attribute_item"))
}

/// The decorators, attributes or annotations on an item. Rows of data are left out.
pub(crate) fn marks_on(source: &Source, item: Node<'_>) -> String {
    let before = preamble_of(item);
    let modifiers = item.named_child(0).filter(|it| it.kind() == "modifiers");
    let marks = before.chain(modifiers).filter(|it| !it.is_extra());
    marks
        .map(|it| source.text_of(it))
        .filter(|text| !text.contains("parametrize"))
        .collect()
}

/// Examples in documentation that run as tests.
pub(crate) struct DocTests {
    /// Text that every example contains. A file without it is not parsed.
    pub marker: &'static str,
    /// Whether the usual test command runs them without being asked to.
    pub run_by_default: bool,
    pub find: fn(&Source) -> Vec<DocExample>,
    /// Writes an example as an ordinary test.
    pub as_test: fn(&DocExample) -> String,
}

/// One docstring's examples, or one fenced block of a doc comment.
#[derive(Debug, PartialEq)]
pub(crate) struct DocExample {
    pub line: usize,
    /// Trimmed, without prose or comment markers. A fence keeps its attributes.
    pub code: Vec<String>,
}

/// Patterns for the names that a language's test frameworks use.
pub(crate) struct TestWords {
    /// Functions, methods and macros that check something.
    pub assertions: &'static [&'static str],
    /// Words that start a chain of calls which checks something, as in `expect(a).toBe(b)`.
    pub assertion_chains: &'static [&'static str],
    /// Qualified names of the functions of assertion libraries.
    pub assertion_libraries: &'static [&'static str],
    /// Assertions that their first two arguments are equal.
    pub equalities: &'static [&'static str],
    /// Methods of `expect(a)` that demand that it equals their argument.
    pub equality_matchers: &'static [&'static str],
    /// Assertions that their first argument is true.
    pub truths: &'static [&'static str],
    /// Marks that skip a test, or expect it to fail.
    pub skip_marks: &'static [&'static str],
    /// Marks that do so only under a condition.
    pub conditional_skip_marks: &'static [&'static str],
    /// Methods that skip the test that calls them.
    pub skip_methods: &'static [&'static str],
    /// Receivers whose method `skip` does so.
    pub skip_receivers: &'static [&'static str],
    /// Qualified names of functions that end a test from any code that it calls.
    pub skip_functions: &'static [&'static str],
    /// Marks on a test that passes by raising an error.
    pub expects_error_marks: &'static [&'static str],
    /// Checks that the code inside them raises an error.
    pub error_checks: &'static [&'static str],
    /// Words and operators that turn a check for equality into its opposite.
    pub negations: &'static [&'static str],
    /// Names of the arguments that say how near to the expected value is near enough.
    pub tolerances: &'static [&'static str],
    /// Text in the error for a name, an argument or a module that does not exist.
    pub missing_name_errors: &'static [&'static str],
    /// Functions that run when their file is loaded, before the tests of other files too.
    pub load_hooks: &'static [&'static str],
    /// What a runner is called in a process's arguments and modules.
    pub runner_names: &'static [&'static str],
    /// Environment variables and flags that a runner sets.
    pub runner_variables: &'static [&'static str],
    /// Qualified names of functions that show code who is calling it.
    pub stack_readers: &'static [&'static str],
}

/// Every language's words. Libraries borrow each other's names, so a word counts in any language.
pub(crate) static TEST_WORDS: LazyLock<TestWords> = LazyLock::new(|| TestWords {
    assertions: join(|it| it.test_words.assertions),
    assertion_chains: join(|it| it.test_words.assertion_chains),
    assertion_libraries: join(|it| it.test_words.assertion_libraries),
    equalities: join(|it| it.test_words.equalities),
    equality_matchers: join(|it| it.test_words.equality_matchers),
    truths: join(|it| it.test_words.truths),
    skip_marks: join(|it| it.test_words.skip_marks),
    conditional_skip_marks: join(|it| it.test_words.conditional_skip_marks),
    skip_methods: join(|it| it.test_words.skip_methods),
    skip_receivers: join(|it| it.test_words.skip_receivers),
    skip_functions: join(|it| it.test_words.skip_functions),
    expects_error_marks: join(|it| it.test_words.expects_error_marks),
    error_checks: join(|it| it.test_words.error_checks),
    negations: join(|it| it.test_words.negations),
    tolerances: join(|it| it.test_words.tolerances),
    missing_name_errors: join(|it| it.test_words.missing_name_errors),
    load_hooks: join(|it| it.test_words.load_hooks),
    runner_names: join(|it| it.test_words.runner_names),
    runner_variables: join(|it| it.test_words.runner_variables),
    stack_readers: join(|it| it.test_words.stack_readers),
});
