//! Clippy, Rust's linter.

use super::arguments::{kind_unless, with, without};
use super::formats::{arrows, located};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "cargo clippy",
    language: Language::Rust,
    install: "`rustup component add clippy`",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["--explain", "-V"], StepKind::Lint)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    without(
        arguments,
        &[
            "--fix",
            "--allow-dirty",
            "--allow-staged",
            "--allow-no-vcs",
            "--broken-code",
        ],
    )
}

fn fix(arguments: &[String]) -> Vec<String> {
    // The second flag also lets it edit files that are not committed.
    with(with(arguments.to_vec(), &["--fix"]), &["--allow-no-vcs"])
}

/// Under `-D warnings`, it prints warnings as errors.
fn problems(output: &str) -> Vec<Problem> {
    let mut problems = in_own_forms(output);
    // `--message-format short`.
    for found in located::all(output) {
        problems.extend(error(found.text).map(|(code, message)| found.problem(code, message)));
    }
    problems
}

pub(super) fn in_own_forms(output: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    for diagnostic in arrows::all(output) {
        let Some((code, message)) = error(diagnostic.headline) else {
            continue;
        };
        let lint = lint_name(&diagnostic.details);
        problems.push(diagnostic.problem(code.or(lint.as_deref()), message));
    }
    problems
}

/// The code and the message of `error[E0308]: mismatched types`.
fn error(headline: &str) -> Option<(Option<&str>, &str)> {
    let (code, message) = headline.strip_prefix("error")?.split_once(": ")?;
    if code.is_empty() {
        return Some((None, message));
    }
    Some((Some(code.strip_prefix('[')?.strip_suffix(']')?), message))
}

/// From the link to its page. The note that names a lint comes only with its first finding, so a rule taken
/// from there would move from one problem to another.
fn lint_name(details: &[&str]) -> Option<String> {
    let link = details
        .iter()
        .find(|line| line.contains("rust-lang.github.io/rust-clippy/"))?;
    let (_, name) = link.rsplit_once('#')?;
    Some(format!("clippy::{}", name.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn errors_are_read_and_warnings_are_not() {
        let output = "
warning: unused variable: `x`
 --> src/lib.rs:2:6
  |

error: unneeded `return` statement
 --> src/lib.rs:3:5
  |
3 |     return v.len()==0;
  |
  = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_return

error[E0308]: mismatched types
 --> e.rs:1:16

src/short.rs:3:5: error: unneeded `return` statement
error: aborting due to 3 previous errors
";
        assert_eq!(
            shown(problems(output)),
            [
                "src/lib.rs:3 clippy::needless_return: unneeded `return` statement",
                "e.rs:1 E0308: mismatched types",
                "src/short.rs:3: unneeded `return` statement"
            ]
        );
    }
}
