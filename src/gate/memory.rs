//! What the gate remembers of a task, and what it recalls for the next.

use std::path::Path;
use std::time::Duration;

use super::run::Run;
use crate::cancel::Cancel;
use crate::environment::Env;
use crate::error::Result;
use crate::events::Events;
use crate::git::ChangeSet;
use crate::process::Delegate;
use crate::report::{GateReport, Memory};
use crate::store::Store;
use crate::text::clip;

const KIND: &str = "decision";
const TAGS: [&str; 3] = ["code-review", "spec-compliance", "quality-gate"];
const MAX_RECALLED: usize = 5;
const COMMAND_TIME: Duration = Duration::from_secs(60);

/// A verdict stands even if it cannot be stored, so trouble here is a warning.
#[derive(Clone, Copy)]
pub(super) struct GateMemory<'a> {
    pub state_dir: &'a Path,
    pub events: &'a Events,
}

impl GateMemory<'_> {
    pub fn record(&self, run: &Run, report: &GateReport) {
        let files: Vec<&str> = run.last_seen.keys().map(String::as_str).take(40).collect();
        let mut detail = format!(
            "Spec: {}\nFiles: {}",
            clip(&run.task.task_spec.replace('\n', " "), 300),
            files.join(", ")
        );
        let found: Vec<&str> = report
            .history
            .iter()
            .flat_map(|review| &review.open_points)
            .map(String::as_str)
            .collect();
        if !found.is_empty() {
            detail += &format!("\nFound: {}", clip(&found.join("; "), 700));
        }
        let entry = Memory {
            detail,
            ..Memory::new(KIND, &content(report), &TAGS)
        };
        if let Err(error) = Store::open(self.state_dir).and_then(|store| store.remember(&[entry])) {
            self.events
                .warn(format!("the result was not remembered: {error}"));
        }
    }

    /// Gives the entry to the user's `memory_command`, which runs in `dir`.
    pub fn forward(
        &self,
        report: &GateReport,
        command: &str,
        dir: &Path,
        env: &Env,
        cancel: &Cancel,
    ) {
        let content = content(report);
        let arguments = ["store", "--content", &content, "--type", KIND, "--tags"]
            .into_iter()
            .chain(TAGS);
        let delegate = Delegate {
            command: &format!("{} \"$@\"", command.trim_end()),
            arguments: &arguments.map(String::from).collect::<Vec<_>>(),
            dir,
            env,
            input: "",
            timeout: COMMAND_TIME,
            cancel,
        };
        if let Err(how) = delegate
            .run()
            .unwrap_or_else(|error| Err(error.cause().into()))
        {
            self.events.warn(format!("the `memory_command` {how}"));
        }
    }

    /// Decisions that name this task or its files, or else share rare words with its spec.
    pub fn recall(&self, run: &Run, change: &ChangeSet) -> Vec<String> {
        let search = || -> Result<Vec<Memory>> {
            let Some(store) = Store::open_existing(self.state_dir)? else {
                return Ok(Vec::new());
            };
            let task = format!("task {} reviewed", run.task_id());
            let paths = change.files.iter().map(|file| file.path.as_str()).take(50);
            let words = run
                .task
                .task_spec
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| word.len() > 5);
            let mut found = store.related_memories(paths.chain([task.as_str()]))?;
            let more = store.related_memories(words.take(60))?;
            let more: Vec<_> = more
                .into_iter()
                .filter(|entry| !found.contains(entry))
                .take(MAX_RECALLED)
                .collect();
            found.extend(more);
            Ok(found)
        };
        let found = search().inspect_err(|error| {
            self.events
                .warn(format!("past decisions were not read: {error}"))
        });
        let decisions = found
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| entry.kind == KIND)
            .take(MAX_RECALLED);
        decisions
            .map(|entry| {
                clip(
                    format!("{} {}\n{}", entry.time, entry.content, entry.detail).trim(),
                    1200,
                )
                .into_owned()
            })
            .collect()
    }
}

fn content(report: &GateReport) -> String {
    format!(
        "{}: task {} reviewed. Result: {}",
        report.team, report.task_id, report.overall_status
    )
}
