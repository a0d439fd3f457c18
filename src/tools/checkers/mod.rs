//! Linters, formatters, type checkers and compilers: one a file, each with a reader of what it prints.

mod any_format;
mod arguments;
mod biome;
mod black;
mod clippy;
mod eslint;
mod flake8;
mod formats;
mod go_vet;
mod gofmt;
mod golangci_lint;
mod isort;
mod mypy;
mod prettier;
mod pylint;
mod pyright;
mod ruff;
mod rustfmt;
mod standard;
mod tsc;
mod xo;

pub(crate) use self::any_format::problems_in_any_format;
use crate::lang::Language;
use crate::report::{Problem, StepKind};

static CHECKERS: &[&Checker] = &[
    &ruff::CHECKER,
    &black::CHECKER,
    &isort::CHECKER,
    &flake8::CHECKER,
    &pylint::CHECKER,
    &mypy::CHECKER,
    &pyright::CHECKER,
    &eslint::CHECKER,
    &xo::CHECKER,
    &standard::CHECKER,
    &biome::CHECKER,
    &prettier::CHECKER,
    &tsc::CHECKER,
    &gofmt::CHECKER,
    &go_vet::CHECKER,
    &golangci_lint::CHECKER,
    &rustfmt::CHECKER,
    &rustfmt::THROUGH_CARGO,
    &clippy::CHECKER,
];

#[derive(Debug)]
pub(crate) struct Checker {
    /// Its program, and the subcommand where that is the tool: `ruff`, `go vet`, `cargo clippy`.
    pub name: &'static str,
    pub language: Language,
    /// Completes "Install it with ...".
    pub install: &'static str,
    /// What it does with these arguments. `None` if that is no check, as with `ruff clean`.
    pub kind: fn(arguments: &[String]) -> Option<StepKind>,
    /// The arguments of the same check in a form that changes no file and fails when it finds something.
    /// gofmt has no such form, so the plan fails it on any output.
    pub check_only: fn(arguments: &[String]) -> Vec<String>,
    /// The forms of the same check that mend what they find, the safest first.
    pub fixers: &'static [Fixer],
    /// Reads both of its streams, without colour. Paths stay as printed. Only what makes it fail is a problem.
    pub problems: fn(output: &str) -> Vec<Problem>,
}

#[derive(Debug)]
pub(crate) struct Fixer {
    pub arguments: fn(check: &[String]) -> Vec<String>,
    /// Whether the tool promises that the code does the same afterwards.
    pub is_safe: bool,
}

impl Fixer {
    const fn safe(arguments: fn(&[String]) -> Vec<String>) -> Self {
        Self {
            arguments,
            is_safe: true,
        }
    }

    const fn risky(arguments: fn(&[String]) -> Vec<String>) -> Self {
        Self {
            arguments,
            is_safe: false,
        }
    }
}

impl PartialEq for Checker {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Checker {}

impl std::hash::Hash for Checker {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

pub(crate) fn named(name: &str) -> Option<&'static Checker> {
    CHECKERS
        .iter()
        .copied()
        .find(|checker| checker.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_s_fixer_keeps_its_paths_and_its_config() {
        for (name, check, fixer) in [
            ("ruff", "check --no-fix src", "check src --fix"),
            ("ruff", "format --diff src", "format src"),
            ("black", "--check -l 99 .", "-l 99 ."),
            ("isort", "-c --df .", "."),
            ("eslint", "-c rules.js .", "-c rules.js . --fix"),
            ("biome", "ci src", "check src --write"),
            ("prettier", "-l src", "src --write"),
            ("gofmt", "-l -s .", "-w -s ."),
            ("golangci-lint", "run --fix=false", "run --fix"),
            ("cargo fmt", "--all -- --check", "--all --"),
            (
                "cargo clippy",
                "-- -D warnings",
                "--fix --allow-no-vcs -- -D warnings",
            ),
        ] {
            let arguments = named(name).unwrap().fixers[0].arguments;
            assert_eq!(arguments(&shlex::split(check).unwrap()).join(" "), fixer);
        }
    }

    #[test]
    fn a_check_s_harmless_form_writes_nothing() {
        for (name, written, harmless) in [
            (
                "ruff",
                "check --fix --exit-zero -- src",
                "check --no-fix -- src",
            ),
            ("ruff", "format", "format --check"),
            ("black", "--check .", "--check ."),
            ("isort", ".", ". --check-only"),
            ("eslint", "--fix --fix-type layout .", "."),
            ("biome", "check --write --unsafe", "check"),
            ("prettier", "--write .", ". --check"),
            ("tsc", "-p .", "-p ."),
            ("gofmt", "-s -w .", "-l -s ."),
            ("golangci-lint", "run --fix", "run --fix=false"),
            ("cargo fmt", "--all -- --emit files", "--all --check --"),
            (
                "cargo clippy",
                "--fix --allow-dirty -- -D warnings",
                "-- -D warnings",
            ),
        ] {
            let arguments = shlex::split(written).unwrap();
            assert_eq!(
                (named(name).unwrap().check_only)(&arguments).join(" "),
                harmless,
                "{name}"
            );
        }
    }
}
