//! Biome, a linter and formatter for JavaScript.

use super::arguments::{subcommand, with, without};
use super::formats::{Pattern, annotations, compile, problem, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "biome",
    language: Language::JavaScript,
    install: "`npm install --save-dev @biomejs/biome`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix), Fixer::risky(fix_unsafely)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &[])? {
        "check" | "ci" | "lint" => Some(StepKind::Lint),
        "format" => Some(StepKind::Format),
        _ => None,
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(
        arguments,
        &[
            "--write",
            "--fix",
            "--unsafe",
            "--apply",
            "--apply-unsafe",
            "--suppress",
        ],
    )
}

fn fix(arguments: &[String]) -> Vec<String> {
    // `ci` is `check` without the means to write.
    let writing = |word: &String| {
        if word == "ci" {
            "check".into()
        } else {
            word.clone()
        }
    };
    with(arguments.iter().map(writing).collect(), &["--write"])
}

fn fix_unsafely(arguments: &[String]) -> Vec<String> {
    with(fix(arguments), &["--unsafe"])
}

fn problems(output: &str) -> Vec<Problem> {
    let levels: &[&str] = if warnings_fail(output) {
        &["error", "warning"]
    } else {
        &["error"]
    };
    let mut problems = annotations::problems(output, levels);
    problems.extend(in_own_forms(output));
    problems
}

/// Each diagnostic has a ruled heading, and then a message whose mark tells how grave it is.
pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    static HEADING: Pattern =
        Pattern::new(|| compile(r"^([^:]+?)(?::(\d+):\d+)? ([a-z][\w/]*) +(?:[A-Z]+ +)*━"));
    let marks: &[char] = if warnings_fail(output) {
        &['×', '✖', '!', '⚠']
    } else {
        &['×', '✖']
    };
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let mut problems = Vec::new();
    for pair in lines.windows(2) {
        let Some(message) = pair[1].trim_start().strip_prefix(marks) else {
            continue;
        };
        let Some(heading) = HEADING.captures(pair[0]) else {
            continue;
        };
        let (file, rule) = (&heading[1], &heading[3]);
        let line = heading.get(2).map_or("", |line| line.as_str());
        problems.push(match rule {
            "format" => unformatted::problem("biome", file),
            _ => problem(file, line, Some(rule), message),
        });
    }
    problems
}

/// It says so under `--error-on-warnings`.
fn warnings_fail(output: &str) -> bool {
    output.contains("Some warnings were emitted")
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn errors_are_read_and_warnings_are_not() {
        let output = "
src/a.js:3:1 lint/style/useConst  FIXABLE  ━━━━━━━━━━

  ! This let declares a variable that is only assigned once.

src/a.js:2:15 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━

  × This is an unexpected use of the debugger statement.

  > 2 │ if (a == b) { debugger }

src/a.js format ━━━━━━━━━━

  ✖ File content differs from formatting output

ci ━━━━━━━━━━

  ✖ Some errors were emitted while running checks.
";
        assert_eq!(
            shown(problems(output)),
            [
                "src/a.js:2 lint/suspicious/noDebugger: This is an unexpected use of the debugger statement.",
                "src/a.js: biome would reformat this file"
            ]
        );
    }

    #[test]
    fn warnings_count_when_they_fail_it() {
        let output = "
::warning title=lint/correctness/noUnusedVariables,file=/p/src/a.js,line=3,endLine=3,col=5,endColumn=6::This variable c is unused.
lint ━━━━━━━━━━

  × Some warnings were emitted while running checks.
";
        assert_eq!(
            shown(problems(output)),
            ["/p/src/a.js:3 lint/correctness/noUnusedVariables: This variable c is unused."]
        );
    }
}
