//! What a language must supply: a table where data will do, and a trait where it takes code.

pub(crate) mod assertion;
pub(crate) mod bindings;
pub(crate) mod edits;
pub(crate) mod files;
pub(crate) mod flow;
pub(crate) mod hazards;
pub(crate) mod imports;
pub(crate) mod injection;
pub(crate) mod instrument;
pub(crate) mod kinds;
pub(crate) mod modules;
pub(crate) mod signature;
pub(crate) mod special_kinds;
pub(crate) mod testing;

use ast_grep_language::SupportLang;

use super::Language;

pub(crate) struct Spec {
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// Its feature of `ast-grep-language` must be on in `Cargo.toml`, or ast-grep panics.
    pub grammar: SupportLang,
    /// The language itself, or the one that it is a dialect of.
    pub family: Language,
    /// Whether a value of the wrong type stops the build, so that no test runs.
    pub enforces_types: bool,
    pub files: &'static files::Files,
    pub kinds: &'static kinds::Kinds,
    pub flow: &'static flow::Flow,
    pub bindings: &'static dyn bindings::Bindings,
    pub modules: &'static dyn modules::Modules,
    pub imports: &'static dyn imports::Imports,
    pub tests: &'static dyn testing::TestIdioms,
    pub test_words: &'static testing::TestWords,
    pub hazards: &'static hazards::Hazards,
    pub injection: &'static dyn injection::Injection,
    /// Without it, search and mutation make no edits.
    pub edits: Option<&'static edits::EditGrammar>,
    /// Without it, coverage is up to the test framework, and each candidate runs on its own.
    pub instrumenter: Option<&'static dyn instrument::Instrumenter>,
}

/// One list from every language, joined without repeats. It is leaked, so call this only for a static.
fn join<T: Copy + PartialEq>(list: fn(&'static Spec) -> &'static [T]) -> &'static [T] {
    let mut joined = Vec::new();
    for item in Language::ALL
        .iter()
        .flat_map(|language| list(language.spec()))
    {
        if !joined.contains(item) {
            joined.push(*item);
        }
    }
    joined.leak()
}
