//! How runs end, and that nothing outlives them.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use super::rig::{BackEnd, Rig, output, quoted, run, shell};
use crate::error::ErrorKind;
use crate::job::Job;
use crate::sandbox::{Invocation, Limit, Sandbox, Trust};

pub fn each_limit_stops_a_run_and_is_named(mut rig: Rig) {
    let settings = &mut rig.settings;
    (settings.memory, settings.pids, settings.max_output) =
        (Some(64 << 20), Some(20), Some(1 << 20));
    let mut workspace = rig.workspace();
    let hungry = |seconds| {
        shell(&format!(
            "python3 -c 'import time; x = b\"x\" * (100 << 20); time.sleep({seconds})'"
        ))
    };
    let moment = Duration::from_millis(1500);
    for (invocation, limit, name) in [
        (
            Invocation {
                timeout: Some(moment),
                ..shell("sleep 60")
            },
            Limit::Time(moment),
            "time limit of 1.5s",
        ),
        (hungry(60), Limit::Memory(64 << 20), "memory limit of 64MiB"),
        (
            shell(&("sleep 60 & ".repeat(40) + "wait")),
            Limit::Processes(20),
            "process limit of 20",
        ),
        (shell("yes"), Limit::Output(1 << 20), "output limit of 1MiB"),
    ] {
        let finished = workspace.run(&invocation).unwrap();
        assert_eq!(
            (finished.exit_code, finished.limit),
            (None, Some(limit)),
            "{}",
            finished.output
        );
        assert!(limit.to_string().contains(name) && finished.output.len() < 100_000);
    }
    assert_eq!(
        workspace
            .run(&Invocation {
                build: true,
                ..hungry(1)
            })
            .unwrap()
            .exit_code,
        Some(0)
    );
    let one_core = match rig.back_end {
        BackEnd::Docker => "cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us 2>&- | head -c 1",
        _ => "printf %s $(nproc)",
    };
    assert_eq!(output(&mut workspace, one_core), "1");
    assert_eq!(containers(&rig), "");
}

pub fn a_run_ends_with_its_command_and_leaves_no_daemon(rig: Rig) {
    let (mut workspace, nap) = (rig.workspace(), Nap::new());
    let finished = run(
        &mut workspace,
        &format!(
            "{}; sleep 0.2; echo out; echo err >&2; exit 3",
            nap.as_daemon()
        ),
    );
    assert_eq!((finished.exit_code, finished.limit), (Some(3), None));
    assert!(finished.output.contains("out\n") && finished.output.contains("err\n"));
    assert!(!nap.is_running());
    let missing = Invocation {
        argv: vec!["no-such-program".into()],
        ..Invocation::default()
    };
    assert_eq!(workspace.run(&missing).unwrap().exit_code, Some(127));
}

pub fn cancelling_interrupts_a_run(rig: Rig) {
    let (options, nap) = (rig.options(), Nap::new());
    let sandbox = Sandbox::choose(
        &Job::open(&options).unwrap().sandbox_setup(),
        Trust::Foreign,
    )
    .unwrap();
    let ended = thread::scope(|scope| {
        let running = scope.spawn(|| {
            sandbox
                .workspace()?
                .run(&shell(&format!("{}; sleep 90", nap.as_daemon())))
        });
        eventually("the run starts", || nap.is_running());
        options.cancel.cancel();
        running.join().unwrap()
    });
    assert_eq!(ended.unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(!nap.is_running());
    assert_eq!(containers(&rig), "");
}

/// Runs itself again as the job that is killed.
pub fn killing_the_job_leaves_no_process_container_or_folder(mut rig: Rig) {
    if let (Ok(script), Ok(cache)) = (env::var("VICTIM_SCRIPT"), env::var("VICTIM_CACHE")) {
        rig.env.insert("XDG_CACHE_HOME", cache);
        println!("\nbase {}", rig.base.display());
        panic!(
            "it should have been killed: {:?}",
            run(&mut rig.workspace(), &script)
        );
    }
    let nap = Nap::new();
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "--nocapture"])
        .arg(thread::current().name().unwrap())
        .env("VICTIM_SCRIPT", format!("{}; sleep 90", nap.as_daemon()))
        .env("VICTIM_CACHE", rig.base.join("home/.cache"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(victim.stdout.take().unwrap()).lines();
    let its_base = said
        .find_map(|line| line.unwrap().strip_prefix("base ").map(PathBuf::from))
        .unwrap();
    eventually("the run starts", || nap.is_running());
    let its_containers = format!(
        "docker ps -aq --filter label={}",
        crate::sandbox::docker::label(&rig.scratch()[0])
    );
    let has_containers =
        || rig.back_end == BackEnd::Docker && !rig.outside(&its_containers).is_empty();
    assert_eq!(has_containers(), rig.back_end == BackEnd::Docker);

    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("all is gone", || {
        !nap.is_running() && rig.scratch().is_empty() && !has_containers()
    });
    rig.outside(&format!("rm -rf {}", quoted(&its_base)));
}

fn containers(rig: &Rig) -> String {
    let list = |scratch: &Path| {
        format!(
            "docker ps -aq --filter label={}",
            crate::sandbox::docker::label(scratch)
        )
    };
    if rig.back_end == BackEnd::Docker {
        rig.outside(&list(&rig.scratch()[0]))
    } else {
        String::new()
    }
}

/// A `sleep` that can be told from all others by its argument.
struct Nap(String);

impl Nap {
    fn new() -> Self {
        Self(format!("90.{}", uuid::Uuid::new_v4().as_u64_pair().1))
    }

    /// With no parent, session or environment to be known by.
    fn as_daemon(&self) -> String {
        format!("(env -i setsid sleep {} &)", self.0)
    }

    fn is_running(&self) -> bool {
        let command_line =
            |entry: fs::DirEntry| fs::read(entry.path().join("cmdline")).unwrap_or_default();
        let mut all = fs::read_dir("/proc").unwrap().flatten().map(command_line);
        all.any(|line| line == format!("sleep\0{}\0", self.0).as_bytes())
    }
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let asked = Instant::now();
    while !holds() {
        assert!(
            asked.elapsed() < Duration::from_secs(60),
            "waited in vain until {what}"
        );
        thread::sleep(Duration::from_millis(50));
    }
}
