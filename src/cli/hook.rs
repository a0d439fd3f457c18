//! `regreen hook start` and `stop`. They always exit 0: to a coding agent, exit 2 means "keep working".

use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::flags::{Format, TestFlags};
use super::output::{Exit, Invoked, Report, to_json};
use crate::config::Options;
use crate::config::units::parse_duration;
use crate::error::{Error, ErrorKind, Result};
use crate::hook::{self, StopDecision};
use crate::job::Job;

const MAX_EVENT_BYTES: usize = 16 << 20;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Note where a turn starts, so that work which the agent commits on the main branch is judged too
    Start {
        /// As for `stop`
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Judge all work since the merge base, and keep the agent working while it is gamed or broken
    Stop(Box<Args>),
}

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where the work started [default: the main branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Let the agent go, with a warning, if judging takes longer
    #[arg(long, value_parser = parse_duration, value_name = "TIME", default_value = "4m")]
    deadline: Duration,
    #[command(flatten)]
    tests: TestFlags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AgentEvent {
    session_id: String,
    cwd: Option<PathBuf>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct HookReply(Value);

pub(super) fn run(command: Command, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let act = || match command {
            Command::Start { base } => begin_turn(base, invoked).map(|()| StopDecision::Allow),
            Command::Stop(args) => decide(*args, invoked),
        };
        let decision = catch_unwind(AssertUnwindSafe(act))
            .unwrap_or_else(|_| Err(Error::input("it crashed", "Please report this.")));
        Ok(HookReply(match decision {
            Ok(StopDecision::Allow) => json!({}),
            Ok(StopDecision::AllowAndWarn(warning)) => json!({ "systemMessage": warning }),
            Ok(StopDecision::Block(reason)) => json!({ "decision": "block", "reason": reason }),
            Err(error) => {
                json!({ "systemMessage": format!("regreen could not check this work: {error}") })
            }
        }))
    });
    Exit::Good
}

/// The job for the folder that the agent's event names, and the agent's conversation.
fn open(invoked: &Invoked, mut options: Options) -> Result<(Job, String)> {
    let input = if std::io::stdin().is_terminal() {
        Vec::new()
    } else {
        invoked.read("-".as_ref(), MAX_EVENT_BYTES)?
    };
    // The work can be judged without the event.
    let event: AgentEvent = serde_json::from_slice(&input).unwrap_or_default();
    if let Some(dir) = event.cwd.filter(|_| !invoked.has_dir()) {
        options.dir = dir;
    }
    let mut job = Job::open(&options)?;
    // The agent may have ended its turn in any folder, and all of its work counts.
    if !invoked.has_dir() {
        job = job.for_whole_repository();
    }
    Ok((job, event.session_id))
}

fn begin_turn(base: Option<String>, invoked: &Invoked) -> Result<()> {
    let mut options = invoked.options();
    options.settings.base = base;
    let (job, session) = open(invoked, options)?;
    hook::start(&job, &session)
}

fn decide(args: Args, invoked: &Invoked) -> Result<StopDecision> {
    let mut options = invoked.options();
    args.tests.apply(&mut options.settings);
    options.settings.base = args.base;
    let (job, session) = open(invoked, options)?;
    let cancel = job.cancel.clone();
    let (_judging, waiting) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if waiting.recv_timeout(args.deadline) == Err(RecvTimeoutError::Timeout) {
            cancel.cancel();
        }
    });
    let started = job.started;
    // What is left is for storing the results.
    let tests_end = started + args.deadline.mul_f64(0.9);
    hook::stop(job, &session, tests_end).map_err(|error| match error.kind() {
        ErrorKind::Interrupted => Error::input(
            format!("it was stopped after {} s", started.elapsed().as_secs()),
            "Narrow the suite with `select`, or raise the hook's --deadline.",
        ),
        _ => error,
    })
}

impl Report for HookReply {
    fn render(&self, _: Format) -> String {
        to_json(self)
    }
}
