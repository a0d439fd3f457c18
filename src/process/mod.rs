//! The only module that starts processes.

mod delegate;
mod limits;
mod reaper;
mod restrict;
mod supervised;
mod table;
mod transcript;
mod tree;
mod watchdog;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

pub(crate) use delegate::Delegate;
pub(crate) use limits::Limit;
pub(crate) use reaper::Reaper;
pub(crate) use restrict::CAN_PIN;
pub(crate) use supervised::{Confinement, Finished, Supervised, Supervision};

use crate::environment::Env;

/// A command that sees exactly `env`, and nothing of this process's own environment.
pub(crate) fn command(program: impl AsRef<OsStr>, env: &Env) -> Command {
    #[expect(clippy::disallowed_methods, reason = "this is the one place")]
    let mut command = Command::new(program);
    command.env_clear().envs(env.iter());
    command
}

/// Runs a short, trusted program such as git to its end, with `input` on its standard input.
pub(crate) fn capture(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    if input.is_empty() {
        return command.stdin(Stdio::null()).output();
    }
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut stdin = child.stdin.take().expect("stdin is piped");
    std::thread::scope(|scope| {
        // A program that exits without reading says why in its own output.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })
}
