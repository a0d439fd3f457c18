//! Runs a command of the user's own choosing, such as a coding agent: unconfined, but not for ever.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Limit, Reaper, Supervised, Supervision};
use crate::cancel::Cancel;
use crate::environment::Env;
use crate::error::{IoContext, Result};
use crate::text::clip;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;

pub(crate) struct Delegate<'a> {
    /// Run by `/bin/sh`.
    pub command: &'a str,
    /// The shell's `$1`, `$2` and so on.
    pub arguments: &'a [String],
    pub dir: &'a Path,
    pub env: &'a Env,
    pub input: &'a str,
    pub timeout: Duration,
    pub cancel: &'a Cancel,
}

impl Delegate<'_> {
    /// What it wrote to standard output, or how it failed, completing "the command ...".
    /// Whatever it leaves running is ended.
    pub fn run(&self) -> Result<Result<String, String>> {
        let outcome = self.supervise().when(|| "run the command")?;
        self.cancel.check()?;
        Ok(outcome)
    }

    fn supervise(&self) -> io::Result<Result<String, String>> {
        // Files in place of pipes, so that a command that reads nothing, or prints much, cannot block.
        let folder = tempfile::Builder::new().prefix("regreen-").tempdir()?;
        fs::write(folder.path().join("in"), self.input)?;
        let mut shell = super::command("/bin/sh", self.env);
        shell
            .args(["-c", r#"exec "$@" <"$0/in" >"$0/out""#])
            .arg(folder.path());
        shell
            .args(["/bin/sh", "-c", self.command, "sh"])
            .args(self.arguments)
            .current_dir(self.dir);
        let terms = Supervision {
            limits: vec![Limit::Time(self.timeout)],
            cores: None,
            interactive: false,
            confinement: None,
            cancel: self.cancel.clone(),
            reaper: Arc::new(Reaper::start(self.env, folder.path(), None)?),
        };
        let reaper = Arc::clone(&terms.reaper);
        let finished = Supervised::start(shell, terms)?.wait();
        let mut printed = Vec::new();
        if let Ok(out) = fs::File::open(folder.path().join("out")) {
            out.take(MAX_OUTPUT_BYTES).read_to_end(&mut printed)?;
        }
        drop(reaper);
        let printed = String::from_utf8_lossy(&printed).into_owned();
        Ok(match finished.exit_code {
            Some(0) => Ok(printed),
            Some(code) => {
                let said = [finished.output.trim(), printed.trim()]
                    .into_iter()
                    .find(|said| !said.is_empty());
                Err(format!(
                    "exited with {code}{}",
                    said.map(|said| format!(": {}", clip(said, 600)))
                        .unwrap_or_default()
                ))
            }
            None => Err(format!("did not finish in {}s", self.timeout.as_secs_f64())),
        })
    }
}
