//! ESLint, the JavaScript linter.

use super::arguments::{kind_unless, with, without, without_option};
use super::formats::{Pattern, compile, is_path, located, problem, split_trailing_rule};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "eslint",
    language: Language::JavaScript,
    install: "`npm install --save-dev eslint`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &[
            "--init",
            "--print-config",
            "--env-info",
            "--inspect-config",
            "-v",
        ],
        StepKind::Lint,
    )
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(
        &without_option(arguments, "--fix-type"),
        &["--fix", "--fix-dry-run"],
    )
}

pub(super) fn fix(arguments: &[String]) -> Vec<String> {
    with(arguments.to_vec(), &["--fix"])
}

struct Message {
    problem: Problem,
    is_warning: bool,
}

pub(super) fn problems(output: &str) -> Vec<Problem> {
    let mut messages = in_tables(output);
    messages.extend(
        output
            .lines()
            .filter_map(|line| unix(line).or_else(|| compact(line))),
    );
    // It says so when `--max-warnings` is exceeded.
    let warnings_fail = output.contains("found too many warnings");
    messages.retain(|message| warnings_fail || !message.is_warning);
    messages
        .into_iter()
        .map(|message| message.problem)
        .collect()
}

/// The default form, and XO's: a file's name, and below it a row for each message.
fn in_tables(output: &str) -> Vec<Message> {
    static STYLISH_ROW: Pattern =
        Pattern::new(|| compile(r"^ +(?<line>\d+):\d+ +(?<level>error|warning)  +(?<text>.+)"));
    static PRETTY_ROW: Pattern =
        Pattern::new(|| compile(r"^ +(?<level>[✖×⚠‼]) +(?<line>\d+):\d+ +(?<text>.+)"));
    static HEADING: Pattern = Pattern::new(|| compile(r"^ *([^:]+)(?::\d+:\d+)?$"));
    let mut messages = Vec::new();
    let mut file = "";
    let mut previous = "";
    for text in output.lines() {
        if let Some(row) = STYLISH_ROW
            .captures(text)
            .or_else(|| PRETTY_ROW.captures(text))
        {
            if let Some((_, [name])) = HEADING.captures(previous).map(|heading| heading.extract())
                && is_path(name)
            {
                file = name;
            }
            let (message, rule) = split_last_column(row["text"].trim_end());
            let is_warning = matches!(&row["level"], "warning" | "⚠" | "‼");
            messages.push(Message {
                problem: problem(file, &row["line"], rule, message),
                is_warning,
            });
        }
        previous = text;
    }
    messages.retain(|message| !message.problem.file.is_empty());
    messages
}

/// A parsing error has no rule.
fn split_last_column(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once("  ") {
        Some((message, rule)) if !rule.contains(' ') => (message, Some(rule)),
        _ => (text, None),
    }
}

fn unix(line: &str) -> Option<Message> {
    let found = located::parse(line)?;
    let (message, tag) = split_trailing_rule(found.text, '[', ']');
    let tag = tag?;
    let (level, rule) = tag
        .split_once('/')
        .map_or((tag, None), |(level, rule)| (level, Some(rule)));
    let is_warning = level == "Warning";
    (is_warning || level == "Error").then(|| Message {
        problem: found.problem(rule, message),
        is_warning,
    })
}

fn compact(line: &str) -> Option<Message> {
    static FORM: Pattern =
        Pattern::new(|| compile(r"^([^:]+): line (\d+), col \d+, (Error|Warning) - (.+)"));
    let (_, [file, line, level, text]) = FORM.captures(line)?.extract();
    let (message, rule) = split_trailing_rule(text, '(', ')');
    Some(Message {
        problem: problem(file, line, rule, message),
        is_warning: level == "Warning",
    })
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn errors_are_read_and_warnings_are_not() {
        let output = "
/p/src/a.js
  2:7   warning  Expected '===' and instead saw '=='  eqeqeq
  2:10  error    'b' is not defined                   no-undef

/p/src/bad.js
  1:10  error  Parsing error: Unexpected token (

✖ 3 problems (2 errors, 1 warning)
";
        assert_eq!(
            shown(problems(output)),
            [
                "/p/src/a.js:2 no-undef: 'b' is not defined",
                "/p/src/bad.js:1: Parsing error: Unexpected token ("
            ]
        );
    }

    #[test]
    fn warnings_count_when_there_are_too_many() {
        let output = "
/p/src/a.js
  2:7  warning  Expected '===' and instead saw '=='  eqeqeq

ESLint found too many warnings (maximum: 0).
";
        assert_eq!(
            shown(problems(output)),
            ["/p/src/a.js:2 eqeqeq: Expected '===' and instead saw '=='"]
        );
    }

    #[test]
    fn the_unix_and_compact_forms_are_read() {
        let output = "
/p/src/a.js:2:7: Expected '===' and instead saw '=='. [Warning/eqeqeq]
/p/src/a.js:2:10: 'b' is not defined. [Error/no-undef]
/p/src/b.js: line 2, col 7, Warning - Expected '===' and instead saw '=='. (eqeqeq)
/p/src/b.js: line 2, col 10, Error - 'b' is not defined. (no-undef)
";
        assert_eq!(
            shown(problems(output)),
            [
                "/p/src/a.js:2 no-undef: 'b' is not defined.",
                "/p/src/b.js:2 no-undef: 'b' is not defined."
            ]
        );
    }
}
