//! Names the installed library in which a test fails, and tells whether the change moved its version.

use super::Cause;
use crate::fix::RepairCase;
use crate::git::{ChangeSet, Hunk};
use crate::lang::{Role, role_of};
use crate::testing::TestResult;
use crate::text::clip;

pub(super) fn find(case: &RepairCase) -> Option<Cause> {
    case.baseline
        .target_results()
        .find_map(|test| explain(case, test))
}

fn explain(case: &RepairCase, test: &TestResult) -> Option<Cause> {
    let library = test.library.as_ref()?;
    let caller = test
        .frames
        .iter()
        .rfind(|it| role_of(&it.file) == Role::Source);
    let moved = case
        .history
        .branch
        .as_ref()
        .and_then(|it| version_change(it, library));
    // What only the test calls is most likely its library of assertions.
    let caller = caller.or(test.frames.last().filter(|_| moved.is_some()))?;
    let place = format!("{}:{}", caller.file, caller.line);
    let raised = format!(
        "`{}` fails inside the library `{library}`, called from {place}",
        test.id
    );
    let (finding, remedy) = match moved {
        Some(moved) => (
            format!("{raised}, and the change moves its version: {moved}."),
            format!("Adapt {place} to the new version of `{library}`, or keep the old one."),
        ),
        None => (
            format!(
                "{raised}. The change does not move its version, so the call is the likelier fault."
            ),
            format!(
                "Check what {place} passes to `{library}`, and that the installed version is the one meant."
            ),
        ),
    };
    Some(Cause {
        finding,
        remedy,
        suspects: Vec::new(),
    })
}

/// "`a` to `b` in FILE". A lock file gives the version on the line below the name.
fn version_change(branch: &ChangeSet, library: &str) -> Option<String> {
    let plain = |text: &str| text.to_lowercase().replace('_', "-");
    let is_in_name = |c: char| c.is_alphanumeric() || c == '-';
    let names_it = |line: &&str| {
        let (line, name) = (plain(line), plain(library));
        line.match_indices(&name).any(|(at, _)| {
            !line[..at].ends_with(is_in_name) && !line[at + name.len()..].starts_with(is_in_name)
        })
    };
    let manifests = branch
        .files
        .iter()
        .filter(|it| role_of(&it.path) == Role::Dependencies);
    for file in manifests {
        let Some((old, new)) = file.old_text().zip(file.new_text()) else {
            continue;
        };
        let [old, new] = [&old, &new].map(|it| Vec::from_iter(it.content.lines()));
        let pair = |hunk: &Hunk| {
            let (removed, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            let is_below_its_name = hunk
                .new
                .start
                .checked_sub(1)
                .is_some_and(|at| names_it(&new[at]));
            let named = removed
                .iter()
                .copied()
                .find(names_it)
                .zip(added.iter().copied().find(names_it));
            let below = removed.first().copied().zip(added.first().copied());
            named.or(below.filter(|(_, line)| is_below_its_name && line.contains("version")))
        };
        if let Some((old, new)) = file.hunks.iter().find_map(pair) {
            let [old, new] = [old, new].map(|line| clip(line.trim().trim_end_matches(','), 100));
            return Some(format!("`{old}` to `{new}` in {}", file.path));
        }
    }
    None
}
