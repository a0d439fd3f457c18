//! Gradle, whose tests an init script listens to.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::results::{Reported, module_name};
use super::{BuildTool, Report};
use crate::error::Result;
use crate::git::path;
use crate::sandbox::{Cache, Invocation, Sharing, Workspace};
use crate::testing::listening::read_lines;
use crate::testing::shell::quote;
use crate::testing::tally::load_error;
use crate::testing::{Host, Outcome, StepCommand, TestResult};

const FLAGS: &[&str] = &[
    "--no-daemon",
    "--continue",
    "--no-build-cache",
    // As a property, which versions without that cache accept too.
    "-Dorg.gradle.configuration-cache=false",
];

/// The file in the exchange folder that `listen.gradle` writes.
const RESULTS: &str = "gradle-results";

/// How Gradle starts to say that a JVM ended early. It reports the test that was running as skipped.
const CRASH: &str = "Process 'Gradle Test Executor";

pub(super) fn runs_tests(arguments: &[&str]) -> bool {
    let mut has_test_task = false;
    let mut previous = "";
    for &argument in arguments {
        let task = argument.rsplit(':').next().unwrap_or_default();
        let is_test_task = ["test", "check", "build"].contains(&task) || task.ends_with("Test");
        match previous {
            "-x" | "--exclude-task" if argument == "test" => return false,
            "-x" | "--exclude-task" | "--tests" | "-p" | "--project-dir" => {}
            _ => has_test_task |= is_test_task && !argument.starts_with('-'),
        }
        previous = argument;
    }
    has_test_task
}

pub(super) struct Gradle;

/// One line of [`RESULTS`].
#[derive(Deserialize)]
struct Record {
    folder: PathBuf,
    class: String,
    name: String,
    outcome: Outcome,
    seconds: f64,
    trace: String,
}

impl BuildTool for Gradle {
    fn invocation(
        &self,
        command: &StepCommand,
        workspace: &Workspace,
        classes: &[&str],
    ) -> Result<Invocation> {
        let script = workspace.write_exchanged("listen.gradle", include_bytes!("listen.gradle"))?;
        let results = workspace.write_exchanged(RESULTS, b"")?;
        let home = user_home(&command.host);
        let mut line = home.as_deref().map(share_dependencies).unwrap_or_default();
        line += &format!(
            "{} {} --init-script {}",
            command.line(workspace)?,
            FLAGS.join(" "),
            quote(script)
        );
        if !command.host.network {
            line += " --offline";
        }
        let mut invocation = command.invocation(workspace, &line);
        invocation
            .env
            .push(("REGREEN_RESULTS".into(), results.into()));
        invocation
            .env
            .push(("REGREEN_CLASSES".into(), classes.join(",").into()));
        if !command.host.in_image {
            invocation.cache = Some(Cache {
                variable: "GRADLE_USER_HOME",
                original: home,
                sharing: Sharing::Private,
            });
        }
        Ok(invocation)
    }

    fn read(&self, command: &StepCommand, workspace: &Workspace, output: &str) -> Result<Report> {
        let mut report = Report::default();
        for line in read_lines(&workspace.exchange().join(RESULTS)) {
            let Ok(record) = serde_json::from_str::<Record>(&line) else {
                report.gaps = vec![load_error(
                    &command.step.name(),
                    "A test's result cannot be read.",
                )];
                continue;
            };
            let result = TestResult {
                id: record.name,
                outcome: record.outcome,
                message: record.trace,
                seconds: record.seconds.clamp(0.0, 1e6),
                ..TestResult::default()
            };
            let module = path::relative_to(workspace.root(), &record.folder).unwrap_or_default();
            report.tests.push(Reported {
                module,
                class: record.class,
                result,
            });
        }
        if let Some(start) = output.find(CRASH) {
            let id = format!(
                "Gradle's test process in {}",
                module_name(&command.step.folder)
            );
            report.gaps.push(load_error(&id, &output[start..]));
        }
        Ok(report)
    }
}

/// Where the user's Gradle keeps what it has downloaded. An image has its own.
fn user_home(host: &Host) -> Option<PathBuf> {
    let home = host
        .env
        .path("GRADLE_USER_HOME")
        .or_else(|| Some(host.env.path("HOME")?.join(".gradle")))?;
    home.canonicalize().ok().filter(|_| !host.in_image)
}

/// Shell text for a sandbox with no overlay, where Gradle gets an empty home: it may still read the user's downloads.
fn share_dependencies(home: &Path) -> String {
    let home = quote(home);
    format!("[ \"$GRADLE_USER_HOME\" = {home} ] || export GRADLE_RO_DEP_CACHE={home}/caches\n")
}
