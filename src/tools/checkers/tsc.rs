//! The TypeScript compiler.

use super::Checker;
use super::arguments::{has, kind_unless};
use crate::lang::Language;
use crate::report::{Problem, StepKind};

pub(super) static CHECKER: Checker = Checker {
    name: "tsc",
    language: Language::TypeScript,
    install: "`npm install --save-dev typescript`",
    kind,
    check_only,
    problems,
};

fn kind(arguments: &[String]) -> Option<StepKind> {
    let kind = if emits_nothing(arguments) { StepKind::Types } else { StepKind::Build };
    kind_unless(arguments, &["--watch", "-w", "--init", "--showConfig", "--clean", "-v"], kind)
}

fn check_only(arguments: &[String]) -> Vec<String> {
    // Projects that refer to one another are checked against each other's output, so those must emit.
    if emits_nothing(arguments) || has(arguments, &["--build", "-b", "--emitDeclarationOnly"]) {
        return arguments.to_vec();
    }
    [arguments, &["--noEmit".to_owned()]].concat()
}

fn emits_nothing(arguments: &[String]) -> bool {
    let flag = arguments.iter().rposition(|word| word.eq_ignore_ascii_case("--noEmit"));
    flag.is_some_and(|index| arguments.get(index + 1).is_none_or(|value| value != "false"))
}

fn problems(_output: &str) -> Vec<Problem> {
    Vec::new()
}
