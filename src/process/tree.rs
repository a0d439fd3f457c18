//! A process and all that descend from it: counted, measured and killed together.
//!
//! A daemon leaves its parent, its session and perhaps its environment behind. On Linux it still
//! inherits its resource limits, so each tree gets a number of its own, its mark, as the limit on
//! file locks, which the kernel does not use. Elsewhere a tree is known by ancestry and process group.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::table::{self, Process};

pub(super) struct ProcessTree {
    leader: i32,
    mark: u64,
    members: HashSet<i32>,
    /// Remembered so that each look reads only the processes that are new.
    unrelated: HashSet<i32>,
}

impl ProcessTree {
    /// `leader` leads a process group of its own, and stays unreaped while this value is used.
    pub fn new(leader: u32, mark: u64) -> Self {
        let leader = leader as i32;
        Self {
            leader,
            mark,
            members: HashSet::from([leader]),
            unrelated: HashSet::new(),
        }
    }

    /// The members that still run.
    pub fn living(&mut self) -> Vec<Process> {
        let mut unsorted = table::processes(&mut self.unrelated);
        let mut tree = Vec::new();
        loop {
            let (found, rest): (Vec<_>, Vec<_>) =
                unsorted.into_iter().partition(|one| self.includes(one));
            unsorted = rest;
            if found.is_empty() {
                break;
            }
            self.members.extend(found.iter().map(|process| process.id));
            tree.extend(found);
        }
        self.unrelated
            .extend(unsorted.iter().map(|process| process.id));
        self.members = tree.iter().map(|process| process.id).collect();
        tree.retain(|process| !process.ended);
        tree
    }

    fn includes(&self, process: &Process) -> bool {
        process.group == self.leader
            || self.members.contains(&process.id)
            || self.members.contains(&process.parent)
            || table::mark_of(process.id) == Some(self.mark)
    }

    /// Returns once no member runs, or after a while if one is stuck in the kernel.
    pub fn kill(&mut self) {
        let started = Instant::now();
        loop {
            // First the look: once parents die, ancestry no longer tells who their children are.
            let living = self.living();
            // Each error says that the process has already gone.
            let _ =
                Pid::from_raw(self.leader).map(|leader| kill_process_group(leader, Signal::KILL));
            for process in &living {
                let _ = Pid::from_raw(process.id).map(|id| kill_process(id, Signal::KILL));
            }
            if living.is_empty() || started.elapsed() > Duration::from_secs(10) {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
