//! Commands in a sandbox that are listened to, or spoken with, in lines.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::policy::SandboxPolicy;
use super::workspace::Leftovers;
use crate::cancel::Cancel;
use crate::error::{IoContext, Result};
use crate::process::{Finished, Limit, Supervised};

/// A longer line arrives in pieces, which bounds what a runaway server can make us hold.
const LONGEST_LINE: u64 = 64 << 20;

/// Killed when dropped, or when it exceeds its memory or processes.
pub(crate) struct Server {
    process: Supervised,
    lines: Receiver<String>,
    cancel: Cancel,
    _run: Leftovers,
}

impl Server {
    pub(super) fn new(
        mut process: Supervised,
        run: Leftovers,
        policy: &SandboxPolicy,
    ) -> Result<Self> {
        let lines = lines_of(&mut process)?;
        Ok(Self {
            process,
            lines,
            cancel: policy.cancel.clone(),
            _run: run,
        })
    }

    /// Sending to a dead server is no error: the next [`Self::receive`] tells of its death.
    pub fn send(&mut self, line: &str) -> Result<()> {
        let stdin = self
            .process
            .stdin
            .as_mut()
            .expect("a server's input is piped");
        let _ = stdin.write_all(format!("{line}\n").as_bytes());
        self.cancel.check()
    }

    /// The next line of standard output. `None` if the server died, or said nothing in time.
    pub fn receive(&mut self, wait: Duration) -> Result<Option<String>> {
        let asked = Instant::now();
        loop {
            let left = wait.saturating_sub(asked.elapsed());
            let received = self
                .lines
                .recv_timeout(left.min(Duration::from_millis(100)));
            self.cancel.check()?;
            if received != Err(RecvTimeoutError::Timeout) || left.is_zero() {
                return Ok(received.ok());
            }
        }
    }

    /// The head and tail of standard error.
    pub fn log(&self) -> String {
        self.process.output()
    }
}

/// Waits for the process, showing `watch` its standard output as it comes.
pub(super) fn follow(
    mut process: Supervised,
    watch: &mut impl FnMut(Option<&str>) -> Option<Limit>,
) -> Result<Finished> {
    process.stdin = None;
    let lines = lines_of(&mut process)?;
    loop {
        let line = match lines.recv_timeout(Duration::from_millis(25)) {
            Ok(line) => Some(line),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(process.wait()),
        };
        line.iter().for_each(|line| process.record(line));
        if let Some(limit) = watch(line.as_deref()) {
            return Ok(Finished {
                exit_code: None,
                limit: Some(limit),
                output: process.output(),
            });
        }
    }
}

fn lines_of(process: &mut Supervised) -> Result<Receiver<String>> {
    let mut stdout = BufReader::new(process.stdout.take().expect("its output is piped"));
    let (sender, lines) = mpsc::sync_channel(1024);
    let forward = move || {
        let mut line = Vec::new();
        while matches!(
            (&mut stdout)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line),
            Ok(1..)
        ) {
            let text = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line));
            if sender.send(text.into_owned()).is_err() {
                return;
            }
            line.clear();
        }
    };
    std::thread::Builder::new()
        .name("lines".into())
        .spawn(forward)
        .when(|| "start a thread")?;
    Ok(lines)
}
