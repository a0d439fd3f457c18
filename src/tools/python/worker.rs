//! The warm Python worker: one process that has collected the tests, and forks for each job.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{PythonRunner, driver, report};
use crate::error::Result;
use crate::testing::{Behaviour, Group, Request, Runner, Screening, Suite, Survivor, TestResult, Worker};
use crate::sandbox::{Server, Workspace};

/// A candidate can take the whole worker down, by memory for one. It gets this many new starts.
const RESTARTS: usize = 3;
const OBSERVING_TIME: Duration = Duration::from_secs(4);
/// Beyond the time that the worker was given, before it counts as stuck.
const GRACE: Duration = Duration::from_secs(30);

pub(super) struct ForkingWorker {
    // Before the workspace, so that it is dropped first.
    session: Option<Session>,
    workspace: Workspace,
    runner: PythonRunner,
    restarts_left: usize,
}

struct Session {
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
        let mut worker = Self { session: None, workspace, runner, restarts_left: RESTARTS };
        worker.launch()?;
        Ok(worker)
    }

    fn launch(&mut self) -> Result<()> {
        let request = Request { coverage: true, ..Request::default() };
        let orders = self.runner.orders(&self.workspace, &request, "/dev/null".as_ref(), true);
        let server = self.workspace.serve(&self.runner.invocation(&self.workspace, &orders)?)?;
        self.session =
            Some(Session { server, ready: false, sent_subjects: HashSet::new(), sent_plans: HashSet::new() });
        Ok(())
    }

    /// Ends the session if the tests cannot be loaded, or must not be forked.
    fn await_greeting(&mut self) -> Result<()> {
        if let Some(session) = self.session.as_mut().filter(|session| !session.ready) {
            let greeting = session.server.receive(self.runner.0.timeout)?;
            session.ready = greeting
                .is_some_and(|line| serde_json::from_str(&line).ok() == Some(json!({"can_fork": true})));
            self.session.take_if(|session| !session.ready);
        }
        Ok(())
    }

    /// `None` when there is no answer; the worker is then started again for the next question.
    fn ask<T: DeserializeOwned>(
        &mut self,
        time: Duration,
        order: impl FnOnce(&mut Session) -> Value,
    ) -> Result<Option<T>> {
        self.await_greeting()?;
        let Some(session) = &mut self.session else { return Ok(None) };
        let mut order = order(session);
        order["seconds"] = time.as_secs_f64().into();
        let sent = session.server.send(&order.to_string());
        let answer = session.server.receive(if sent.is_ok() { time + GRACE } else { Duration::ZERO })?;
        let answer = answer.and_then(|line| serde_json::from_str(&line).ok());
        if answer.is_none() {
            self.runner.0.events.emit("worker_lost", json!({ "log": session.server.log() }));
            self.session = None;
            if self.restarts_left > 0 {
                self.restarts_left -= 1;
                self.launch()?;
            }
        }
        Ok(answer)
    }
}

impl Session {
    /// Files and plans are sent once, and named after that.
    fn order(&mut self, action: &str, batch: &[Group]) -> Value {
        let tests = |tests: &[Arc<TestResult>]| -> Value {
            let seconds = |test: &TestResult| if test.cut_short { 0.0 } else { test.seconds };
            tests
                .iter()
                .map(|test| json!({"id": test.id, "seconds": seconds(test), "hangs": test.cut_short}))
                .collect()
        };
        let (mut subjects, mut plans, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for Group { subject, plan, splices } in batch {
            if self.sent_subjects.insert(subject.path.clone()) {
                subjects.push(json!([subject.path, subject.text.content]));
            }
            if self.sent_plans.insert(plan.id) {
                let (failing, passing) = (tests(&plan.failing), tests(&plan.passing));
                plans.push(
                    json!({"id": plan.id, "failing": failing, "probes": plan.probes, "passing": passing}),
                );
            }
            let splices: Value =
                splices.iter().map(|edit| json!([edit.range.start, edit.range.end, edit.text])).collect();
            groups.push(Value::from(vec![json!(subject.path), json!(plan.id), splices]));
        }
        Value::from_iter([
            ("do", action.into()),
            ("subjects", subjects.into()),
            ("plans", plans.into()),
            ("groups", Value::from(groups)),
        ])
    }
}

impl Worker for ForkingWorker {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        let report = driver::new_report(self.workspace.exchange());
        let mut orders = self.runner.orders(&self.workspace, request, &report, true);
        orders["do"] = "run".into();
        match self.ask::<Value>(self.runner.0.timeout, |_| orders)? {
            Some(_) => report::read(&report, Suite::default(), &self.runner.0),
            None => {
                // This run needs the workspace, and a worker that could not do it is not worth keeping.
                self.session = None;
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
        let Some(screened) = self.ask::<Screened>(time, |session| session.order("try_edits", batch))? else {
            let all = batch
                .iter()
                .enumerate()
                .flat_map(|(index, group)| (0..group.splices.len()).map(move |splice| (index, splice)));
            return Ok(Screening { declined: all.collect(), ..Screening::default() });
        };
        let named = |found: Vec<_>| {
            found.into_iter().map(|(group, splice, mends)| Survivor { group, splice, mends }).collect()
        };
        Ok(Screening {
            tried: screened.tried,
            survivors: named(screened.survivors),
            near_misses: named(screened.near_misses),
            declined: screened.declined,
        })
    }

    fn observe(&mut self, batch: &[Group]) -> Result<Option<Vec<Behaviour>>> {
        let observed: Option<Vec<Option<Behaviour>>> =
            self.ask(OBSERVING_TIME, |session| session.order("observe", batch))?;
        Ok(observed
            .filter(|all| !all.is_empty())
            .map(|all| all.into_iter().map(Option::unwrap_or_default).collect()))
    }
}
