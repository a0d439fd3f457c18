//! `go vet`, Go's own linter.

use super::Checker;
use super::arguments::{kind_unless, without};
use super::formats::located;
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "go vet",
    language: Language::Go,
    install: "Go's toolchain, from https://go.dev/dl",
    kind,
    check_only,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-n"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["-fix"])
}

fn problems(output: &str) -> Vec<Problem> {
    // An indented line points at something related to the problem above it.
    let lines = output
        .lines()
        .filter(|line| !line.starts_with(char::is_whitespace));
    let places =
        lines.filter_map(|line| located::parse(line.strip_prefix("vet: ").unwrap_or(line)));
    places
        .map(|found| found.problem(None, found.text))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn findings_and_type_errors_are_read() {
        let output = r#"
# ex/sub
vet: sub/b.go:3:23: undeclared name: y
# ex
./a.go:3:11: fmt.Printf format %d has arg "a" of wrong type string
"#;
        assert_eq!(
            shown(problems(output)),
            [
                "sub/b.go:3: undeclared name: y",
                r#"./a.go:3: fmt.Printf format %d has arg "a" of wrong type string"#
            ]
        );
    }
}
