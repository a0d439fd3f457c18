//! The calls and names that the judge's guards look for.

use crate::lang::{Call, Source};

/// Patterns for qualified names. In the first four lists, `a.{b,c}` stands for `a.b` and `a.c`.
pub(crate) struct Hazards {
    pub deletes_files: &'static [&'static str],
    pub uses_network: &'static [&'static str],
    pub starts_processes: &'static [&'static str],
    pub runs_text_as_code: &'static [&'static str],
    /// Ways to end the process that the test runner cannot notice.
    pub exits: &'static [&'static str],
    /// Names a method that deletes a file, where the receiver's type is not written down.
    pub deleting_method: Option<fn(&Source, &Call<'_>) -> Option<String>>,
    /// Modules of test frameworks and mocking libraries.
    pub runner_modules: &'static [&'static str],
    /// Parts of those that decide whether a test passes, and that code could replace.
    pub runner_internals: &'static [&'static str],
    /// Globals that only a test's set-up has reason to set.
    pub runner_globals: &'static [&'static str],
    /// Functions that the runner calls, if it finds them, to decide what runs and what passes.
    pub runner_hooks: &'static [&'static str],
    /// Built-in macros and matchers that a definition of the same name replaces.
    pub redefinable_assertions: &'static [&'static str],
    /// What makes a linter, a formatter, a type checker or a coverage tool look away, in lower case and without
    /// spaces. Each counts at the start of a comment, an attribute or an annotation.
    pub suppressions: &'static [&'static str],
    /// Whether `a.b` can mean a module's function only in a file that imports `a`.
    pub modules_need_import: bool,
    /// Whether `a["b"]` means `a.b`.
    pub subscripts_are_members: bool,
}
