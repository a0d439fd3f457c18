//! What a child does to itself between `fork` and `exec`: its session, its mark and its cores.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Mutex;

use rustix::process::{Resource, Rlimit, setrlimit, setsid};

/// Whether this system can hold a process to some of its cores.
pub(crate) const CAN_PIN: bool = cfg!(target_os = "linux");

/// One entry for each lease of a core.
static LEASED: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// The cores that one run is held to. Runs at the same time get different ones while there are enough.
#[derive(Default)]
pub(super) struct Cores(Vec<usize>);

impl Cores {
    pub fn lease(count: usize) -> Self {
        let mut cores = usable_cores();
        let mut leased = LEASED.lock().expect("leasing does not panic");
        // Begin where the scheduler put this thread, so that separate jobs do not all pick the first core.
        let here = cores
            .iter()
            .position(|&core| core == current_core())
            .unwrap_or(0);
        cores.rotate_left(here);
        cores.sort_by_key(|core| leased.iter().filter(|other| *other == core).count());
        cores.truncate(count);
        leased.extend(&cores);
        Self(cores)
    }
}

impl Drop for Cores {
    fn drop(&mut self) {
        let mut leased = LEASED.lock().expect("leasing does not panic");
        for core in &self.0 {
            if let Some(index) = leased.iter().position(|other| other == core) {
                leased.swap_remove(index);
            }
        }
    }
}

pub(super) fn restrict(command: &mut Command, mark: u64, cores: &Cores) {
    let cores = cores.0.clone();
    let in_child = move || {
        setsid()?;
        setrlimit(Resource::Core, exactly(0))?;
        restrict_further(mark, &cores)
    };
    // SAFETY: the closure makes system calls and nothing else: it neither allocates nor locks.
    unsafe { command.pre_exec(in_child) };
}

fn exactly(value: u64) -> Rlimit {
    Rlimit {
        current: Some(value),
        maximum: Some(value),
    }
}

#[cfg(target_os = "linux")]
use linux::{current_core, restrict_further, usable_cores};

#[cfg(target_os = "linux")]
mod linux {
    use rustix::process::{Resource, Signal, set_parent_process_death_signal, setrlimit};
    pub use rustix::thread::sched_getcpu as current_core;
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    pub fn usable_cores() -> Vec<usize> {
        let usable = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU)
            .filter(|&core| usable.is_set(core))
            .collect()
    }

    pub fn restrict_further(mark: u64, cores: &[usize]) -> std::io::Result<()> {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // Refused under a lower hard limit. The process tree is then known by ancestry and group alone.
        let _ = setrlimit(Resource::Locks, super::exactly(mark));
        if !cores.is_empty() {
            let mut set = CpuSet::new();
            cores.iter().for_each(|&core| set.set(core));
            sched_setaffinity(None, &set)?;
        }
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
use portable::{current_core, restrict_further, usable_cores};

#[cfg(not(target_os = "linux"))]
mod portable {
    pub fn current_core() -> usize {
        0
    }

    pub fn usable_cores() -> Vec<usize> {
        Vec::new()
    }

    pub fn restrict_further(_mark: u64, _cores: &[usize]) -> std::io::Result<()> {
        Ok(())
    }
}
