//! Mends a build by the compiler's own suggestions, which are tried before any edit of ours.

use std::collections::{BTreeMap, VecDeque};

use crate::edits::MAX_PRIOR;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::proposal::{Doubt, Proposal};
use crate::git::{Overlay, Snapshot};
use crate::report::Engine;
use crate::testing::{Request, Splice, Subject, Suggestion, Suite};

/// Compilers report errors a stage at a time, and offer several guesses for one.
const MAX_BUILDS: usize = 8;
const MAX_GUESSES: usize = 3;

/// The first patch that builds and that the judge accepts, and how many were built.
pub(super) fn propose(case: &RepairCase) -> Result<(Option<Proposal>, usize)> {
    let mut waiting: VecDeque<_> =
        next_steps(case, &Overlay::new(), &case.baseline.suite, true)?.into();
    let mut builds = 0;
    while let Some((overlay, is_certain)) = waiting.pop_front().filter(|_| builds < MAX_BUILDS) {
        builds += 1;
        case.events.stage("Trying the compiler's suggestions");
        let suite = case.bed.run(&overlay, &Request::default())?;
        if suite.failing().any(|test| test.may_hide_tests()) {
            waiting.extend(next_steps(case, &overlay, &suite, is_certain)?);
            continue;
        }
        let change = case
            .repo
            .changes(Snapshot::WorkTree, Snapshot::Patched(overlay))?;
        if let Ok(mut proposal) = case.examine(Engine::Search, change)? {
            proposal
                .evidence
                .push("The compiler suggested this edit.".into());
            proposal.likelihoods = vec![f64::from(MAX_PRIOR)];
            proposal.doubts.extend(
                (!is_certain)
                    .then(|| Doubt::Other("the compiler is not sure of its suggestion".into())),
            );
            return Ok((Some(proposal), builds));
        }
    }
    Ok((None, builds))
}

/// All that the compiler is sure of at once; failing that, each of its first guesses.
fn next_steps(
    case: &RepairCase,
    overlay: &Overlay,
    suite: &Suite,
    so_far_certain: bool,
) -> Result<Vec<(Overlay, bool)>> {
    let offered = suite.failing().flat_map(|test| &test.suggestions);
    let (certain, guesses): (Vec<_>, Vec<_>) = offered
        .filter(|it| case.judge.may_write(&it.file).is_ok())
        .partition(|it| it.is_certain);
    if !certain.is_empty() {
        return Ok(vec![(applied(case, overlay, &certain)?, so_far_certain)]);
    }
    guesses
        .into_iter()
        .take(MAX_GUESSES)
        .map(|guess| Ok((applied(case, overlay, &[guess])?, false)))
        .collect()
}

/// A suggestion that touches an earlier one is left for the next build.
fn applied(case: &RepairCase, overlay: &Overlay, suggestions: &[&Suggestion]) -> Result<Overlay> {
    let mut by_file = BTreeMap::<&str, Vec<&Splice>>::new();
    for suggestion in suggestions {
        let taken = by_file.entry(&suggestion.file).or_default();
        let touches = |new: &Splice| {
            taken
                .iter()
                .any(|old| old.range.start <= new.range.end && new.range.start <= old.range.end)
        };
        if !suggestion.splices.iter().any(touches) {
            taken.extend(&suggestion.splices);
        }
    }
    let (seen, mut next) = (Snapshot::Patched(overlay.clone()), overlay.clone());
    for (path, splices) in by_file {
        let file = case.repo.read(&seen, path)?.and_then(|blob| {
            Some(Subject {
                path: path.into(),
                text: blob.text()?,
                blob,
            })
        });
        next.extend(
            file.and_then(|file| file.spliced(&splices))
                .map(|blob| (path.to_owned(), Some(blob))),
        );
    }
    Ok(next)
}
