//! Pylint, the Python linter.

use super::Checker;
use super::arguments::kind_unless;
use super::formats::located::{self, Located};
use super::formats::{Pattern, annotations, compile};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "pylint",
    language: Language::Python,
    install: "`pip install pylint`",
    kind,
    check_only: <[String]>::to_vec,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(
        arguments,
        &[
            "--generate-rcfile",
            "--generate-toml-config",
            "--list-msgs",
            "--help-msg",
        ],
        StepKind::Lint,
    )
}

fn problems(output: &str) -> Vec<Problem> {
    let mut problems = annotations::problems(output, &["error", "warning", "notice"]);
    problems.extend(located::all(output).filter_map(|found| message(&found)));
    // Messages of the class I only inform.
    problems.retain(|problem| {
        !problem
            .rule
            .as_ref()
            .is_some_and(|rule| rule.starts_with('I'))
    });
    problems
}

fn message(found: &Located<'_>) -> Option<Problem> {
    static PARSEABLE: Pattern = Pattern::new(|| compile(r"^\[([A-Z]\d+)\([\w-]+\), [^\]]*\] (.+)"));
    match PARSEABLE.captures(found.text) {
        Some(parts) => Some(found.problem(Some(&parts[1]), &parts[2])),
        None => found.with_leading_rule(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn each_form_is_read() {
        let output = "
************* Module a
::notice file=pkg/a.py,line=1,endline=,col=0,title=C0114::Missing module docstring
pkg/a.py:7:0: E0102: function already defined line 3 (function-redefined)
pkg/a.py:4: [E0602(undefined-variable), f] Undefined variable 'y'
pkg/a.py:9:0: I0021: Useless suppression of 'invalid-name' (useless-suppression)
Your code has been rated at 0.00/10
";
        assert_eq!(
            shown(problems(output)),
            [
                "pkg/a.py:1 C0114: Missing module docstring",
                "pkg/a.py:7 E0102: function already defined line N (function-redefined)",
                "pkg/a.py:4 E0602: Undefined variable 'y'"
            ]
        );
    }
}
