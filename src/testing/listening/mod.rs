//! Hears each test of a command that runs as it is written, however deep in wrappers its framework starts.
//!
//! Each [`Listener`] hooks into one toolchain, by a variable or by a shim on `PATH`. Whenever a framework
//! starts, its hook opens a *session*: a file that it writes results to as they come, so that a crash loses
//! nothing. It also takes the hooks out of the environment, so that what the tests start is not heard.

mod hooks;
mod orders;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub(crate) use self::hooks::{Hooks, SessionId, read_lines};
pub(crate) use self::orders::Orders;
use super::tally::Tally;
use super::whole_output::WholeOutput;
use super::{Request, StepCommand, Suite};
use crate::error::Result;
use crate::lang::Language;
use crate::report::StepKind;
use crate::sandbox::{Finished, Limit, Workspace};
use crate::tools::{LISTENERS, junit, tap};

const POLLING: Duration = Duration::from_millis(20);
const PROGRESS: Duration = Duration::from_millis(500);
const SUSPICIOUSLY_LONG: Duration = Duration::from_secs(30);
/// On top of the patience for a test, so that a hook that can end the test itself gets to do so.
const GRACE: Duration = Duration::from_secs(1);
/// How long starting up may take, while no whole run has shown what is usual.
pub(crate) const LOADING: Duration = Duration::from_secs(45);

pub(crate) struct Listener {
    /// The name of its folder of hooks.
    pub name: &'static str,
    /// It is installed in repositories that have such code.
    pub hears: fn(Language) -> bool,
    /// Each path in its folder, with its text.
    pub files: &'static [(&'static str, &'static str)],
    /// Shell text that sets its variables. `$REGREEN_HOOKS` is the folder of all hooks.
    pub activation: &'static str,
    /// Programs to stand in for on `PATH`, and the shell text that follows `shim.sh` in each stand-in.
    pub shims: (&'static [&'static str], &'static str),
    /// By the extension of a session's file.
    pub readers: &'static [(&'static str, fn() -> Box<dyn SessionReader>)],
}

pub(crate) trait SessionReader {
    fn line(&mut self, line: &str);

    /// The start of a line whose end has not been written yet.
    fn partial_line(&mut self, _text: &str) {}

    /// The tests that it is reading now.
    fn tally(&self) -> Option<&Tally>;

    /// `finished` is how the whole step ended.
    fn finish(
        self: Box<Self>,
        command: &StepCommand,
        workspace: &Workspace,
        finished: &Finished,
    ) -> Heard;
}

/// What one session, or all of a step's, reported.
pub(crate) struct Heard {
    pub suite: Suite,
    pub launches: Vec<Launch>,
}

impl Heard {
    pub fn nothing() -> Self {
        Self {
            suite: Suite::empty(),
            launches: Vec::new(),
        }
    }
}

/// A start of a framework.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Launch {
    pub framework: crate::tools::Framework,
    /// A repository path.
    pub folder: String,
    /// Its command as shell words, where its runner needs that to start it again.
    pub words: Vec<String>,
}

/// `output` gets what the step prints, if it may be a check.
pub(super) fn listen(
    command: &StepCommand,
    workspace: &mut Workspace,
    request: &Request,
    output: &mut WholeOutput,
) -> Result<Heard> {
    let hooks = Hooks::install(
        command,
        workspace,
        &Orders::new(command, workspace, request),
    )?;
    let line = command.line(workspace)?;
    let reports = command
        .step
        .report
        .as_deref()
        .map(|glob| junit::Reports::new(command, workspace, glob))
        .transpose()?;
    let line = reports
        .as_ref()
        .map_or_else(|| hooks.before(&line), |reports| reports.around(&line));
    let mut sessions = Sessions::new(command, hooks, request.patience, workspace.max_output());
    let mut printed_tap = tap::Stream::default();
    let finished = workspace.follow(&command.invocation(workspace, &line), |line| {
        if let Some(line) = line {
            printed_tap.line(line);
            if command.step.kind != StepKind::Tests {
                output.push(line);
            }
        }
        sessions.poll().or(request.limit_if_overdue())
    })?;
    if finished.limit.is_none() && request.is_whole() {
        command.note_run(sessions.started.elapsed());
    }
    let mut heard = sessions.finish(workspace, &finished);
    if let Some(reports) = reports {
        heard.suite = reports.read(command, workspace, &finished)?;
    } else if !heard.suite.has_report {
        heard.suite.absorb(
            Box::new(printed_tap)
                .finish(command, workspace, &finished)
                .suite,
        );
    }
    let complete =
        heard.suite.complete && heard.suite.unfinished.is_empty() && finished.limit.is_none();
    heard.suite = Suite {
        complete,
        exit_code: finished.exit_code,
        limit: finished.limit,
        output: finished.output,
        ..heard.suite
    };
    Ok(heard)
}

