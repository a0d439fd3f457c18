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
    /// Cursor alone sends this and the two below, and wants an answer in words of its own.
    conversation_id: Option<String>,
    workspace_roots: Vec<PathBuf>,
    status: Option<String>,
}

impl AgentEvent {
    /// The work can be judged without the event.
    fn read(invoked: &Invoked) -> Self {
        if std::io::stdin().is_terminal() {
            return Self::default();
        }
        let input = invoked.read("-".as_ref(), MAX_EVENT_BYTES);
        serde_json::from_slice(&input.unwrap_or_default()).unwrap_or_default()
    }

    fn is_from_cursor(&self) -> bool {
        self.conversation_id.is_some()
    }

    fn conversation(&self) -> &str {
        self.conversation_id.as_ref().unwrap_or(&self.session_id)
    }

    fn reply(&self, decision: StopDecision, invoked: &Invoked) -> Value {
        match (decision, self.is_from_cursor()) {
            (StopDecision::Allow, _) => json!({}),
            (StopDecision::Block(reason), true) => json!({ "followup_message": reason }),
            (StopDecision::Block(reason), false) => {
                json!({ "decision": "block", "reason": reason })
            }
            (StopDecision::AllowAndWarn(warning), false) => json!({ "systemMessage": warning }),
            // Its answer has no place for a message to the user, but it logs standard error.
            (StopDecision::AllowAndWarn(warning), true) => {
                invoked.say(&warning);
                json!({})
            }
        }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct HookReply(Value);

pub(super) fn run(command: Command, invoked: &Invoked) -> Exit {
    let event = AgentEvent::read(invoked);
    let is_start = matches!(command, Command::Start { .. });
    let act = || match command {
        Command::Start { base } => begin_turn(base, &event, invoked).map(|()| StopDecision::Allow),
        // The user has stopped the agent, and a follow-up would start it again.
        Command::Stop(_) if event.status.as_deref() == Some("aborted") => Ok(StopDecision::Allow),
        Command::Stop(args) => decide(*args, &event, invoked),
    };
    invoked.report(|| {
        let decision = catch_unwind(AssertUnwindSafe(act))
            .unwrap_or_else(|_| Err(Error::input("it crashed", "Please report this.")))
            .unwrap_or_else(|error| {
                StopDecision::AllowAndWarn(format!("regreen could not check this work: {error}"))
            });
        let mut reply = event.reply(decision, invoked);
        if is_start && event.is_from_cursor() {
            reply["continue"] = true.into();
        }
        Ok(HookReply(reply))
    });
    Exit::Good
}

/// The job for the folder that the agent's event names.
fn open(event: &AgentEvent, invoked: &Invoked, mut options: Options) -> Result<Job> {
    let folder = event.cwd.as_ref().or(event.workspace_roots.first());
    if let Some(dir) = folder.filter(|_| !invoked.has_dir()) {
        options.dir = dir.clone();
    }
    let mut job = Job::open(&options)?;
    // The agent may have ended its turn in any folder, and all of its work counts.
    if !invoked.has_dir() {
        job = job.for_whole_repository();
    }
    Ok(job)
}

fn begin_turn(base: Option<String>, event: &AgentEvent, invoked: &Invoked) -> Result<()> {
    let mut options = invoked.options();
    options.settings.base = base;
    let job = open(event, invoked, options)?;
    hook::start(&job, event.conversation())
}

fn decide(args: Args, event: &AgentEvent, invoked: &Invoked) -> Result<StopDecision> {
    let mut options = invoked.options();
    args.tests.apply(&mut options.settings);
    options.settings.base = args.base;
    let job = open(event, invoked, options)?;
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
    hook::stop(job, event.conversation(), tests_end).map_err(|error| match error.kind() {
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
