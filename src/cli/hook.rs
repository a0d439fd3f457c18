//! `regreen hook stop`. It always exits 0: to a coding agent, exit 2 means "keep working".

use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::flags::{Format, TestFlags};
use super::output::{Exit, Invoked, Report, to_json};
use crate::config::units::parse_duration;
use crate::error::{Error, ErrorKind, Result};
use crate::hook::{self, StopDecision};
use crate::job::Job;

const MAX_EVENT_BYTES: usize = 16 << 20;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Judge all work since the merge base, and keep the agent working while it is gamed or broken
    Stop(Args),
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
struct StopEvent {
    session_id: String,
    cwd: Option<PathBuf>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct HookReply(Value);

pub(super) fn run(Command::Stop(args): Command, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let decision = catch_unwind(AssertUnwindSafe(|| decide(args, invoked)))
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

fn decide(args: Args, invoked: &Invoked) -> Result<StopDecision> {
    let input = if std::io::stdin().is_terminal() {
        Vec::new()
    } else {
        invoked.read("-".as_ref(), MAX_EVENT_BYTES)?
    };
    // The work can be judged without the event.
    let event: StopEvent = serde_json::from_slice(&input).unwrap_or_default();
    let mut options = invoked.options();
    if let Some(dir) = event.cwd.filter(|_| !invoked.has_dir()) {
        options.dir = dir;
    }
    args.tests.apply(&mut options.settings);
    options.settings.base = args.base;
    let mut job = Job::open(&options)?;
    // The agent may have ended its turn in any folder, and all of its work counts.
    if !invoked.has_dir() {
        job = job.for_whole_repository();
    }
    let (_judging, waiting) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if waiting.recv_timeout(args.deadline) == Err(RecvTimeoutError::Timeout) {
            options.cancel.cancel();
        }
    });
    let started = job.started;
    hook::stop(job, &event.session_id).map_err(|error| match error.kind() {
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
