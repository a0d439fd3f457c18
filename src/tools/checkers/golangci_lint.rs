//! golangci-lint, which runs many Go linters.

use super::arguments::{subcommand, with, without};
use super::formats::{annotations, has_extension, located, split_trailing_rule, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "golangci-lint",
    language: Language::Go,
    install: "a release from https://golangci-lint.run",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    match subcommand(arguments, &["-c", "--config", "--color"])? {
        "run" => Some(StepKind::Lint),
        "fmt" => Some(StepKind::Format),
        _ => None,
    }
}

fn check_only(arguments: &[String]) -> Vec<String> {
    if kind(arguments) == Some(StepKind::Format) {
        return with(arguments.to_vec(), &["--diff", "-d"]);
    }
    // The project's config may turn fixing on, too.
    let mut arguments = without(arguments, &["--fix"]);
    arguments.push("--fix=false".to_owned());
    arguments
}

fn fix(arguments: &[String]) -> Vec<String> {
    match kind(arguments) {
        Some(StepKind::Format) => without(arguments, &["--diff", "-d"]),
        _ => with(without(arguments, &["--fix"]), &["--fix"]),
    }
}

fn problems(output: &str) -> Vec<Problem> {
    let mut problems = annotations::problems(output, &["error", "warning"]);
    for found in located::all(output).filter(|found| has_extension(found.file)) {
        let (message, linter) = match split_trailing_rule(found.text, '(', ')') {
            (message, Some(linter)) => (message, Some(linter)),
            // The tab form has the linter in a column of its own.
            (text, None) => text
                .split_once("  ")
                .map_or((text, None), |(linter, rest)| (rest, Some(linter))),
        };
        problems.push(found.problem(linter, message));
    }
    problems.extend(unformatted::problems(
        "golangci-lint",
        unformatted::in_diff(output),
    ));
    problems
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn the_text_and_tab_forms_are_read() {
        let output = r#"
a.go:4:11: Error return value of `os.Remove` is not checked (errcheck)
 os.Remove("a") }
          ^
a.go:5:6   unused    func g is unused
2 issues:
* errcheck: 1
"#;
        assert_eq!(
            shown(problems(output)),
            [
                "a.go:4 errcheck: Error return value of `os.Remove` is not checked",
                "a.go:5 unused: func g is unused"
            ]
        );
    }
}