/// The sessions of one run, followed while it lasts.
struct Sessions<'a> {
    command: &'a StepCommand,
    hooks: Hooks,
    readers: BTreeMap<SessionId, Box<dyn SessionReader>>,
    patience: Option<Duration>,
    max_bytes: u64,
    started: Instant,
    last_poll: Instant,
    last_news: Instant,
    last_progress: Instant,
    warned_of: String,
}

impl<'a> Sessions<'a> {
    fn new(
        command: &'a StepCommand,
        hooks: Hooks,
        patience: Option<Duration>,
        max_bytes: u64,
    ) -> Self {
        let now = Instant::now();
        let (readers, warned_of) = Default::default();
        Self {
            command,
            hooks,
            readers,
            patience,
            max_bytes,
            started: now,
            last_poll: now,
            last_news: now,
            last_progress: now,
            warned_of,
        }
    }

    /// Returns the limit that the run has hit, if any.
    fn poll(&mut self) -> Option<Limit> {
        if self.last_poll.elapsed() < POLLING {
            return None;
        }
        self.last_poll = Instant::now();
        self.read_news();
        self.show_progress();
        // These hold what tests print, which the sandbox would have counted.
        if self
            .hooks
            .bytes_read(|extension| !["python", "javascript"].contains(&extension))
            > self.max_bytes
        {
            return Some(Limit::Output(self.max_bytes));
        }
        let patience = self.patience?;
        let (waited, allowed) = match self.running() {
            Some((_, waited)) => (waited.saturating_sub(GRACE), patience),
            None => (
                self.last_news.elapsed(),
                patience + self.command.longest_run().map_or(LOADING, |run| 3 * run),
            ),
        };
        (waited > allowed).then_some(Limit::Time(allowed))
    }

    fn read_news(&mut self) {
        let (readers, last_news) = (&mut self.readers, &mut self.last_news);
        self.hooks.read_news(|session, text, is_whole| {
            if !readers.contains_key(session) {
                let mut known = LISTENERS.iter().flat_map(|listener| listener.readers);
                let Some((_, new)) = known.find(|(extension, _)| *extension == session.extension)
                else {
                    return;
                };
                readers.insert(session.clone(), new());
            }
            let reader = readers.get_mut(session).expect("it was just added");
            if is_whole {
                reader.line(text)
            } else {
                reader.partial_line(text)
            }
            *last_news = Instant::now();
        });
    }

    /// The test that has been silent for longest.
    fn running(&self) -> Option<(&str, Duration)> {
        self.readers
            .values()
            .filter_map(|reader| reader.tally()?.running())
            .max_by_key(|(_, waited)| *waited)
    }

    fn show_progress(&mut self) {
        if self.last_progress.elapsed() < PROGRESS {
            return;
        }
        self.last_progress = Instant::now();
        let Some((test, waited)) = self
            .running()
            .map(|(test, waited)| (test.to_owned(), waited))
        else {
            return;
        };
        let events = &self.command.host.events;
        events.progress(test.clone());
        if waited > SUSPICIOUSLY_LONG && self.warned_of != test {
            let seconds = SUSPICIOUSLY_LONG.as_secs();
            events.warn(format!(
                "{test} has run for {seconds}s. If it hangs, a shorter --timeout ends the wait."
            ));
            self.warned_of = test;
        }
    }

    fn finish(mut self, workspace: &Workspace, finished: &Finished) -> Heard {
        self.read_news();
        let mut all = Heard::nothing();
        for reader in self.readers.into_values() {
            let Heard { suite, launches } = reader.finish(self.command, workspace, finished);
            all.suite.absorb(suite);
            all.launches.extend(launches);
        }
        all
    }
}
