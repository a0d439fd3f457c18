//! The machine's processes, from `/proc` where there is one and from `ps` elsewhere.

use std::collections::HashSet;
use std::fs;

use crate::environment::Env;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Process {
    pub id: i32,
    pub parent: i32,
    pub group: i32,
    /// Bytes in memory, with shared pages counted in full.
    pub resident: u64,
    /// It will run no more code, though it is still listed.
    pub ended: bool,
}

/// Every process but those in `skip`, which loses the ids that are no longer in use.
pub(super) fn processes(skip: &mut HashSet<i32>) -> Vec<Process> {
    if !cfg!(target_os = "linux") {
        skip.clear();
        return from_ps();
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids: HashSet<i32> = entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    skip.retain(|id| ids.contains(id));
    ids.difference(skip)
        .filter_map(|&id| from_proc(id))
        .collect()
}

fn from_proc(id: i32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The name comes first, in brackets, and may hold anything.
    let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let fields: Vec<&str> = after_name.split_whitespace().collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    let (threads, mapped, pages) = (number(17)?, number(20)?, number(21)?);
    // SAFETY: `sysconf` only reads a constant of the system.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    Some(Process {
        id,
        parent: number(1)? as i32,
        group: number(2)? as i32,
        resident: pages * page_size,
        ended: mapped == 0 && threads <= 1,
    })
}

fn from_ps() -> Vec<Process> {
    let mut ps = super::command("/bin/ps", &Env::default());
    let listing = super::capture(ps.args(["-A", "-o", "pid=,ppid=,pgid=,rss=,stat="]), b"");
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let parse = |line: &str| {
        let [id, parent, group, kib, state] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Process {
            id: id.parse().ok()?,
            parent: parent.parse().ok()?,
            group: group.parse().ok()?,
            resident: kib.parse::<u64>().ok()? << 10,
            ended: state.starts_with('Z'),
        })
    };
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(parse)
        .collect()
}

/// The number after `label` in one of a process's files under `/proc`.
fn figure(id: i32, file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
    text.lines()
        .find_map(|line| line.strip_prefix(label))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}

pub(super) fn mark_of(id: i32) -> Option<u64> {
    figure(id, "limits", "Max file locks")
}

/// Bytes in memory, with each shared page divided among its users. Slower to read than `resident`.
pub(super) fn fair_share(process: &Process) -> u64 {
    match figure(process.id, "smaps_rollup", "Pss:") {
        Some(kib) => kib << 10,
        None if cfg!(target_os = "linux") => from_proc(process.id).map_or(0, |now| now.resident),
        None => process.resident,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proc_and_ps_agree_about_this_process() {
        let find = |all: Vec<Process>| {
            all.into_iter()
                .find(|one| one.id == std::process::id() as i32)
        };
        let (native, listed) = (
            find(processes(&mut HashSet::new())).unwrap(),
            find(from_ps()).unwrap(),
        );
        assert_eq!(
            (native.parent, native.group, native.ended),
            (listed.parent, listed.group, false)
        );
        assert!(native.resident > 0 && listed.resident > 0);
    }
}
