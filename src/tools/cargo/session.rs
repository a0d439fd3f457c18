//! Reads all that one `cargo test` prints: the compiler's messages, and then each test program's output in turn.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::diagnostics::Messages;
use super::libtest;
use crate::git::path;
use crate::sandbox::{Finished, Workspace};
use crate::testing::listening::{Heard, SessionReader};
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally};
use crate::testing::{StepCommand, Suite, stack};
use crate::tools::Framework;
use crate::tools::compiled::{
    Build, DOCTESTS, Header, Program, Reader as _, exit_code_in, name_results,
};

#[derive(Default)]
pub(super) struct Reader {
    header: Header,
    workspace_manifest: PathBuf,
    messages: Messages,
    /// What cargo itself said before the first program.
    said: String,
    programs: BTreeMap<Source, Running>,
    current: Option<Source>,
    exit_code: Option<i32>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Executable(PathBuf),
    /// Those of all packages count as one program.
    Doctests,
}

struct Running {
    output: libtest::Output,
    tally: Tally,
    printed: String,
    has_failed: bool,
}

impl Reader {
    fn program_started_by(&self, line: &str) -> Option<Source> {
        match line.strip_prefix("  ")?.trim_start().split_once(' ')? {
            ("Doc-tests", _) => Some(Source::Doctests),
            ("Running", command) if !command.contains("--crate-name") => self
                .messages
                .executable_named_in(command)
                .map(Source::Executable),
            _ => None,
        }
    }

    fn running(&mut self) -> Option<&mut Running> {
        self.programs.get_mut(self.current.as_ref()?)
    }
}

impl SessionReader for Reader {
    fn line(&mut self, line: &str) {
        if self.header.takes(line) {
            return;
        }
        let line = &stack::without_colour(line);
        if let Some(manifest) = line
            .strip_prefix("regreen: workspace ")
            .filter(|_| self.current.is_none())
        {
            self.workspace_manifest = manifest.into();
        } else if line.starts_with("{\"reason\":") && self.current.is_none() {
            self.messages.read(line);
        } else if let Some(code) = exit_code_in(line) {
            self.exit_code = Some(code);
        } else if let Some(source) = self.program_started_by(line) {
            let output =
                libtest::Output::new(source == Source::Doctests, source != Source::Doctests);
            let running = Running {
                output,
                tally: Tally::default(),
                printed: String::new(),
                has_failed: false,
            };
            self.programs.entry(source.clone()).or_insert(running);
            self.current = Some(source);
        } else if let Some(running) = self.running() {
            running.has_failed |= line.starts_with("error: test failed, to rerun")
                || line.starts_with("error: doctest failed");
            running.output.line(line, &mut running.tally);
            running.printed.extend(
                [line, "\n"]
                    .into_iter()
                    .filter(|_| line.len() < MAX_MESSAGE_BYTES),
            );
            let excess = running.printed.len().saturating_sub(2 * MAX_MESSAGE_BYTES);
            running
                .printed
                .drain(..running.printed.ceil_char_boundary(excess));
        } else if self.said.len() < 8 * MAX_MESSAGE_BYTES {
            self.said.extend([line, "\n"]);
        }
    }

    fn partial_line(&mut self, text: &str) {
        if let Some(running) = self.running() {
            running.output.partial_line(text, &mut running.tally);
        }
    }

    fn tally(&self) -> Option<&Tally> {
        Some(&self.programs.get(self.current.as_ref()?)?.tally)
    }

    fn finish(
        self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        finished: &Finished,
    ) -> Heard {
        let Some(launch) = self.header.launch(Framework::CargoTest, workspace) else {
            return Heard::nothing();
        };
        let root = self
            .workspace_manifest
            .parent()
            .and_then(|root| path::relative_to(workspace.root(), root));
        let root = root.unwrap_or_default();
        let mut build = Build {
            suite: Suite::empty(),
            ..Build::default()
        };
        if self.programs.is_empty() && self.exit_code.is_some_and(|code| code != 0) {
            self.messages.report(workspace, &root, &mut build);
            build.suite.environment_fault =
                super::environment_fault(&self.said).filter(|_| build.suite.tests.is_empty());
            (build.suite.has_report, build.suite.complete) = (
                !build.suite.tests.is_empty(),
                build.suite.environment_fault.is_none(),
            );
        }
        let mut suite = build.suite;
        for (source, mut running) in self.programs {
            let was_stopped = self.exit_code.is_none() && self.current.as_ref() == Some(&source);
            let ending = Finished {
                exit_code: (!was_stopped).then_some(if running.has_failed { 101 } else { 0 }),
                limit: finished.limit.filter(|_| was_stopped),
                output: running.printed,
            };
            let program = match &source {
                Source::Doctests => Program {
                    name: path::join(&launch.folder, DOCTESTS),
                    folder: launch.folder.clone(),
                    is_slow: true,
                    ..Program::default()
                },
                Source::Executable(executable) => {
                    program_of(&self.messages, command, workspace, executable)
                }
            };
            running.output.finish(&ending, &mut running.tally);
            let mut part = Suite {
                output: ending.output.clone(),
                ..running.tally.into_suite(&ending, workspace.timeout())
            };
            name_results(&program, &mut part, |results| {
                libtest::polish(workspace, &root, &program, results)
            });
            suite.absorb(part);
        }
        Heard {
            suite,
            launches: vec![launch],
        }
    }
}

fn program_of(
    messages: &Messages,
    command: &StepCommand,
    workspace: &Workspace,
    executable: &Path,
) -> Program {
    let name = messages
        .source_of(workspace, executable)
        .unwrap_or_else(|| executable.display().to_string());
    let folder = command
        .host
        .nearest(path::parent(&name), "Cargo.toml")
        .unwrap_or_default()
        .into();
    Program {
        name,
        folder,
        ..Program::default()
    }
}
