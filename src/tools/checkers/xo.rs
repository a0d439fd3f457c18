//! XO, which is ESLint with settings of its own.

use super::arguments::{kind_unless, without};
use super::eslint::problems;
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::StepKind;

pub(super) static CHECKER: Checker = Checker {
    name: "xo",
    language: Language::JavaScript,
    install: "`npm install --save-dev xo`",
    kind,
    check_only,
    fixers: &[Fixer::safe(super::eslint::fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--init", "--print-config"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--fix", "--open"])
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn its_table_is_read() {
        let output = "

  src/a.js:2:10
  ⚠  2:7   Expected === and instead saw ==.   eqeqeq
  ✖  1:10  Missing semicolon.                 @stylistic/semi

  1 warning
";
        assert_eq!(
            shown(problems(output)),
            ["src/a.js:1 @stylistic/semi: Missing semicolon."]
        );
    }
}
