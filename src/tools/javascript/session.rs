//! Reads the lines of JSON that `regreen.cjs` writes as the tests run.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

use crate::git::path;
use crate::sandbox::{Finished, Workspace};
use crate::testing::listening::{Heard, Launch, SessionReader};
use crate::testing::tally::{MAX_MESSAGE_BYTES, Tally, load_error};
use crate::testing::{Outcome, StepCommand, TestResult, stack};
use crate::text::clip;
use crate::tools::Framework;

#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(super) enum Event {
    Launched {
        framework: Launched,
    },
    Start {
        id: String,
    },
    End {
        id: String,
        outcome: Outcome,
        message: String,
        #[serde(default)]
        details: String,
        seconds: f64,
        line: Option<usize>,
    },
    /// `id` is a file, or the manifest for a failure that belongs to none.
    Broken {
        id: String,
        message: String,
    },
    /// With no `id`, they were reached between tests.
    Probes {
        id: Option<String>,
        numbers: Vec<usize>,
    },
    Finished,
    /// Arm 0 is the original code. `limit` is in milliseconds.
    Trying {
        id: String,
        arm: usize,
        limit: f64,
    },
    Control {
        id: String,
        passed: bool,
        message: String,
    },
    /// `passed` is null if the test never reaches the arm.
    Tried {
        id: String,
        arm: usize,
        passed: Option<bool>,
        /// It failed, but only a run from files can tell whether the edit is to blame.
        #[serde(default)]
        doubtful: bool,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Launched {
    Jest,
    Vitest,
    Mocha,
    Node,
    Ava,
}

#[derive(Default)]
pub(super) struct Reader {
    tally: Tally,
    framework: Option<Framework>,
    probes: HashMap<Option<String>, Vec<usize>>,
}

impl SessionReader for Reader {
    fn line(&mut self, line: &str) {
        let Ok(event) = serde_json::from_str(line) else {
            return;
        };
        match event {
            Event::Launched { framework } => {
                self.framework = Some(match framework {
                    Launched::Jest => Framework::Jest,
                    Launched::Vitest => Framework::Vitest,
                    Launched::Mocha => Framework::Mocha,
                    Launched::Node => Framework::NodeTest,
                    Launched::Ava => Framework::Ava,
                });
            }
            Event::Start { id } => self.tally.start(&id),
            Event::End {
                id,
                outcome,
                message,
                details,
                seconds,
                line,
            } => {
                let seconds = seconds.clamp(0.0, 1e6);
                self.tally.correct(TestResult {
                    id,
                    outcome,
                    message,
                    details,
                    seconds,
                    line,
                    ..TestResult::default()
                });
            }
            Event::Broken { id, message } => self.tally.end(TestResult {
                message,
                ..load_error(&id, "")
            }),
            Event::Probes { id, numbers } => self.probes.entry(id).or_default().extend(numbers),
            Event::Finished => self.tally.ended = true,
            Event::Trying { .. } | Event::Control { .. } | Event::Tried { .. } => {}
        }
    }

    fn tally(&self) -> Option<&Tally> {
        Some(&self.tally)
    }

    fn finish(
        self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        finished: &Finished,
    ) -> Heard {
        let mut suite = self.tally.into_suite(finished, workspace.timeout());
        // Nothing was heard of a framework that only printed something, or that ended before it began.
        if suite.tests.is_empty() && !suite.complete {
            (suite.has_report, suite.complete) = (false, true);
        }
        // A process that a test took down also reports its whole file as broken.
        let taken_down: BTreeSet<String> = suite
            .tests
            .iter()
            .filter(|test| test.cut_short)
            .filter_map(file_of)
            .collect();
        suite
            .tests
            .retain(|test| !(test.is_load_error() && taken_down.contains(&test.id)));
        suite
            .tests
            .iter_mut()
            .for_each(|test| polish(command, workspace, test));
        suite.probes = self.probes;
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

fn polish(command: &StepCommand, workspace: &Workspace, test: &mut TestResult) {
    test.file = file_of(test).filter(|file| path::file_name(file) != "package.json");
    if test.outcome != Outcome::Failed {
        return;
    }
    stack::locate(
        test,
        stack::places(workspace, &[&command.step.folder], &test.message),
    );
    test.library = stack::innermost_library(workspace, &command.step.folder, &test.message);
    test.lacks = command.environment.missing_dependency(&test.message);
    let root = format!("{}/", workspace.root().display());
    let text = stack::without_colour(&test.message)
        .replace(&format!("file://{root}"), "")
        .replace(&root, "");
    let said = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("at "));
    test.message = clip(
        said.collect::<Vec<_>>()
            .join("\n")
            .trim_start()
            .trim_end_matches('\n'),
        MAX_MESSAGE_BYTES,
    )
    .into_owned();
}

fn file_of(test: &TestResult) -> Option<String> {
    path::normalize(test.id.split("::").next()?)
}
