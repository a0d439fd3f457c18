//! Prettier, the formatter for JavaScript and its neighbours.

use super::arguments::{kind_unless, with, without};
use super::formats::{Pattern, compile, is_path, problem, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "prettier",
    language: Language::JavaScript,
    install: "`npm install --save-dev prettier`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &["--find-config-path", "--file-info", "--support-info", "-v"],
        StepKind::Format,
    )
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(
        without(arguments, &["--write", "-w"]),
        &["--check", "-c", "--list-different", "-l"],
    )
}

fn fix(arguments: &[String]) -> Vec<String> {
    with(
        without(arguments, &["--check", "-c", "--list-different", "-l"]),
        &["--write", "-w"],
    )
}

fn problems(output: &str) -> Vec<Problem> {
    let mut problems = in_own_forms(output);
    // `--list-different`, and `--check` before version 2.1. Such a name may lack an extension.
    let listed = output
        .lines()
        .filter(|line| !line.starts_with("[warn] ") && is_path(line));
    problems.extend(unformatted::problems(
        "prettier",
        listed.filter(|line| !line.starts_with("[error]")),
    ));
    problems
}

pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    static SYNTAX_ERROR: Pattern =
        Pattern::new(|| compile(r"^\[error\] ([^:]+): (\w*Error: .*?)(?: \((\d+):\d+\))?$"));
    let warned = output
        .lines()
        .filter_map(|line| line.strip_prefix("[warn] "));
    let mut problems = unformatted::problems("prettier", warned.filter(|text| is_path(text)));
    for error in output
        .lines()
        .filter_map(|line| SYNTAX_ERROR.captures(line))
    {
        let line = error.get(3).map_or("", |line| line.as_str());
        problems.push(problem(&error[1], line, None, &error[2]));
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn files_and_syntax_errors_are_read() {
        let output = "
Checking formatting...
[warn] src/a.js
[error] src/bad.js: SyntaxError: Unexpected token (1:10)
[error] > 1 | function (
[error]     |          ^
src/t.ts
[warn] Code style issues found in 2 files. Forgot to run Prettier?
";
        assert_eq!(
            shown(problems(output)),
            [
                "src/a.js: prettier would reformat this file",
                "src/bad.js:1: SyntaxError: Unexpected token",
                "src/t.ts: prettier would reformat this file"
            ]
        );
    }
}
