//! Tells which tool a command starts, whatever it is launched through.

mod launchers;

use self::launchers::{after_options, program_name, tool_position};
use super::checkers::{self, Checker};
use super::java;
use crate::lang::Language;
use crate::report::StepKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Tool {
    Framework(Framework),
    Checker(&'static Checker),
}

impl Tool {
    pub fn language(self) -> Language {
        match self {
            Self::Framework(framework) => framework.language(),
            Self::Checker(checker) => checker.language,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Framework {
    Pytest,
    Unittest,
    Django,
    Jest,
    Vitest,
    Mocha,
    NodeTest,
    Ava,
    Tape,
    CargoTest,
    Nextest,
    GoTest,
    Maven,
    Gradle,
}

impl Framework {
    pub fn language(self) -> Language {
        match self {
            Self::Pytest | Self::Unittest | Self::Django => Language::Python,
            Self::Jest | Self::Vitest | Self::Mocha | Self::NodeTest | Self::Ava | Self::Tape => {
                Language::JavaScript
            }
            Self::CargoTest | Self::Nextest => Language::Rust,
            Self::GoTest => Language::Go,
            Self::Maven | Self::Gradle => Language::Java,
        }
    }

    /// Whether it reports through flags that its runner adds to the command as written, and not to a listener.
    pub fn reports_to_its_runner(self) -> bool {
        matches!(self, Self::Nextest | Self::Maven | Self::Gradle)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Django => "Django's runner",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::NodeTest => "node:test",
            Self::Ava => "ava",
            Self::Tape => "tape",
            Self::CargoTest => "cargo test",
            Self::Nextest => "cargo nextest",
            Self::GoTest => "go test",
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        }
    }
}

pub(crate) struct Recognised {
    pub tool: Tool,
    pub kind: StepKind,
    /// The index of the word that names the tool. Those before it only launch it.
    ///
    /// For a framework that is the program, even where a later word asks for tests: `cargo` in `cargo test`
    /// and `cargo nextest run`, `go` in `go test`, `node` in `node --test`, `manage.py`, `react-scripts`.
    ///
    /// A checker's `arguments` are the words after it. For `cargo clippy`, `cargo fmt` and `go vet` it is
    /// the subcommand: `clippy`, `fmt`, `vet`. For the rest it is the program, as `ruff` in `ruff check`.
    pub position: usize,
}

/// With these a tool prints something about itself, and checks nothing.
const INFORMATION_FLAGS: &[&str] = &["--help", "-h", "--version"];

/// `words` are those of one simple command, unquoted, without leading variables.
pub(crate) fn recognise(words: &[String]) -> Option<Recognised> {
    let position = tool_position(words)?;
    let program = program_name(&words[position]);
    let arguments = &words[position + 1..];
    if arguments
        .iter()
        .any(|word| INFORMATION_FLAGS.contains(&word.as_str()))
    {
        return None;
    }
    if let Some(framework) = framework(program, arguments) {
        return Some(Recognised {
            tool: Tool::Framework(framework),
            kind: StepKind::Tests,
            position,
        });
    }
    let (checker, position) = match subcommand(program, arguments) {
        Some(index) => (
            checkers::named(&format!("{program} {}", arguments[index]))?,
            position + 1 + index,
        ),
        None => (checkers::named(program)?, position),
    };
    let kind = (checker.kind)(&words[position + 1..])?;
    Some(Recognised {
        tool: Tool::Checker(checker),
        kind,
        position,
    })
}

fn framework(program: &str, arguments: &[String]) -> Option<Framework> {
    let start = subcommand(program, arguments).unwrap_or(0);
    let rest: Vec<&str> = arguments[start..].iter().map(String::as_str).collect();
    Some(match (program, rest.as_slice()) {
        ("pytest" | "py.test" | "pytest-3", _) => Framework::Pytest,
        ("unittest", _) => Framework::Unittest,
        ("manage" | "django-admin" | "django", ["test", ..]) => Framework::Django,
        ("jest", _) | ("react-scripts" | "craco", ["test", ..]) => Framework::Jest,
        ("vitest", ["bench" | "init" | "list" | "typecheck", ..]) | ("mocha", ["init", ..]) => {
            return None;
        }
        ("vitest", _) => Framework::Vitest,
        ("mocha" | "_mocha" | "ts-mocha", _) => Framework::Mocha,
        ("node" | "nodejs" | "tsx", _) if launchers::runs_node_tests(arguments) => {
            Framework::NodeTest
        }
        ("ava", ["reset-cache" | "debug", ..]) => return None,
        ("ava", _) => Framework::Ava,
        ("tape", _) => Framework::Tape,
        ("cargo", ["test" | "t", ..]) => Framework::CargoTest,
        ("cargo", ["nextest", "run" | "r", ..]) => Framework::Nextest,
        ("go", ["test", ..]) => Framework::GoTest,
        (program, arguments) => java::framework(program, arguments)?,
    })
}

/// Its index among the arguments of `cargo` or `go`, which are many tools under one name.
fn subcommand(program: &str, arguments: &[String]) -> Option<usize> {
    if !matches!(program, "cargo" | "go") {
        return None;
    }
    let after_toolchain = usize::from(arguments.first()?.starts_with('+'));
    after_options(
        arguments,
        after_toolchain,
        &["-C", "-Z", "--color", "--config"],
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tool, and the word at its position.
    fn read(line: &str) -> Option<(String, String)> {
        let words = shlex::split(line).unwrap();
        let recognised = recognise(&words)?;
        let tool = match recognised.tool {
            Tool::Framework(framework) => format!("{framework:?}"),
            Tool::Checker(checker) => format!("{}: {:?}", checker.name, recognised.kind),
        };
        Some((tool, words[recognised.position].clone()))
    }

    #[test]
    fn a_tool_is_seen_through_its_launchers() {
        for (line, tool, word) in [
            (".venv/bin/pytest -x", "Pytest", ".venv/bin/pytest"),
            (
                "time -p xvfb-run -a -s '-screen 0' py.test",
                "Pytest",
                "py.test",
            ),
            (
                "python3.12 -W error -X dev -m pytest -m slow",
                "Pytest",
                "pytest",
            ),
            (
                "python -Im coverage run --source ruff -m unittest",
                "Unittest",
                "unittest",
            ),
            ("python -mpytest", "Pytest", "-mpytest"),
            ("uv run --with mypy --frozen pytest", "Pytest", "pytest"),
            (
                "poetry -C api run coverage run ./manage.py test",
                "Django",
                "./manage.py",
            ),
            ("python -Wa -m django test", "Django", "django"),
            ("hatch run test:pytest", "Pytest", "test:pytest"),
            ("npx -y -p typescript jest@29", "Jest", "jest@29"),
            ("cross-env CI=1 react-scripts test", "Jest", "react-scripts"),
            (
                "node --expose-gc node_modules/jest/bin/jest.js",
                "Jest",
                "node_modules/jest/bin/jest.js",
            ),
            (
                "node node_modules/ava/cli.js",
                "Ava",
                "node_modules/ava/cli.js",
            ),
            ("pnpm --filter jest exec vitest run", "Vitest", "vitest"),
            ("npm exec -- c8 -r lcov --100 mocha", "Mocha", "mocha"),
            (
                "istanbul cover --report lcov _mocha -- -R dot",
                "Mocha",
                "_mocha",
            ),
            ("yarn nyc --reporter=text tape test/*.js", "Tape", "tape"),
            ("c8 node --import tsx --test test/", "NodeTest", "node"),
            ("tsx --test", "NodeTest", "tsx"),
            ("cargo +nightly --locked test", "CargoTest", "cargo"),
            ("cargo nextest run", "Nextest", "cargo"),
            ("go test ./...", "GoTest", "go"),
            (
                "cargo +stable clippy -- -D warnings",
                "cargo clippy: Lint",
                "clippy",
            ),
            ("cargo fmt --check", "cargo fmt: Format", "fmt"),
            ("go vet ./...", "go vet: Lint", "vet"),
            ("uvx ruff@0.8 format --check", "ruff: Format", "ruff@0.8"),
            ("ruff --config format .", "ruff: Lint", "ruff"),
            ("bunx @biomejs/biome ci", "biome: Lint", "@biomejs/biome"),
            ("pnpm tsc --noEmit", "tsc: Types", "tsc"),
            (
                "node node_modules/typescript/bin/tsc",
                "tsc: Build",
                "node_modules/typescript/bin/tsc",
            ),
        ] {
            assert_eq!(read(line), Some((tool.into(), word.into())), "{line}");
        }
    }

    #[test]
    fn an_argument_is_never_taken_for_the_program() {
        for line in [
            "",
            "npx",
            "pip install pytest",
            "python -m pip install ruff",
            "python -c pytest",
            "python tools/black.py",
            "npm i jest",
            "npm run jest",
            "yarn add jest",
            "uv add pytest",
            "echo ruff",
            "cargo install cargo-nextest",
            "cargo nextest list",
            "node scripts/jest.js",
            "node build.js --test",
            "python manage.py migrate",
            "coverage report -m pytest",
            "pytest --version",
            "ruff clean",
            "tsc --watch",
        ] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
