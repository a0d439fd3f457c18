//! A small shell that waits for this process to die, however it dies, and then ends what it had started.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::environment::Env;

/// A mark is the reaper's own number followed by six digits.
const MARKS: u64 = 1_000_000;

pub(crate) struct Reaper {
    number: u64,
    issued: AtomicU64,
    /// The shell, and the process groups that it has been told of.
    watch: Mutex<(Child, Vec<u32>)>,
}

impl Reaper {
    /// After a kill it also removes `scratch` and the containers that carry `docker_label`.
    pub fn start(env: &Env, scratch: &Path, docker_label: Option<&str>) -> io::Result<Self> {
        let number = 100_000_000_000 + uuid::Uuid::new_v4().as_u64_pair().1 % 900_000_000_000;
        let mut env = env.clone();
        env.set(
            "PATH",
            format!("{}:/usr/bin:/bin", env.get("PATH").unwrap_or("/usr/bin")),
        );
        let shell = super::command("/bin/sh", &env)
            .args([
                "-c",
                include_str!("reaper.sh"),
                "reaper",
                &number.to_string(),
            ])
            .arg(scratch)
            .arg(docker_label.unwrap_or_default())
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self {
            number,
            issued: AtomicU64::new(0),
            watch: Mutex::new((shell, Vec::new())),
        })
    }

    /// A mark for a new [`ProcessTree`](super::tree::ProcessTree).
    pub(super) fn issue_mark(&self) -> u64 {
        self.number * MARKS + self.issued.fetch_add(1, Ordering::Relaxed) % MARKS
    }

    pub(super) fn update_groups(&self, change: impl FnOnce(&mut Vec<u32>)) {
        let (shell, groups) = &mut *self.watch.lock().expect("updating a list does not panic");
        change(groups);
        let line: Vec<String> = groups.iter().map(u32::to_string).collect();
        tell(shell, &line.join(" "));
    }
}

fn tell(shell: &mut Child, line: &str) {
    // A job can finish without its reaper: it clears up by itself unless it is killed.
    let _ = shell
        .stdin
        .as_mut()
        .map(|stdin| stdin.write_all(format!("{line}\n").as_bytes()));
}

impl Drop for Reaper {
    fn drop(&mut self) {
        if let Ok((shell, _)) = self.watch.get_mut() {
            tell(shell, "done");
            let _ = shell.wait();
        }
    }
}
