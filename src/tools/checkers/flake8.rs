//! Flake8, the Python linter.

use super::Checker;
use super::arguments::kind_unless;
use super::formats::{annotations, located};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "flake8",
    language: Language::Python,
    install: "`pip install flake8`",
    kind,
    check_only: <[String]>::to_vec,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--bug-report"], StepKind::Lint)
}

fn problems(output: &str) -> Vec<Problem> {
    let mut problems = annotations::problems(output, &["error", "warning"]);
    problems.extend(located::all(output).filter_map(|found| found.with_leading_rule()));
    problems
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn both_forms_are_read_past_quoted_source() {
        let output = "
./pkg/a.py:1:1: F401 'sys' imported but unused
import sys
^
./pkg/a.py:7:1: F811 redefinition of unused 'f' from line 3
./bad.py:1: [E999] SyntaxError: invalid syntax
";
        assert_eq!(
            shown(problems(output)),
            [
                "./pkg/a.py:1 F401: 'sys' imported but unused",
                "./pkg/a.py:7 F811: redefinition of unused 'f' from line N",
                "./bad.py:1 E999: SyntaxError: invalid syntax"
            ]
        );
    }
}
