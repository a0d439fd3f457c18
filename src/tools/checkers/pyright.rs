//! Pyright, the Python type checker.

use super::Checker;
use super::arguments::kind_unless;
use super::formats::{located, split_trailing_rule};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "pyright",
    language: Language::Python,
    install: "`pip install pyright`",
    kind,
    check_only: <[String]>::to_vec,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &["--watch", "-w", "--createstub"],
        StepKind::Types,
    )
}

pub(super) fn problems(output: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut lines = output.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(found) = located::parse(line).filter(|_| line.contains(" - error: ")) else {
            continue;
        };
        let Some(headline) = found.text.strip_prefix("error: ") else {
            continue;
        };
        // The rule ends the explanation below, which is indented further, partly with no-break spaces.
        let mut last = headline;
        while let Some(explanation) = lines.next_if(|line| indentation(line) > 2) {
            last = explanation;
        }
        let (message, _) = split_trailing_rule(headline, '(', ')');
        let (_, rule) = split_trailing_rule(last, '(', ')');
        problems.push(found.problem(rule, message));
    }
    problems
}

fn indentation(line: &str) -> usize {
    line.chars()
        .take_while(|character| character.is_whitespace())
        .count()
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn an_error_gets_the_rule_that_ends_its_explanation() {
        let output = r#"
/p/pkg/a.py
  /p/pkg/a.py:4:14 - error: "y" is not defined (reportUndefinedVariable)
  /p/pkg/a.py:5:3 - error: Argument of type "Literal['a']" cannot be assigned to parameter "x"
    "Literal['a']" is not assignable to "int" (reportArgumentType)
  /p/pkg/a.py:6:13 - information: Type of "f" is "(x: int) -> str"
3 errors, 0 warnings, 1 information
"#;
        assert_eq!(
            shown(problems(output)),
            [
                r#"/p/pkg/a.py:4 reportUndefinedVariable: "y" is not defined"#,
                r#"/p/pkg/a.py:5 reportArgumentType: Argument of type "Literal['a']" cannot be assigned to parameter "x""#
            ]
        );
    }
}
