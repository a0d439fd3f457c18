//! isort, which orders Python's imports.

use super::arguments::{kind_unless, with, without};
use super::formats::unformatted;
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "isort",
    language: Language::Python,
    install: "`pip install isort`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &["--show-config", "--show-files", "-V"],
        StepKind::Format,
    )
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(
        without(arguments, &["--apply", "-y", "--interactive"]),
        &["--check-only", "--check", "-c"],
    )
}

fn fix(arguments: &[String]) -> Vec<String> {
    without(
        arguments,
        &["--check-only", "--check", "-c", "--diff", "--df"],
    )
}

fn problems(output: &str) -> Vec<Problem> {
    unformatted::problems(
        "isort",
        named_files(output).chain(unformatted::in_diff(output)),
    )
}

pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    unformatted::problems("isort", named_files(output))
}

fn named_files(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter_map(|line| {
        let (file, _) = line
            .strip_prefix("ERROR: ")?
            .split_once(" Imports are incorrectly sorted")?;
        Some(file)
    })
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn a_file_is_one_problem_with_or_without_its_diff() {
        let output = "
ERROR: /p/pkg/a.py Imports are incorrectly sorted and/or formatted.
--- /p/pkg/a.py:before\t2026-12-27 10:53:08.230477
+++ /p/pkg/a.py:after\t2026-12-27 10:53:13.170640
@@ -1,5 +1,7 @@
+import os
";
        assert_eq!(
            shown(problems(output)),
            ["/p/pkg/a.py: isort would reformat this file"]
        );
    }
}
