//! Go's formatter.

use super::arguments::{has, kind_unless, without};
use super::formats::{located, unformatted};
use super::{Checker, Fixer};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "gofmt",
    language: Language::Go,
    install: "Go's toolchain, from https://go.dev/dl",
    kind,
    check_only,
    fixers: &[Fixer::safe(fix)],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    kind_unless(arguments, &["-r"], StepKind::Format)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    let mut arguments = without(arguments, &["-w"]);
    if !has(&arguments, &["-l", "-d"]) {
        // Go's tools read no flags after the first path.
        arguments.insert(0, "-l".to_owned());
    }
    arguments
}

fn fix(arguments: &[String]) -> Vec<String> {
    [
        vec!["-w".to_owned()],
        without(arguments, &["-l", "-d", "-w"]),
    ]
    .concat()
}

fn problems(output: &str) -> Vec<Problem> {
    let listed = unformatted::listed(output).filter(|file| file.ends_with(".go"));
    let mut problems = unformatted::problems("gofmt", listed.chain(unformatted::in_diff(output)));
    let syntax_errors = located::all(output).filter(|found| found.file.ends_with(".go"));
    problems.extend(syntax_errors.map(|found| found.problem(None, found.text)));
    problems
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn listed_files_diffs_and_syntax_errors_are_read() {
        let output = "
a.go
bad/c.go:2:8: expected ')', found 'EOF'
diff b.go.orig b.go
--- b.go.orig
+++ b.go
@@ -1,5 +1,12 @@
 package ex
";
        assert_eq!(
            shown(problems(output)),
            [
                "a.go: gofmt would reformat this file",
                "b.go: gofmt would reformat this file",
                "bad/c.go:2: expected ')', found 'EOF'"
            ]
        );
    }
}
