//! mypy, the Python type checker.

use super::Checker;
use super::arguments::{kind_unless, without};
use super::formats::{is_path, located, problem, split_trailing_rule};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "mypy",
    language: Language::Python,
    install: "`pip install mypy`",
    kind,
    check_only,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-V"], StepKind::Types)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    // It would download packages.
    without(arguments, &["--install-types", "--non-interactive"])
}

pub(super) fn problems(output: &str) -> Vec<Problem> {
    let lines: Vec<&str> = output.lines().collect();
    let mut problems = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if let Some(found) = located::parse(line) {
            let Some(start) = found
                .text
                .strip_prefix("error:")
                .filter(|_| line.contains(": error:"))
            else {
                continue;
            };
            let text = unwrapped(start, &lines[index + 1..]);
            let (message, rule) = split_trailing_rule(&text, '[', ']');
            problems.push(found.problem(rule, message));
        } else if let Some((file, message)) = line.split_once(": error: ")
            && is_path(file)
        {
            problems.push(problem(file, "", None, message));
        }
    }
    problems
}

/// `--pretty` wraps a message, at a point that depends on the width of its line number. The indented source
/// follows it.
fn unwrapped(start: &str, following: &[&str]) -> String {
    let is_plain = |line: &&&str| !line.starts_with(' ') && located::parse(line).is_none();
    let length = following.iter().take_while(is_plain).count();
    let is_pretty = following
        .get(length)
        .is_some_and(|line| line.starts_with("    "));
    if is_pretty {
        [&[start], &following[..length]].concat().join(" ")
    } else {
        start.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn errors_are_read_and_notes_are_not() {
        let output = r#"
pkg/a.py:6: note: Revealed type is "def (x: int) -> str"
pkg/a.py:7: error: Name "f" already defined on line 3  [no-redef]
Found 3 errors in 1 file (checked 1 source file)
"#;
        assert_eq!(
            shown(problems(output)),
            [r#"pkg/a.py:7 no-redef: Name "f" already defined on line N"#]
        );
    }

    #[test]
    fn a_wrapped_message_is_joined() {
        let output = r#"
pkg/a.py:5:3:5:5: error: Argument 1 to "f" has incompatible type "str";
expected "int"  [arg-type]
    f("a")
      ^~~
"#;
        assert_eq!(
            shown(problems(output)),
            [
                r#"pkg/a.py:5 arg-type: Argument 1 to "f" has incompatible type "str"; expected "int""#
            ]
        );
    }
}
