//! An untrusted process under a watchdog. When it ends or is dropped, so does all that it started.

use std::io::{self, PipeReader, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::restrict::{Cores, restrict};
use super::transcript::CapturedOutput;
use super::tree::ProcessTree;
use super::watchdog::Watchdog;
use super::{Limit, Reaper};
use crate::cancel::Cancel;

/// Runs on the thread that is about to start the process, and on no other.
pub(crate) type Confinement = Box<dyn FnOnce() -> io::Result<()> + Send>;

pub(crate) struct Supervision {
    pub limits: Vec<Limit>,
    /// How many cores it may use; all of them if `None`.
    pub cores: Option<usize>,
    /// Keeps standard input and output as pipes for the caller, so that only standard error is recorded.
    pub interactive: bool,
    pub confinement: Option<Confinement>,
    pub cancel: Cancel,
    pub reaper: Arc<Reaper>,
}

#[derive(Debug, Clone)]
pub(crate) struct Finished {
    /// 128 plus the number of a fatal signal, as a shell gives it. `None` when a limit stopped the run.
    pub exit_code: Option<i32>,
    pub limit: Option<Limit>,
    /// The head and tail of standard output and error together.
    pub output: String,
}

pub(crate) struct Supervised {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    transcript: Arc<Mutex<CapturedOutput>>,
    /// A byte written here ends the watch.
    alarm: UnixStream,
    watch: Option<JoinHandle<(Option<i32>, Option<Limit>)>>,
}

impl Supervised {
    pub fn start(mut command: Command, terms: Supervision) -> io::Result<Self> {
        let output = connect(&mut command, terms.interactive)?;
        let (mark, cores) = (
            terms.reaper.issue_mark(),
            terms.cores.map(Cores::lease).unwrap_or_default(),
        );
        restrict(&mut command, mark, &cores);
        let (alarm, bell) = UnixStream::pair()?;
        let mut child = spawn_from_own_thread(command, terms.confinement, alarm.try_clone()?)?;
        let (stdin, stdout, leader) = (child.stdin.take(), child.stdout.take(), child.id());
        terms.reaper.update_groups(|groups| groups.push(leader));
        let transcript = Arc::<Mutex<CapturedOutput>>::default();
        let watchdog = Watchdog {
            tree: ProcessTree::new(leader, mark),
            limits: terms.limits,
            cancel: terms.cancel,
            output: Some(output),
            transcript: Arc::clone(&transcript),
            bell,
        };
        let watch = thread::Builder::new()
            .name("watchdog".into())
            .spawn(move || {
                let limit = watchdog.watch();
                terms
                    .reaper
                    .update_groups(|groups| groups.retain(|&group| group != leader));
                drop(cores);
                let status = child.wait().ok().filter(|_| limit.is_none());
                (
                    status.and_then(|status| {
                        status.code().or(status.signal().map(|signal| 128 + signal))
                    }),
                    limit,
                )
            })?;
        Ok(Self {
            stdin,
            stdout,
            transcript,
            alarm,
            watch: Some(watch),
        })
    }

    pub fn wait(mut self) -> Finished {
        let watch = self.watch.take().expect("only `wait` and `drop` take it");
        let (exit_code, limit) = watch.join().expect("the watchdog does not panic");
        Finished {
            exit_code,
            limit,
            output: self.output(),
        }
    }

    /// Adds a line that the caller read from standard output to the record, and to the output limit's count.
    pub fn record(&self, line: &str) {
        let mut transcript = self.transcript.lock().expect("recording does not panic");
        transcript.push(line.as_bytes());
        transcript.push(b"\n");
    }

    /// What has been recorded so far.
    pub fn output(&self) -> String {
        self.transcript
            .lock()
            .expect("recording does not panic")
            .text()
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        if let Some(watch) = self.watch.take() {
            let _ = self.alarm.write_all(b"!");
            let _ = watch.join();
        }
    }
}

fn connect(command: &mut Command, interactive: bool) -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    if interactive {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
    } else {
        command.stdin(Stdio::null()).stdout(writer.try_clone()?);
    }
    command.stderr(writer);
    Ok(reader)
}

/// Linux sends a child its parent's death signal when the *thread* that started it ends. This thread
/// lasts as long as the child, and then sounds `alarm`. It leaves the child unreaped, so that the id
/// cannot pass to a stranger before the process tree is killed.
fn spawn_from_own_thread(
    mut command: Command,
    confinement: Option<Confinement>,
    mut alarm: UnixStream,
) -> io::Result<Child> {
    let (sender, spawned) = mpsc::channel();
    thread::Builder::new()
        .name("parent".into())
        .spawn(move || {
            let child = confinement
                .map_or(Ok(()), |confine| confine())
                .and_then(|()| command.spawn());
            drop(command);
            let id = child.as_ref().ok().map(Pid::from_child);
            if let (Ok(()), Some(id)) = (sender.send(child), id) {
                let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
                let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(id), ended));
                let _ = alarm.write_all(b"!");
            }
        })?;
    spawned.recv().map_err(io::Error::other)?
}
