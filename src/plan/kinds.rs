//! Makes steps of the parts of a test command, and tells what each unknown part is for.

use super::network::{may_reach_out, needs_registry};
use super::scope::Command;
use super::shell::only_prints;
use super::{Requirement, Step};
use crate::git::path::file_name;
use crate::report::StepKind;

/// Checkers whose output regreen cannot read. Their kind is still worth knowing.
const OTHER_LINTERS: [&str; 9] = [
    "semistandard",
    "tslint",
    "jshint",
    "oxlint",
    "stylelint",
    "pycodestyle",
    "pydocstyle",
    "pyflakes",
    "staticcheck",
];
const OTHER_TYPE_CHECKERS: [&str; 3] = ["tsd", "flow", "attw"];
const PREPARERS: [&str; 17] = [
    "rm", "rimraf", "del-cli", "mkdir", "mkdirp", "cp", "mv", "ln", "touch", "babel", "rollup",
    "webpack", "esbuild", "tsup", "swc", "cc", "cmake",
];
const BUILD_WORDS: [&str; 8] = [
    "build",
    "build_ext",
    "compile",
    "bundle",
    "generate",
    "codegen",
    "clean",
    "prepare",
];
const TEST_WORDS: [&str; 6] = ["test", "tests", "unit", "spec", "e2e", "integration"];

/// What an unknown command seems to be, before its place among the others is considered.
#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Certain(StepKind),
    Preparation,
    MaybeTests,
}

/// The steps of one test command.
pub(super) fn test_steps(mut commands: Vec<Command>) -> Vec<Step> {
    commands.retain(|command| !(command.scope.in_managed_environment && may_reach_out(command)));
    let mut steps: Vec<Step> = commands.iter().map(Command::to_step).collect();
    let guesses: Vec<Guess> = commands
        .iter()
        .zip(&steps)
        .map(|(command, step)| guess(command, step))
        .collect();
    let last_tests = last_tests(&commands, &guesses);
    for (index, (step, command)) in steps.iter_mut().zip(&commands).enumerate() {
        step.kind = match guesses[index] {
            _ if Some(index) == last_tests => StepKind::Tests,
            Guess::Certain(kind) => kind,
            Guess::Preparation if Some(index) < last_tests => StepKind::Build,
            Guess::Preparation | Guess::MaybeTests => StepKind::Other,
        };
        if command.scope.in_managed_environment && step.kind != StepKind::Tests {
            step.origin.requirement = Requirement::Optional;
        }
        if needs_registry(command) && !command.scope.tasks.is_empty() {
            step.origin.requirement = Requirement::Optional;
            step.unavailable = Some((
                "It needs a package registry.".into(),
                "Run it yourself.".into(),
            ));
        }
    }
    steps
}

pub(super) fn has_tests(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.kind == StepKind::Tests)
}

fn last_tests(commands: &[Command], guesses: &[Guess]) -> Option<usize> {
    let last = |wanted: Guess| guesses.iter().rposition(|guess| *guess == wanted);
    // What the user gives as the test command is taken for one, whatever it looks like.
    let is_given =
        |command: &Command| command.scope.tasks.is_empty() && command.to_step().tool.is_none();
    last(Guess::Certain(StepKind::Tests))
        .or_else(|| last(Guess::MaybeTests))
        .or_else(|| commands.iter().rposition(is_given))
}

fn guess(command: &Command, step: &Step) -> Guess {
    let named_kind = command
        .scope
        .tasks
        .iter()
        .rev()
        .find_map(|task| kind_by_name(&task.name));
    if step.tool.is_some() {
        // A compiler's config may tell it to write nothing.
        let only_checks = (step.kind, named_kind) == (StepKind::Build, Some(StepKind::Types));
        return Guess::Certain(if only_checks {
            StepKind::Types
        } else {
            step.kind
        });
    }
    let arguments = command.arguments();
    let program = file_name(command.text.split_whitespace().next().unwrap_or_default());
    let task = command.scope.tasks.last().map_or("", |task| &task.name);
    let names_tests = arguments
        .iter()
        .skip(1)
        .any(|argument| TEST_WORDS.contains(argument));
    let names_build = arguments
        .iter()
        .skip(1)
        .take(2)
        .any(|argument| BUILD_WORDS.contains(argument));
    let cannot_fail = only_prints(command) || command.text.ends_with("|| true");
    if OTHER_LINTERS.contains(&program) {
        Guess::Certain(StepKind::Lint)
    } else if OTHER_TYPE_CHECKERS.contains(&program) {
        Guess::Certain(StepKind::Types)
    } else if cannot_fail || reports_coverage(&arguments) || needs_registry(command) {
        Guess::Certain(StepKind::Other)
    } else if command.text.contains("gofmt ") && !command.text.contains("go test") {
        Guess::Certain(StepKind::Format)
    } else if let Some(kind) = named_kind {
        Guess::Certain(kind)
    } else if PREPARERS.contains(&program) || (names_build && !names_tests) {
        Guess::Preparation
    } else if has_segment(task, &TEST_WORDS) && !command.scope.in_managed_environment {
        Guess::Certain(StepKind::Tests)
    } else {
        Guess::MaybeTests
    }
}

/// What a task's name says about its commands, other than that they are tests.
fn kind_by_name(task: &str) -> Option<StepKind> {
    let is_hook = |prefix: &str| {
        task.strip_prefix(prefix)
            .is_some_and(|rest| has_segment(rest, &TEST_WORDS))
    };
    if is_hook("pre") {
        Some(StepKind::Build)
    } else if is_hook("post") {
        Some(StepKind::Other)
    } else if has_segment(task, &["lint", "eslint", "style"]) {
        Some(StepKind::Lint)
    } else if has_segment(task, &["format", "fmt", "prettier"]) {
        Some(StepKind::Format)
    } else if is_build_task(task) {
        Some(StepKind::Build)
    } else if has_segment(
        task,
        &["types", "type", "typecheck", "typing", "typings", "tsc"],
    ) {
        Some(StepKind::Types)
    } else {
        None
    }
}

/// `build:types` and `prebuild` are builds. `test:build` tests one.
pub(super) fn is_build_task(task: &str) -> bool {
    let first = segments(task).next().unwrap_or_default();
    ["", "pre", "post"]
        .iter()
        .filter_map(|hook| first.strip_prefix(hook))
        .any(|name| BUILD_WORDS.contains(&name))
}

fn reports_coverage(arguments: &[&str]) -> bool {
    match arguments {
        ["coverage", action, ..] | [_, "-m", "coverage", action, ..] => *action != "run",
        ["nyc" | "c8" | "istanbul", "report" | "check-coverage", ..]
        | ["go", "tool", "cover", ..] => true,
        _ => false,
    }
}

fn segments(task: &str) -> impl Iterator<Item = &str> {
    task.split([':', '-', '_', '.'])
}

fn has_segment(task: &str, words: &[&str]) -> bool {
    segments(task).any(|segment| words.contains(&segment))
}
