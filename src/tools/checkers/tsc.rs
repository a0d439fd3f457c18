//! The TypeScript compiler.

use super::Checker;
use super::arguments::kind_unless;
use super::formats::{Pattern, compile, problem};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "tsc",
    language: Language::TypeScript,
    install: "`npm install --save-dev typescript`",
    kind,
    // What it emits stays in the sandbox, and some configs refuse --noEmit.
    check_only: <[String]>::to_vec,
    fixers: &[],
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    let kind = if emits_nothing(arguments) {
        StepKind::Types
    } else {
        StepKind::Build
    };
    kind_unless(
        arguments,
        &["--watch", "-w", "--init", "--showConfig", "--clean", "-v"],
        kind,
    )
}

fn emits_nothing(arguments: &[String]) -> bool {
    let flag = arguments
        .iter()
        .rposition(|word| word.eq_ignore_ascii_case("--noEmit"));
    flag.is_some_and(|index| {
        arguments
            .get(index + 1)
            .is_none_or(|value| value != "false")
    })
}

pub(super) fn problems(output: &str) -> Vec<Problem> {
    output.lines().filter_map(error).collect()
}

fn error(line: &str) -> Option<Problem> {
    static PLAIN: Pattern =
        Pattern::new(|| compile(r"^(\S[^:]*)\((\d+),\d+\): error (TS\d+): (.+)"));
    static PRETTY: Pattern =
        Pattern::new(|| compile(r"^(\S[^:]*):(\d+):\d+ - error (TS\d+): (.+)"));
    let (_, [file, line, rule, message]) = PLAIN
        .captures(line)
        .or_else(|| PRETTY.captures(line))?
        .extract();
    Some(problem(file, line, Some(rule), message))
}

#[cfg(test)]
mod tests {
    use super::super::formats::shown;
    use super::*;

    #[test]
    fn the_plain_and_pretty_forms_are_read() {
        let output = r#"
src/t.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
  The types of 'a.b' are incompatible between these types.
src/u.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'.

1 const n: number = "a";
        ~

Found 2 errors in the same file, starting at: src/t.ts:1
"#;
        assert_eq!(
            shown(problems(output)),
            [
                "src/t.ts:1 TS2322: Type 'string' is not assignable to type 'number'.",
                "src/u.ts:1 TS2322: Type 'string' is not assignable to type 'number'."
            ]
        );
    }
}
