//! Reads the lines of JSON that `recorder.py` writes as the tests run.

use std::path::Path;

use serde::Deserialize;

use super::lacking::Lack;
use crate::error::{Error, ErrorKind};
use crate::sandbox::{Finished, Workspace};
use crate::testing::listening::{Heard, Launch, SessionReader, read_lines};
use crate::testing::tally::Tally;
use crate::testing::{
    Coverage, Dependency, Edge, Outcome, Place, ResultKind, StepCommand, Suite, TestResult, Trace,
    stack,
};
use crate::tools::Framework;

/// Each as its file, the line left and the line reached.
type Steps = Vec<(String, u32, u32)>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Record {
    Loaded {
        framework: Option<Loader>,
        ids: Vec<String>,
        steps: Steps,
    },
    /// Each with its file.
    Listed {
        tests: Vec<(String, Option<String>)>,
    },
    Dependencies {
        test: Option<String>,
        own: Vec<Dependency>,
        shared: Vec<Dependency>,
    },
    Started(Test),
    Result(Test),
    End {
        loaded_from_original: Option<String>,
        stale_copy: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Loader {
    Pytest,
    Unittest,
    Django,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    id: String,
    outcome: Outcome,
    file: Option<String>,
    line: Option<usize>,
    message: String,
    details: Vec<String>,
    frames: Vec<(String, usize)>,
    raised_in: String,
    seconds: f64,
    load_error: bool,
    listed: bool,
    cut_short: bool,
    lacks: Option<Lack>,
    steps: Option<Steps>,
}

#[derive(Default)]
pub(super) struct Reader {
    tally: Tally,
    has_begun: bool,
    framework: Option<Framework>,
    collected: Vec<String>,
    coverage: Coverage,
    trace: Trace,
    lacks: Vec<(String, Lack)>,
    /// Why the code that ran was not the code under test.
    wrong_code: Option<Error>,
}

impl Reader {
    fn steps(&mut self, steps: Steps) -> Vec<Edge> {
        steps
            .into_iter()
            .map(|(file, from, to)| Edge {
                file: self.coverage.file_index(&file),
                from,
                to,
            })
            .collect()
    }

    fn result(&mut self, test: Test) -> TestResult {
        if test.listed {
            return TestResult::listed(test.id, test.file);
        }
        if let Some(steps) = test.steps {
            let steps = self.steps(steps);
            self.coverage.tests.insert(test.id.clone(), steps);
        }
        self.lacks
            .extend(test.lacks.map(|lack| (test.id.clone(), lack)));
        TestResult {
            kind: if test.load_error {
                ResultKind::LoadError
            } else {
                ResultKind::Test
            },
            id: test.id,
            outcome: test.outcome,
            file: test.file,
            line: test.line,
            message: test.message,
            details: test.details.join("\n"),
            frames: test
                .frames
                .into_iter()
                .map(|(file, line)| Place { file, line })
                .collect(),
            library: stack::library_of(&test.raised_in),
            seconds: test.seconds.clamp(0.0, 1e6),
            cut_short: test.cut_short,
            ..TestResult::default()
        }
    }
}

impl SessionReader for Reader {
    fn line(&mut self, line: &str) {
        let Ok(record) = serde_json::from_str(line) else {
            return;
        };
        self.has_begun = true;
        match record {
            Record::Loaded {
                framework,
                ids,
                steps,
            } => {
                self.framework = framework.map(|loader| match loader {
                    Loader::Pytest => Framework::Pytest,
                    Loader::Unittest => Framework::Unittest,
                    Loader::Django => Framework::Django,
                });
                (self.collected, self.coverage.loading) = (ids, self.steps(steps));
            }
            Record::Listed { tests } => {
                for (id, file) in tests {
                    self.tally.end(TestResult::listed(id, file));
                }
            }
            Record::Dependencies { test, own, shared } => {
                self.trace.add_shared(shared);
                if let Some(test) = test {
                    self.trace.add_test(test, own);
                }
            }
            Record::Started(test) => {
                let test = self.result(test);
                self.tally.start_known(test);
            }
            Record::Result(test) => {
                let test = self.result(test);
                self.tally.end(test);
            }
            Record::End {
                loaded_from_original,
                stale_copy,
            } => {
                self.tally.ended = true;
                self.wrong_code = (loaded_from_original.as_deref().map(not_the_copy))
                    .or(stale_copy.as_deref().map(not_editable));
            }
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
        if !self.has_begun {
            return Heard::nothing();
        }
        for (id, lack) in &self.lacks {
            if let Some((test, python)) = self
                .tally
                .get_mut(id)
                .zip(command.environment.interpreter())
            {
                test.lacks = lack.explain(&command.host, python);
            }
        }
        let mut suite = self.tally.into_suite(finished, workspace.timeout());
        let reported = suite.by_id();
        self.collected
            .retain(|id| !reported.contains_key(id.as_str()));
        suite.unfinished = self.collected;
        suite.environment_fault = self.wrong_code;
        suite.complete &= suite.environment_fault.is_none();
        let has_coverage = !self.coverage.files.is_empty() || !self.coverage.tests.is_empty();
        suite.coverage = has_coverage.then_some(self.coverage);
        suite.trace = self.trace;
        let launch = |framework| Launch {
            framework,
            folder: command.step.folder.clone(),
            words: Vec::new(),
        };
        Heard {
            suite,
            launches: self.framework.map(launch).into_iter().collect(),
        }
    }
}

/// The session that a warm worker has written to `file`, which is then removed.
pub(super) fn read_file(file: &Path, command: &StepCommand, workspace: &Workspace) -> Suite {
    let mut reader = Box::<Reader>::default();
    read_lines(file).for_each(|line| reader.line(&line));
    let _ = std::fs::remove_file(file);
    let mut suite = reader
        .finish(
            command,
            workspace,
            &Finished {
                exit_code: None,
                limit: None,
                output: String::new(),
            },
        )
        .suite;
    suite.complete &= suite.has_report && suite.unfinished.is_empty();
    suite
}

fn not_editable(file: &str) -> Error {
    Error::new(
        ErrorKind::Environment,
        format!(
            "the tests ran an installed copy of the project, in which {file} is not as it is here"
        ),
        "Install the project as editable, with `pip install -e .`.",
    )
}

fn not_the_copy(file: &str) -> Error {
    Error::new(
        ErrorKind::Sandbox,
        format!("the tests imported {file} from your own tree instead of the sandbox's copy"),
        "Install bubblewrap, which shows the copy at the same path, or stop the tests from naming that path.",
    )
}
