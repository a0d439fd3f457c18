//! JavaScript Standard Style, which is ESLint with settings of its own.

use super::arguments::{kind_unless, without};
use super::eslint;
use super::formats::{located, split_trailing_rule};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "standard",
    language: Language::JavaScript,
    install: "`npm install --save-dev standard`",
    kind,
    check_only,
    fixers: &[Fixer::safe(super::eslint::fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--stdin"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--fix"])
}

fn problems(output: &str) -> Vec<Problem> {
    // Projects often pipe it through snazzy, which prints ESLint's table.
    let mut problems = eslint::problems(output);
    for found in located::all(output).filter(|found| !found.text.ends_with("(warning)")) {
        let (message, rule) = split_trailing_rule(found.text, '(', ')');
        problems.push(found.problem(rule.filter(|&rule| rule != "null"), message));
    }
    problems
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn errors_are_read_and_warnings_are_not() {
        let output = "
standard: Use JavaScript Standard Style (https://standardjs.com)
  /p/src/a.js:1:1: Unexpected var, use let or const instead. (no-var) (warning)
  /p/src/a.js:2:10: 'b' is not defined. (no-undef)
";
        assert_eq!(
            shown(problems(output)),
            ["/p/src/a.js:2 no-undef: 'b' is not defined."]
        );
    }
}
