//! Gives each test its id, `module::package.Class::method[row]`, its source file and its frames.

use std::collections::{BTreeSet, HashMap};

use crate::git::path;
use crate::lang::Language;
use crate::sandbox::Workspace;
use crate::testing::ids::{number_duplicates, stable};
use crate::testing::tally::MAX_MESSAGE_BYTES;
use crate::testing::{Outcome, StepCommand, TestResult, stack};
use crate::text::clip;

/// A test as its build tool names it.
pub(super) struct Reported {
    /// A repository path.
    pub module: String,
    pub class: String,
    /// Its id is the bare name.
    pub result: TestResult,
}

pub(super) fn place(
    command: &StepCommand,
    workspace: &Workspace,
    tests: Vec<Reported>,
) -> Vec<TestResult> {
    let files = command.host.files_under("", workspace.shown());
    let mut sources = HashMap::new();
    let mut results = Vec::new();
    for Reported {
        module,
        class,
        mut result,
    } in tests
    {
        result.id = id(&module, &class, &result.id);
        let source = sources
            .entry((module.clone(), class.clone()))
            .or_insert_with(|| {
                let file = outermost(&class).replace('.', "/") + ".java";
                stack::file_ending_with(&files, &module, &file)
            });
        result.file = source.map(String::from);
        if result.outcome == Outcome::Failed {
            let frames = stack::frames(Language::Java, &files, &module, &result.message);
            stack::locate(&mut result, frames);
        }
        result.message = clip(result.message.trim(), MAX_MESSAGE_BYTES).into_owned();
        results.push(result);
    }
    number_duplicates(&mut results);
    results
}

fn id(module: &str, class: &str, name: &str) -> String {
    let name = without_parameter_types(name);
    let name = stable(&name, |_| false);
    if module.is_empty() {
        format!("{class}::{name}")
    } else {
        format!("{module}::{class}::{name}")
    }
}

/// Gradle writes `adds(int)[1]` and Surefire `adds{int}[1]`. A new parameter does not make it another test.
fn without_parameter_types(name: &str) -> String {
    let Some(open) = name
        .find(['(', '{', '['])
        .filter(|&at| !name[at..].starts_with('['))
    else {
        return name.into();
    };
    match name[open..].split_once([')', '}']) {
        Some((_, row)) => format!("{}{row}", &name[..open]),
        None => name.into(),
    }
}

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

/// The outermost classes of these tests. Empty unless every id names one.
pub(super) fn classes_of(ids: &[String]) -> Vec<&str> {
    let mut classes = BTreeSet::new();
    for id in ids {
        let without_row = id.split('[').next().unwrap_or(id);
        let is_a_name = |class: &&str| {
            class
                .chars()
                .all(|it| it.is_alphanumeric() || "._$".contains(it))
        };
        match without_row
            .rsplit("::")
            .nth(1)
            .filter(|class| !class.is_empty())
            .filter(is_a_name)
        {
            Some(class) => classes.insert(outermost(class)),
            None => return Vec::new(),
        };
    }
    classes.into_iter().collect()
}

/// For people, and the id of the module's load error.
pub(super) fn module_name(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

/// The folder above `src`, as both tools lay a module out. A Gradle module need not have a build file.
pub(super) fn module_of(file: &str) -> Option<&str> {
    let source_roots =
        path::ancestors(path::parent(file)).filter(|folder| path::file_name(folder) == "src");
    source_roots.last().map(path::parent)
}

#[test]
fn both_tools_give_a_test_the_same_id() {
    for name in [
        "adds(int[], String)[2]",
        "adds{int[], String}[2]",
        "adds[2]",
    ] {
        assert_eq!(
            id("core", "shop.CartTest", name),
            "core::shop.CartTest::adds[2]"
        );
    }
    assert_eq!(id("", "CartTest", "adds[f(1)]"), "CartTest::adds[f(1)]");
}

#[test]
fn a_run_is_narrowed_only_if_every_id_names_a_class() {
    let ids = [
        "core::shop.CartTest$Empty::adds[a::b]",
        "shop.CartTest::ships",
        "core",
    ]
    .map(String::from);
    assert_eq!(classes_of(&ids[..2]), ["shop.CartTest"]);
    assert!(classes_of(&ids).is_empty());
}
