//! Records a process tree's output and holds it to its limits, until it ends or must be ended.

use std::io::{PipeReader, Read};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::limits::{Limit, Used};
use super::table;
use super::transcript::CapturedOutput;
use super::tree::ProcessTree;
use crate::cancel::Cancel;

/// The time between two looks at the process tree. Without `/proc` each look starts a process.
const TICK: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 40 } else { 200 });

pub(super) struct Watchdog {
    pub tree: ProcessTree,
    pub limits: Vec<Limit>,
    pub cancel: Cancel,
    /// `None` once every writer has closed it.
    pub output: Option<PipeReader>,
    pub transcript: Arc<Mutex<CapturedOutput>>,
    /// Readable once the leader has ended or its owner has lost interest.
    pub bell: UnixStream,
}

impl Watchdog {
    /// Returns, with the process tree dead, the limit that it hit.
    pub fn watch(mut self) -> Option<Limit> {
        let started = Instant::now();
        let (mut used, mut next_look) = (Used::default(), started + TICK);
        let limit = loop {
            let (rang, printed) = self.listen(next_look.saturating_duration_since(Instant::now()));
            if printed {
                self.record();
            }
            if rang || self.cancel.is_cancelled() {
                break None;
            }
            if Instant::now() >= next_look {
                self.measure(&mut used);
                next_look = Instant::now() + TICK;
            }
            used.output = self
                .transcript
                .lock()
                .expect("recording does not panic")
                .total();
            used.time = started.elapsed();
            if let Some(&limit) = self.limits.iter().find(|limit| limit.is_exceeded_by(&used)) {
                break Some(limit);
            }
        };
        self.tree.kill();
        // Only what is already in the pipe: a process that escaped could hold it open for ever.
        let killed = Instant::now();
        while self.listen(Duration::ZERO).1 && killed.elapsed() < Duration::from_secs(1) {
            self.record();
        }
        limit
    }

    /// Whether the bell rang, and whether there is output to read.
    fn listen(&self, wait: Duration) -> (bool, bool) {
        let mut sources = vec![PollFd::new(&self.bell, PollFlags::IN)];
        sources.extend(
            self.output
                .iter()
                .map(|output| PollFd::new(output, PollFlags::IN)),
        );
        // An interrupted call reports nothing as ready, and the caller comes back.
        let _ = poll(&mut sources, Timespec::try_from(wait).ok().as_ref());
        let ready = |index: usize| {
            sources
                .get(index)
                .is_some_and(|source| !source.revents().is_empty())
        };
        (ready(0), ready(1))
    }

    fn record(&mut self) {
        let mut buffer = [0; 1 << 16];
        let mut transcript = self.transcript.lock().expect("recording does not panic");
        match self.output.as_mut().map(|output| output.read(&mut buffer)) {
            Some(Ok(length @ 1..)) => transcript.push(&buffer[..length]),
            _ => self.output = None,
        }
    }

    fn measure(&mut self, used: &mut Used) {
        let living = self.tree.living();
        used.processes = living.len();
        used.memory = living.iter().map(|process| process.resident).sum();
        // Forks share most of their pages, so the quick sum can be many times too high.
        if self
            .limits
            .iter()
            .any(|limit| limit.is_memory() && limit.is_exceeded_by(used))
        {
            used.memory = living.iter().map(table::fair_share).sum();
        }
    }
}
