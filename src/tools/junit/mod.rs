//! The JUnit XML that a step writes, for any stack whose framework has no listener.

pub(super) mod xml;

use std::collections::HashSet;
use std::path::Path;

use tempfile::TempDir;

use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::path;
use crate::sandbox::{Finished, Workspace};
use crate::testing::ids::{number_duplicates, stable};
use crate::testing::shell::quote;
use crate::testing::{Outcome, StepCommand, Suite, TestResult, stack};

/// The reports of one run.
pub(crate) enum Reports {
    /// A pattern of repository paths.
    Inside(String),
    /// An absolute pattern, which exists only in the sandbox and only while the run lasts.
    Outside { glob: String, copies: TempDir },
}

impl Reports {
    pub fn new(command: &StepCommand, workspace: &Workspace, glob: &str) -> Result<Self> {
        let inside = match glob.starts_with('/') {
            true => path::relative_to(&command.host.root, Path::new(glob)),
            false => Some(path::join(&command.step.folder, glob)),
        };
        Ok(match inside.and_then(|inside| path::normalize(&inside)) {
            Some(inside) => Self::Inside(inside),
            None => {
                let copies = tempfile::tempdir_in(workspace.exchange())
                    .when(|| "make a folder for reports")?;
                Self::Outside {
                    glob: glob.into(),
                    copies,
                }
            }
        })
    }

    /// Shell text that runs `line`, and keeps the reports that would not outlast the run.
    pub fn around(&self, line: &str) -> String {
        let Self::Outside { glob, copies } = self else {
            return line.into();
        };
        let (line, glob, copies) = (quote(line), quote(glob), quote(copies.path()));
        format!(
            "sh -c {line}; code=$?; IFS=; pattern={glob}; n=0; for file in $pattern; do n=$((n + 1)); \
             [ -f \"$file\" ] && ! [ \"$file\" -ot {copies} ] && cat \"$file\" >{copies}/$n; done; exit $code"
        )
    }

    pub fn read(
        &self,
        command: &StepCommand,
        workspace: &Workspace,
        finished: &Finished,
    ) -> Result<Suite> {
        let (glob, files) = match self {
            Self::Inside(glob) => (glob, workspace.written(glob)?),
            Self::Outside { glob, copies } => {
                let entries = std::fs::read_dir(copies.path())
                    .into_iter()
                    .flatten()
                    .flatten();
                let files =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
                (
                    glob,
                    files
                        .filter_map(|entry| Some((glob.clone(), std::fs::read(entry.path()).ok()?)))
                        .collect(),
                )
            }
        };
        let fault = |cause: String, remedy: &str| Suite {
            environment_fault: Some(Error::new(ErrorKind::Environment, cause, remedy)),
            ..Suite::default()
        };
        let passed = finished.exit_code == Some(0);
        if passed && files.is_empty() {
            let remedy = "Check --junit, and have the command run its tests and write the report every time.";
            return Ok(fault(
                format!("the test command wrote no file that matches {glob}"),
                remedy,
            ));
        }
        let mut tests = Vec::new();
        for (name, bytes) in &files {
            match xml::cases(bytes) {
                Ok(cases) => tests.extend(cases.into_iter().map(xml::Case::into_result)),
                Err(why) => {
                    let remedy = "Point --junit at the JUnit XML that the test command writes.";
                    return Ok(fault(
                        format!("{name} is not a whole JUnit report: {why}"),
                        remedy,
                    ));
                }
            }
        }
        if passed {
            drop_retried_attempts(&mut tests);
        }
        for test in &mut tests {
            test.id = stable(&test.id, |_| false).into();
            locate(command, workspace, test);
        }
        number_duplicates(&mut tests);
        Ok(Suite {
            has_report: !files.is_empty(),
            tests,
            ..Suite::empty()
        })
    }
}

/// Some runners list each attempt at a test. Where the command passed, a failure before a pass is one.
fn drop_retried_attempts(tests: &mut Vec<TestResult>) {
    let mut passes_later = HashSet::new();
    tests.reverse();
    tests.retain(|test| {
        passes_later.extend((test.outcome == Outcome::Passed).then(|| test.id.clone()));
        test.outcome != Outcome::Failed || !passes_later.contains(&test.id)
    });
    tests.reverse();
}

/// Traces of compiled languages give a file's name without its folder.
fn locate(command: &StepCommand, workspace: &Workspace, result: &mut TestResult) {
    if result.outcome != Outcome::Failed {
        return;
    }
    let named = |file: &&String| {
        result
            .message
            .contains(&format!("({}:", path::file_name(file)))
    };
    let mut folders = vec![command.step.folder.as_str(), ""];
    folders.extend(
        command
            .host
            .files
            .iter()
            .filter(named)
            .map(|file| path::parent(file)),
    );
    let known = result
        .file
        .take()
        .and_then(|file| stack::places(workspace, &folders, &(file + ":1")).pop());
    result.file = known.map(|place| place.file);
    stack::locate(result, stack::places(workspace, &folders, &result.message));
}
