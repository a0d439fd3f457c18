//! Black, the Python formatter.

use super::arguments::{kind_unless, with, without};
use super::formats::{Pattern, compile, problem, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "black",
    language: Language::Python,
    install: "`pip install black`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--code", "-c"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(arguments.to_vec(), &["--check"])
}

fn fix(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--check", "--diff"])
}

fn problems(output: &str) -> Vec<Problem> {
    // With `--quiet`, only the diff names a file.
    let mut problems = unformatted::problems(
        "black",
        named_files(output).chain(unformatted::in_diff(output)),
    );
    problems.extend(output.lines().filter_map(parse_failure));
    problems
}

pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    let mut problems = unformatted::problems("black", named_files(output));
    problems.extend(output.lines().filter_map(parse_failure));
    problems
}

fn named_files(output: &str) -> impl Iterator<Item = &str> {
    output
        .lines()
        .filter_map(|line| line.strip_prefix("would reformat "))
}

fn parse_failure(line: &str) -> Option<Problem> {
    static CURRENT: Pattern =
        Pattern::new(|| compile(r"^error: cannot parse[^:]*: ([^:]+):(\d+):\d+"));
    static OLDER: Pattern =
        Pattern::new(|| compile(r"^error: cannot format ([^:]+): (?:Cannot parse[^:]*: )?(\d*)"));
    let (_, [file, line]) = CURRENT
        .captures(line)
        .or_else(|| OLDER.captures(line))?
        .extract();
    Some(problem(file, line, None, "black cannot parse this file"))
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn a_file_is_one_problem_with_or_without_its_diff() {
        let output = "
error: cannot parse: /p/bad.py:1:6
    def f(:
         ^
ParseError: bad input
error: cannot format /p/old.py: Cannot parse: 1:6: def f(:
--- /p/pkg/a.py\t2026-12-27 10:53:08.230477+00:00
+++ /p/pkg/a.py\t2026-12-27 10:53:12.493727+00:00
@@ -1,7 +1,14 @@
-def f(x:int)->str:
would reformat /p/pkg/a.py
";
        assert_eq!(
            shown(problems(output)),
            [
                "/p/pkg/a.py: black would reformat this file",
                "/p/bad.py:1: black cannot parse this file",
                "/p/old.py:1: black cannot parse this file"
            ]
        );
    }
}
