//! The diff for the HTML page of a verdict or a gate, whose reports do not carry one.

use crate::config::Options;
use crate::error::Result;
use crate::git::Snapshot;
use crate::job::Job;
use crate::patch;

/// All work since the merge base with `base`. Empty if it cannot be read: the page stands without it.
pub(super) fn since(options: &Options, base: Option<&str>) -> String {
    between(options, |job| {
        let start = base.map(|base| job.repo.fork_point(base)).transpose()?;
        Ok((
            start.map_or(Snapshot::Empty, Snapshot::Commit),
            Snapshot::WorkTree,
        ))
    })
}

pub(super) fn of_patch(options: &Options, bytes: &[u8]) -> String {
    between(options, |job| {
        let overlay = patch::apply(&job.repo, &Snapshot::WorkTree, &patch::parse(bytes)?)?;
        Ok((Snapshot::WorkTree, Snapshot::Patched(overlay)))
    })
}

fn between(options: &Options, sides: impl FnOnce(&Job) -> Result<(Snapshot, Snapshot)>) -> String {
    let diff = Job::open(options).and_then(|job| {
        let (old, new) = sides(&job)?;
        Ok(job.masker.patch_of(&job.repo.changes(old, new)?.files))
    });
    diff.unwrap_or_default()
}
