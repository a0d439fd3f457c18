//! Rust's formatter, started by itself or as `cargo fmt`.

use super::arguments::{kind_unless, with, without, without_option};
use super::clippy;
use super::formats::{Pattern, compile, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "rustfmt",
    language: Language::Rust,
    install: "`rustup component add rustfmt`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

pub(super) static THROUGH_CARGO: Checker = Checker {
    name: "cargo fmt",
    ..CHECKER
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--print-config", "-V"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    with(without_option(arguments, "--emit"), &["--check"])
}

fn fix(arguments: &[String]) -> Vec<String> {
    without(arguments, &["--check"])
}

fn problems(output: &str) -> Vec<Problem> {
    let listed = unformatted::listed(output).filter(|file| file.ends_with(".rs"));
    let mut problems = unformatted::problems("rustfmt", named_files(output).chain(listed));
    // A syntax error is in the compiler's form.
    problems.extend(clippy::in_own_forms(output));
    problems
}

pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    unformatted::problems("rustfmt", named_files(output))
}

fn named_files(output: &str) -> impl Iterator<Item = &str> {
    // It resets the terminal after each line of a diff, and that may precede a heading.
    static HEADING: Pattern = Pattern::new(|| {
        compile(r"(?m)(?:Diff in ([^:\n]+)(?::| at line )\d+:|Incorrect newline style in (.+))$")
    });
    HEADING
        .captures_iter(output)
        .map(|heading| heading.extract::<1>().1[0])
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn a_file_is_one_problem_however_many_diffs_it_has() {
        let output = "
Diff in /p/src/lib.rs:1:
-pub fn f(v:&Vec<u8>)->bool{
+pub fn f(v: &Vec<u8>) -> bool {
Diff in /p/src/lib.rs:20:
Diff in /p/src/old.rs at line 4:
/p/src/listed.rs
error: this file contains an unclosed delimiter
 --> /p/bad.rs:1:9
";
        assert_eq!(
            shown(problems(output)),
            [
                "/p/src/lib.rs: rustfmt would reformat this file",
                "/p/src/old.rs: rustfmt would reformat this file",
                "/p/src/listed.rs: rustfmt would reformat this file",
                "/p/bad.rs:1: this file contains an unclosed delimiter"
            ]
        );
    }
}
