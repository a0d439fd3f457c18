//! Ruff, as a linter (`ruff check`) and as a formatter (`ruff format`).

use super::arguments::{kind_unless, subcommand, with, without};
use super::formats::{
    Pattern, annotations, arrows, compile, is_path, located, problem, unformatted,
};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "ruff",
    language: Language::Python,
    install: "`pip install ruff`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix), Fixer::risky(fix_unsafely)],
    problems,
};

const OTHER_SUBCOMMANDS: &[&str] = &[
    "analyze", "clean", "config", "help", "linter", "rule", "server", "version",
];
const OTHER_MODES: &[&str] = &[
    "--watch",
    "-w",
    "--add-noqa",
    "--show-files",
    "--show-settings",
];

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &["--config"]) {
        Some("format") => Some(StepKind::Format),
        Some(other) if OTHER_SUBCOMMANDS.contains(&other) => None,
        // Before 0.5, `check` could be left out.
        _ => kind_unless(arguments, OTHER_MODES, StepKind::Lint),
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    if kind(arguments) == Some(StepKind::Format) {
        return with(arguments.to_vec(), &["--check", "--diff"]);
    }
    // The project's config may turn fixing on, too.
    with(
        without(arguments, &["--fix", "--fix-only", "--exit-zero", "-e"]),
        &["--no-fix"],
    )
}

fn fix(arguments: &[String]) -> Vec<String> {
    let arguments = without(arguments, &["--check", "--diff", "--no-fix"]);
    match kind(&arguments) {
        Some(StepKind::Format) => arguments,
        _ => with(arguments, &["--fix"]),
    }
}

fn fix_unsafely(arguments: &[String]) -> Vec<String> {
    match kind(arguments) {
        Some(StepKind::Format) => fix(arguments),
        _ => with(fix(arguments), &["--unsafe-fixes"]),
    }
}

fn problems(output: &str) -> Vec<Problem> {
    let mut problems = in_own_forms(output);
    problems.extend(located::all(output).filter_map(|found| found.with_leading_rule()));
    problems.extend(annotations::problems(output, &["error"]));
    problems.extend(unformatted::problems("ruff", unformatted::in_diff(output)));
    problems
        .into_iter()
        .map(about_whole_file_if_unformatted)
        .collect()
}

/// The forms that no other tool prints.
pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    let mut problems = grouped(output);
    for diagnostic in arrows::all(output) {
        if let Some((rule, message)) = located::split_leading_rule(diagnostic.headline)
            && !matches!(rule, "error" | "warning" | "note" | "help" | "info")
        {
            problems.push(about_whole_file_if_unformatted(
                diagnostic.problem(Some(rule), message),
            ));
        }
    }
    let unparsed = output
        .lines()
        .filter_map(|line| line.strip_prefix("error: Failed to parse "));
    // Old versions of the linter report the same error again, as E999.
    if !output.contains(" E999 ") {
        problems.extend(
            unparsed
                .filter_map(located::parse)
                .map(|found| found.problem(None, found.text)),
        );
    }
    let files = output
        .lines()
        .filter_map(|line| line.strip_prefix("Would reformat: "));
    problems.extend(unformatted::problems("ruff", files));
    problems
}

/// `--output-format grouped`.
fn grouped(output: &str) -> Vec<Problem> {
    static ROW: Pattern = Pattern::new(|| compile(r"^ +(\d+):\d+ +(.+)"));
    let mut problems = Vec::new();
    let mut file = None;
    for text in output.lines() {
        if !text.is_empty() && !text.starts_with(' ') {
            file = text.strip_suffix(':').filter(|name| is_path(name));
        } else if let Some(file) = file
            && let Some(row) = ROW.captures(text)
            && let Some((rule, message)) = located::split_leading_rule(&row[2])
        {
            problems.push(problem(file, &row[1], Some(rule), message));
        }
    }
    problems
}

/// The newer formatter points at the first line that differs.
fn about_whole_file_if_unformatted(problem: Problem) -> Problem {
    if problem.rule.as_deref() != Some("unformatted") {
        return problem;
    }
    unformatted::problem("ruff", &problem.file)
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn the_full_form_is_read() {
        let output = "
F401 [*] `sys` imported but unused
 --> pkg/a.py:1:8
  |
1 | import sys
  |        ^^^
help: Remove unused import: `sys`

invalid-syntax: unexpected EOF while parsing
 --> bad.py:1:9
  |

unformatted: File would be reformatted
  --> pkg/a.py:3:1
   |
2  | import os
   - def f(x:int)->str:
";
        assert_eq!(
            shown(problems(output)),
            [
                "pkg/a.py:1 F401: `sys` imported but unused",
                "bad.py:1 invalid-syntax: unexpected EOF while parsing",
                "pkg/a.py: ruff would reformat this file"
            ]
        );
    }

    #[test]
    fn the_other_forms_of_the_linter_are_read() {
        let output = "
pkg/a.py:
  1:8  F401 [*] `sys` imported but unused

bad.py:2:1: SyntaxError: unexpected EOF while parsing
pkg/a.py:2:8: F401 [*] `os` imported but unused
pkg/a.py:4: [F821] Undefined name `y`
::error title=ruff (I001),file=/p/pkg/a.py,line=1,endLine=2::pkg/a.py:1:1: I001 Import block is un-sorted or un-formatted%0A  help: Organize imports
[*] 2 fixable with the `--fix` option.
";
        assert_eq!(
            shown(problems(output)),
            [
                "pkg/a.py:1 F401: `sys` imported but unused",
                "bad.py:2 SyntaxError: unexpected EOF while parsing",
                "pkg/a.py:2 F401: `os` imported but unused",
                "pkg/a.py:4 F821: Undefined name `y`",
                "pkg/a.py:1 I001: Import block is un-sorted or un-formatted"
            ]
        );
    }

    #[test]
    fn the_older_formatter_and_its_diff_are_read() {
        let output = "
error: Failed to parse bad.py:1:7: Unexpected token ':'
Would reformat: pkg/a.py
--- pkg/b.py
+++ pkg/b.py
@@ -1,7 +1,14 @@
-def f(x:int)->str:
";
        assert_eq!(
            shown(problems(output)),
            [
                "bad.py:1: Unexpected token ':'",
                "pkg/a.py: ruff would reformat this file",
                "pkg/b.py: ruff would reformat this file"
            ]
        );
    }
}
