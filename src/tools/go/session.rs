//! Reads the two kinds of session that `go test` has: its own, and one for each test program.

use super::{Module, output};
use crate::sandbox::{Finished, Workspace};
use crate::testing::listening::{Heard, SessionReader};
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally};
use crate::testing::{StepCommand, Suite};
use crate::tools::Framework;
use crate::tools::compiled::{Build, Header, Program, Reader, exit_code_in, name_results};

const MAX_LINES: usize = 10_000;

/// What the compiler and vet said.
#[derive(Default)]
pub(super) struct BuildReader {
    header: Header,
    lines: Vec<String>,
    exit_code: Option<i32>,
}

impl SessionReader for BuildReader {
    fn line(&mut self, line: &str) {
        if !self.header.takes(line) {
            self.exit_code = exit_code_in(line);
            self.lines
                .extend((self.lines.len() < MAX_LINES).then(|| line.to_owned()));
        }
    }

    fn tally(&self) -> Option<&Tally> {
        None
    }

    fn finish(
        self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        _finished: &Finished,
    ) -> Heard {
        let Some(launch) = self.header.launch(Framework::GoTest, workspace) else {
            return Heard::nothing();
        };
        let mut build = Build {
            suite: Suite::empty(),
            ..Build::default()
        };
        if self.exit_code.is_some_and(|code| code != 0) {
            build.suite.environment_fault = super::environment_fault(&self.lines.join("\n"));
            build.suite.complete = build.suite.environment_fault.is_none();
            if let Some(module) =
                Module::around(&command.host, &launch.folder).filter(|_| build.suite.complete)
            {
                module.read_errors(workspace, &launch.folder, &self.lines, &mut build);
            }
        }
        // With no package that has tests, `go test` starts no program and passes.
        build.suite.has_report = !build.suite.tests.is_empty()
            || self.exit_code == Some(0) && !has_own_runner(&launch.words);
        Heard {
            suite: build.suite,
            launches: vec![launch],
        }
    }
}

fn has_own_runner(words: &[String]) -> bool {
    words.iter().any(|word| {
        word.trim_start_matches(['\'', '"', '-'])
            .starts_with("exec")
    })
}

#[derive(Default)]
pub(super) struct ProgramReader {
    header: Header,
    output: output::Output,
    tally: Tally,
    printed: String,
    exit_code: Option<i32>,
}

impl SessionReader for ProgramReader {
    fn line(&mut self, line: &str) {
        if self.header.takes(line) {
            return;
        }
        self.exit_code = exit_code_in(line);
        if self.exit_code.is_none() {
            self.output.line(line, &mut self.tally);
            self.printed.extend([line, "\n"]);
            let excess = self.printed.len().saturating_sub(2 * MAX_MESSAGE_BYTES);
            self.printed
                .drain(..self.printed.ceil_char_boundary(excess));
        }
    }

    fn tally(&self) -> Option<&Tally> {
        Some(&self.tally)
    }

    fn finish(
        mut self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        finished: &Finished,
    ) -> Heard {
        let Some(launch) = self.header.launch(Framework::GoTest, workspace) else {
            return Heard::nothing();
        };
        let name = Module::around(&command.host, &launch.folder)
            .map_or(launch.folder.clone(), |it| it.import_path(&launch.folder));
        let program = Program {
            name,
            folder: launch.folder,
            ..Program::default()
        };
        let limit = finished.limit.filter(|_| self.exit_code.is_none());
        let ending = Finished {
            exit_code: self.exit_code,
            limit,
            output: self.printed,
        };
        self.output.finish(&ending, &mut self.tally);
        let mut suite = Suite {
            output: ending.output.clone(),
            ..self.tally.into_suite(&ending, workspace.timeout())
        };
        name_results(&program, &mut suite, |results| {
            super::polish(&command.host, workspace, &program, results)
        });
        Heard {
            suite,
            launches: Vec::new(),
        }
    }
}
