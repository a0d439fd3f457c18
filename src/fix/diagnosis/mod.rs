//! Why the tests fail: which failures count, which hunk brought them in, and which lines to suspect.

mod codebase;
mod culprit;
mod spectrum;
mod suspects;
mod traces;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(super) use self::codebase::Codebase;
pub(super) use self::culprit::Blame;
use self::spectrum::Spectrum;
pub(super) use self::suspects::{Suspicion, shortlist};
use crate::edits::Hints;
use crate::error::Result;
use crate::events::Events;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::testing::{Baseline, TestBed, TestResult, Worker};

pub(super) struct Diagnosis {
    /// The branch's and the uncommitted changes, if there are any.
    pub branch: Option<ChangeSet>,
    pub blame: Option<Blame>,
    /// The targets that an edit could mend, then the passing tests. Suspicions hold indices into it.
    pub tests: Vec<Arc<TestResult>>,
    pub failing: BTreeSet<usize>,
    pub codebase: Codebase,
    pub hints: Hints,
    spectrum: Spectrum,
}

/// Sets aside the failures that the change did not bring in, and blames a hunk for the others.
pub(super) fn compare_with_base(
    repo: &Repo,
    events: &Events,
    bed: &TestBed,
    baseline: &mut Baseline,
    base: Option<String>,
) -> Result<(Option<ChangeSet>, Option<Blame>)> {
    let Some(base) = base.map(Snapshot::Commit) else {
        return Ok((None, None));
    };
    let branch = repo.changes(base.clone(), Snapshot::WorkTree)?;
    if branch.files.is_empty() {
        return Ok((None, None));
    }
    events.stage("Running the failing tests on the base");
    let newly_broken =
        baseline.set_aside_old_failures(bed, &repo.overlay_for(&base)?, &branch.files)?;
    let blame = culprit::find(events, bed, baseline, &branch, newly_broken)?;
    Ok((Some(branch), blame))
}

impl Diagnosis {
    pub fn new(
        repo: &Repo,
        project: &str,
        events: &Events,
        bed: &TestBed,
        baseline: &Baseline,
        (branch, blame): (Option<ChangeSet>, Option<Blame>),
        worker: &mut dyn Worker,
    ) -> Result<Self> {
        events.stage("Finding the lines that the failing tests run");
        let targets: Vec<_> = baseline
            .target_results()
            .filter(|test| test.lacks.is_none() && !test.is_about_style())
            .collect();
        let failing = (0..targets.len()).collect();
        let coverage = spectrum::measure(baseline, &targets, worker, |request| {
            bed.run(&Overlay::new(), request)
        })?;
        let tests: Vec<_> = targets
            .into_iter()
            .chain(baseline.passing())
            .cloned()
            .map(Arc::new)
            .collect();
        let targets = &tests[..tests.len() - baseline.passing().count()];
        let codebase = Codebase::gather(
            repo,
            project,
            events,
            bed.runner.language(),
            targets,
            &coverage,
            branch.as_ref(),
        )?;
        let mut hints = Hints::default();
        for test in targets.iter().take(20) {
            hints.add_failure(&test.message);
            hints.add_test_code(codebase.test_code(test));
        }
        for culprit in blame.iter().flat_map(|blame| &blame.culprits) {
            hints
                .nearby_names
                .extend(crate::edits::words(&culprit.diff).map(Into::into));
        }
        let spectrum = Spectrum::new(&coverage, &tests, &codebase);
        Ok(Self {
            branch,
            blame,
            tests,
            failing,
            codebase,
            hints,
            spectrum,
        })
    }

    /// Whether it is known which lines this test runs.
    pub fn is_traced(&self, test: usize) -> bool {
        self.spectrum.traced.contains(&test)
    }
}
