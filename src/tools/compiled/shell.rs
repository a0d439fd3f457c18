//! A shell that stays in the sandbox and runs one test program after another, since starting a sandbox
//! costs far more than a short test does.

use std::time::{Duration, Instant};

use super::{CompiledRunner, Program};
use crate::error::Result;
use crate::sandbox::{Invocation, Server, Workspace};
use crate::testing::tally::Tally;

const DONE: &str = "regreen: the program ended";
const START_UP: Duration = Duration::from_secs(60);

pub(super) struct Shell<'a> {
    runner: &'a CompiledRunner,
    workspace: &'a mut Workspace,
    server: Option<Server>,
    /// How long the last program took, without the time to start the sandbox.
    pub last_took: Duration,
}

impl<'a> Shell<'a> {
    pub fn new(runner: &'a CompiledRunner, workspace: &'a mut Workspace) -> Self {
        Self {
            runner,
            workspace,
            server: None,
            last_took: Duration::ZERO,
        }
    }

    /// Runs `tests` with `variables` set, as `NAME=VALUE` words. After `limit` the results so far count.
    pub fn run(
        &mut self,
        program: &Program,
        tests: &[&str],
        variables: &str,
        limit: Duration,
    ) -> Result<Tally> {
        let mut server = self.server.take().map_or_else(|| self.start(program), Ok)?;
        let toolchain = &self.runner.toolchain;
        let line = program.line(variables, &toolchain.arguments(program, Some(tests)));
        let (mut tally, mut reader, started) =
            (Tally::default(), toolchain.reader(program), Instant::now());
        server.send(&format!("{line} </dev/null 2>&1; echo; echo '{DONE}'"))?;
        while let Some(line) = server.receive(limit.saturating_sub(started.elapsed()))? {
            if line == DONE {
                self.server = Some(server);
                break;
            } else if started.elapsed() > 2 * limit {
                break;
            }
            reader.line(&line, &mut tally);
        }
        self.last_took = started.elapsed();
        Ok(tally)
    }

    fn start(&mut self, program: &Program) -> Result<Server> {
        let mut server = self.workspace.serve(&Invocation {
            argv: vec!["/bin/sh".into()],
            ..program.setting.clone()
        })?;
        server.send("echo")?;
        server.receive(START_UP)?;
        Ok(server)
    }
}
