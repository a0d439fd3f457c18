//! The warm Python worker: one process that has collected the tests, and forks for each job.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{PythonRunner, session};
use crate::error::Result;
use crate::sandbox::{Invocation, Server, Workspace};
use crate::testing::listening::{Hooks, Orders};
use crate::testing::shell::through_shell;
use crate::testing::{
    Behaviour, Group, Request, Runner, Screening, Suite, Survivor, TestResult, Worker,
};

/// A candidate can take the whole worker down, by memory for one. It gets this many new starts.
const RESTARTS: usize = 3;
const OBSERVING_TIME: Duration = Duration::from_secs(4);
/// Beyond the time that the worker was given, before it counts as stuck.
const GRACE: Duration = Duration::from_secs(30);

pub(super) struct ForkingWorker {
    // Before the workspace, so that it is dropped first.
    connection: Option<Connection>,
    workspace: Workspace,
    runner: PythonRunner,
    restarts_left: usize,
}

struct Connection {
    server: Server,
    ready: bool,
    sent_subjects: HashSet<String>,
    sent_plans: HashSet<usize>,
}

#[derive(Deserialize)]
struct Screened {
    tried: usize,
    survivors: Vec<(usize, usize, Vec<usize>)>,
    near_misses: Vec<(usize, usize, Vec<usize>)>,
    declined: Vec<(usize, usize)>,
}

impl ForkingWorker {
    pub fn start(runner: PythonRunner, workspace: Workspace) -> Result<Self> {
        let mut worker = Self {
            connection: None,
            workspace,
            runner,
            restarts_left: RESTARTS,
        };
        worker.launch()?;
        Ok(worker)
    }

    fn launch(&mut self) -> Result<()> {
        let request = Request {
            coverage: true,
            ..Request::default()
        };
        let (command, workspace) = (&self.runner.command, &mut self.workspace);
        if command.prepare(workspace)?.is_some() {
            return Ok(());
        }
        let mut orders = Orders::new(command, workspace, &request);
        orders.serve = true;
        let line = Hooks::install(command, workspace, &orders)?.before(&command.line(workspace)?);
        // The tests must neither read the orders nor write into the answers.
        let line = format!(
            "exec 8<&0 9>&1 </dev/null >&2\n{}",
            command.script(workspace, &line)
        );
        let server = workspace.serve(&Invocation {
            argv: through_shell(&line),
            dir: command.step.folder.clone(),
            ..command.setting()
        })?;
        self.connection = Some(Connection {
            server,
            ready: false,
            sent_subjects: HashSet::new(),
            sent_plans: HashSet::new(),
        });
        Ok(())
    }

    /// Ends the connection if the tests cannot be loaded, or must not be forked.
    fn await_greeting(&mut self) -> Result<()> {
        if let Some(connection) = self
            .connection
            .as_mut()
            .filter(|connection| !connection.ready)
        {
            let greeting = connection.server.receive(self.workspace.timeout())?;
            connection.ready = greeting.is_some_and(|line| {
                serde_json::from_str(&line).ok() == Some(json!({"can_fork": true}))
            });
            self.connection.take_if(|connection| !connection.ready);
        }
        Ok(())
    }

    /// `None` when there is no answer; the worker is then started again for the next question.
    fn ask<T: DeserializeOwned>(
        &mut self,
        time: Duration,
        order: impl FnOnce(&mut Connection) -> Value,
    ) -> Result<Option<T>> {
        self.await_greeting()?;
        let Some(connection) = &mut self.connection else {
            return Ok(None);
        };
        let mut order = order(connection);
        order["seconds"] = time.as_secs_f64().into();
        let sent = connection.server.send(&order.to_string());
        let answer = connection.server.receive(if sent.is_ok() {
            time + GRACE
        } else {
            Duration::ZERO
        })?;
        let answer = answer.and_then(|line| serde_json::from_str(&line).ok());
        if answer.is_none() {
            self.runner
                .command
                .host
                .events
                .emit("worker_lost", json!({ "log": connection.server.log() }));
            self.connection = None;
            if self.restarts_left > 0 {
                self.restarts_left -= 1;
                self.launch()?;
            }
        }
        Ok(answer)
    }
}

impl Connection {
    /// Files and plans are sent once, and named after that.
    fn order(&mut self, action: &str, batch: &[Group]) -> Value {
        let tests = |tests: &[Arc<TestResult>]| -> Value {
            let seconds = |test: &TestResult| if test.cut_short { 0.0 } else { test.seconds };
            tests
                .iter()
                .map(|test| json!({"id": test.id, "seconds": seconds(test), "hangs": test.cut_short}))
                .collect()
        };
        let (mut subjects, mut deciding_sets, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for Group {
            subject,
            deciding,
            splices,
        } in batch
        {
            if self.sent_subjects.insert(subject.path.clone()) {
                subjects.push(json!([subject.path, subject.text.content]));
            }
            if self.sent_plans.insert(deciding.id) {
                let (failing, passing) = (tests(&deciding.failing), tests(&deciding.passing));
                deciding_sets.push(
                    json!({"id": deciding.id, "failing": failing, "probes": deciding.first_tried, "passing": passing}),
                );
            }
            let splices: Value = splices
                .iter()
                .map(|edit| json!([edit.range.start, edit.range.end, edit.text]))
                .collect();
            groups.push(Value::from(vec![
                json!(subject.path),
                json!(deciding.id),
                splices,
            ]));
        }
        Value::from_iter([
            ("do", action.into()),
            ("subjects", subjects.into()),
            ("plans", deciding_sets.into()),
            ("groups", Value::from(groups)),
        ])
    }
}

impl Worker for ForkingWorker {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        let report = self
            .workspace
            .exchange()
            .join(uuid::Uuid::new_v4().to_string());
        let mut orders = json!(Orders::new(&self.runner.command, &self.workspace, request));
        (orders["do"], orders["session"]) = ("run".into(), report.to_string_lossy().into());
        match self.ask::<Value>(self.workspace.timeout(), |_| orders)? {
            Some(_) => Ok(session::read_file(
                &report,
                &self.runner.command,
                &self.workspace,
            )),
            None => {
                // This run needs the workspace, and a worker that could not do it is not worth keeping.
                self.connection = None;
                self.runner.run(&mut self.workspace, request)
            }
        }
    }

    fn batch_size(&self) -> usize {
        400
    }

    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening> {
        self.await_greeting()?;
        let time = deadline.saturating_duration_since(Instant::now());
        let Some(screened) =
            self.ask::<Screened>(time, |connection| connection.order("try_edits", batch))?
        else {
            let all = batch.iter().enumerate().flat_map(|(index, group)| {
                (0..group.splices.len()).map(move |splice| (index, splice))
            });
            return Ok(Screening {
                declined: all.collect(),
                ..Screening::default()
            });
        };
        let named = |found: Vec<_>| {
            found
                .into_iter()
                .map(|(group, splice, mends)| Survivor {
                    group,
                    splice,
                    mends,
                })
                .collect()
        };
        Ok(Screening {
            tried: screened.tried,
            survivors: named(screened.survivors),
            near_misses: named(screened.near_misses),
            declined: screened.declined,
            unconfirmed: Vec::new(),
        })
    }

    fn observe(&mut self, batch: &[Group]) -> Result<Option<Vec<Behaviour>>> {
        let observed: Option<Vec<Option<Behaviour>>> = self.ask(OBSERVING_TIME, |connection| {
            connection.order("observe", batch)
        })?;
        Ok(observed
            .filter(|all| !all.is_empty())
            .map(|all| all.into_iter().map(Option::unwrap_or_default).collect()))
    }
}
