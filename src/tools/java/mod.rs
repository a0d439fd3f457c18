//! Maven and Gradle. Each runs as the project wrote it, with a few more flags, and its results are read afterwards.

mod compiler;
mod faults;
mod gradle;
mod maven;
mod results;

use std::collections::HashSet;
use std::sync::Arc;

use self::results::Reported;
use super::Framework;
use super::ecosystem::Ecosystem;
use crate::error::Result;
use crate::lang::Language;
use crate::sandbox::{Invocation, Workspace};
use crate::testing::tally::load_error;
use crate::testing::{Request, Runner, StepCommand, Suite, TestResult, stack};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    language: Language::Java,
    programs: &[
        ("java", faults::INSTALL_A_JDK),
        (
            "mvn",
            "Install Maven (`apt install maven`), or name an --image that has it.",
        ),
        (
            "gradle",
            "Install Gradle (from gradle.org), or name an --image that has it.",
        ),
    ],
    fault: faults::environment_fault,
};

/// More of a build's output than this is not searched for errors.
const MAX_OUTPUT_BYTES: usize = 32 << 20;
/// With more classes than this, all tests run.
const MAX_CLASSES: usize = 200;

/// The build tool that a command starts, if it asks for tests.
pub(super) fn framework(program: &str, arguments: &[&str]) -> Option<Framework> {
    match program {
        "mvn" | "mvnw" if maven::runs_tests(arguments) => Some(Framework::Maven),
        "gradle" | "gradlew" if gradle::runs_tests(arguments) => Some(Framework::Gradle),
        _ => None,
    }
}

trait BuildTool: Send + Sync {
    /// Runs the step. If `classes` names any, the tests of other classes may be left out.
    fn invocation(
        &self,
        command: &StepCommand,
        workspace: &Workspace,
        classes: &[&str],
    ) -> Result<Invocation>;

    /// The tests of the run that has just ended, which printed `output`.
    fn read(&self, command: &StepCommand, workspace: &Workspace, output: &str) -> Result<Report>;
}

#[derive(Default)]
struct Report {
    tests: Vec<Reported>,
    /// Why tests may be missing, where the tool's exit code would not tell.
    gaps: Vec<TestResult>,
}

pub(super) struct JavaRunner {
    command: Arc<StepCommand>,
    tool: &'static dyn BuildTool,
}

impl JavaRunner {
    pub fn maven(command: Arc<StepCommand>) -> Self {
        Self {
            command,
            tool: &maven::Maven,
        }
    }

    pub fn gradle(command: Arc<StepCommand>) -> Self {
        Self {
            command,
            tool: &gradle::Gradle,
        }
    }

    /// An incomplete suite, and all that the build printed.
    fn build(&self, workspace: &mut Workspace, request: &Request) -> Result<(Suite, String)> {
        let mut classes = results::classes_of(request.tests.as_deref().unwrap_or_default());
        if classes.len() > MAX_CLASSES {
            classes.clear();
        }
        // One command compiles and tests, so all of it gets a build's limits.
        let invocation = Invocation {
            build: true,
            ..self.tool.invocation(&self.command, workspace, &classes)?
        };
        let mut output = String::new();
        let finished = workspace.follow(&invocation, |line| {
            if let Some(line) = line.filter(|_| output.len() < MAX_OUTPUT_BYTES) {
                output.extend([line, "\n"]);
            }
            None
        })?;
        Ok((Suite::after(finished), stack::without_colour(&output)))
    }

    fn keep_wanted(&self, tests: &mut Vec<TestResult>, request: &Request) {
        if let Some(wanted) = &request.tests {
            let wanted: HashSet<&String> = wanted.iter().collect();
            tests.retain(|test| !test.is_test() || wanted.contains(&test.id));
        }
        let select = &self.command.host.select;
        if !select.is_empty() {
            tests
                .retain(|test| !test.is_test() || select.iter().any(|part| test.id.contains(part)));
        }
    }
}

impl Runner for JavaRunner {
    fn describe(&self) -> String {
        self.command.describe()
    }

    fn language(&self) -> Option<Language> {
        Some(Language::Java)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let command = &*self.command;
        if let Some(failed) = command.prepare(workspace)? {
            return Ok(failed);
        }
        let (mut suite, output) = self.build(workspace, request)?;
        let Report { tests, gaps } = self.tool.read(command, workspace, &output)?;
        suite.tests = results::place(command, workspace, tests);
        suite.tests.extend(gaps);
        let has_failed = suite.exit_code.is_some_and(|code| code != 0);
        if has_failed {
            suite.environment_fault = match suite.tests.is_empty() {
                true => command
                    .environment
                    .missing_tool(&command.step, suite.exit_code, &output),
                false => faults::environment_fault(&output),
            };
            let errors = compiler::load_errors(command, workspace, &output, &suite.tests);
            suite.tests.extend(errors);
        }
        suite.has_report = !suite.tests.is_empty();
        suite.complete = suite.limit.is_none() && suite.environment_fault.is_none();
        let has_failures = suite.failing().next().is_some();
        if has_failures && suite.exit_code == Some(0) {
            // As it would have ended, had it not been told to carry on.
            suite.exit_code = Some(1);
        }
        // Only the run that decides has its exit code explained afterwards.
        let is_a_part = !request.is_whole() || !command.host.select.is_empty();
        if is_a_part && has_failed && !has_failures && suite.complete {
            suite
                .tests
                .push(load_error(&command.step.name(), &suite.output));
        }
        self.keep_wanted(&mut suite.tests, request);
        Ok(suite)
    }
}

#[test]
fn only_a_command_that_asks_for_tests_is_recognised() {
    let read = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        framework(words[0], &words[1..])
    };
    for line in [
        "mvn -o test",
        "mvnw clean verify",
        "mvn -pl core install -DskipTests=false",
    ] {
        assert_eq!(read(line), Some(Framework::Maven), "{line}");
    }
    for line in [
        "gradle test",
        "gradlew :core:integrationTest",
        "gradle build -x javadoc",
    ] {
        assert_eq!(read(line), Some(Framework::Gradle), "{line}");
    }
    for line in [
        "mvn compile",
        "mvn package -DskipTests",
        "mvn test deploy",
        "gradle jar",
        "gradle build -x test",
    ] {
        assert_eq!(read(line), None, "{line}");
    }
}
