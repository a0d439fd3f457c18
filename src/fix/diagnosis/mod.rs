//! Why the tests fail: which failures count, which hunk brought them in, and which lines to suspect.

mod causes;
mod codebase;
mod culprit;
mod history;
mod intent;
mod named;
mod spectrum;
mod suspects;
mod traces;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::causes::Cause;
pub(super) use self::codebase::Codebase;
pub(super) use self::culprit::{Blame, find as find_culprit};
pub(super) use self::history::History;
use self::intent::Intent;
use self::spectrum::Spectrum;
pub(super) use self::suspects::{Suspicion, shortlist};
use super::RepairCase;
use crate::edits::Hints;
use crate::error::Result;
use crate::git::ChangeSet;
use crate::report::Suspect;
use crate::testing::{Baseline, TestResult, Worker};

pub(super) struct Diagnosis {
    /// The branch's and the uncommitted changes, if there are any.
    branch: Option<ChangeSet>,
    pub blame: Option<Blame>,
    pub intent: Intent,
    pub causes: Vec<Cause>,
    /// The targets that an edit could mend, then the passing tests. Suspicions hold indices into it.
    pub tests: Vec<Arc<TestResult>>,
    pub failing: BTreeSet<usize>,
    pub codebase: Codebase,
    pub hints: Hints,
    spectrum: Spectrum,
    /// Empty unless the failing tests run none of the code.
    named_definitions: Vec<Suspect>,
}

impl Diagnosis {
    pub fn new(case: &RepairCase, project: &str, worker: &mut dyn Worker) -> Result<Self> {
        let RepairCase { bed, baseline, .. } = *case;
        let blame = culprit::find(case)?;
        let intent = intent::of_change(case, blame.as_ref())?;
        case.events
            .stage("Finding the lines that the failing tests run");
        let targets: Vec<_> = baseline
            .target_results()
            .filter(|test| test.lacks.is_none() && !test.is_about_layout())
            .collect();
        let failing = (0..targets.len()).collect();
        let coverage = spectrum::measure(baseline, &targets, worker, |request| {
            bed.run(case.start, request)
        })?;
        let tests: Vec<_> = targets
            .into_iter()
            .chain(baseline.passing())
            .cloned()
            .map(Arc::new)
            .collect();
        let targets = &tests[..tests.len() - baseline.passing().count()];
        let codebase = Codebase::gather(case, project, targets, &coverage)?;
        let mut hints = Hints {
            has_problems: targets.iter().any(|it| it.is_problem()),
            ..Hints::default()
        };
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
        let runs_code = |test: &Arc<TestResult>| {
            coverage
                .tests
                .get(&test.id)
                .is_some_and(|it| !it.is_empty())
        };
        let named_definitions = match targets.iter().any(runs_code) {
            true => Vec::new(),
            false => named::definitions_in(case, &codebase, targets)?,
        };
        Ok(Self {
            named_definitions,
            branch: case.history.branch.clone(),
            blame,
            intent,
            causes: causes::find(case)?,
            tests,
            failing,
            codebase,
            hints,
            spectrum,
        })
    }

    /// The one thing to do where no patch is found.
    pub fn next_step(&self, baseline: &Baseline, suspect: Option<&Suspect>) -> Option<String> {
        if let Some(cause) = self.causes.first() {
            return Some(cause.remedy.clone());
        }
        let target = baseline.target_results().min_by_key(|it| it.is_check())?;
        let step = baseline.suite.step(target.step).map(|it| it.step.name());
        let culprit = self.blame.as_ref().and_then(|it| it.culprits.first());
        Some(match (culprit, suspect, target.places().next()) {
            (_, _, Some(at)) if target.is_problem() => {
                format!("Mend what `{}` reports at {}:{}.", step?, at.file, at.line)
            }
            (Some(at), ..) => {
                format!(
                    "Read your change at {}:{}; the tests pass without it.",
                    at.file, at.line_start
                )
            }
            (None, Some(at), _) if target.is_test() || target.is_load_error() => {
                format!(
                    "Follow `{}` to {}:{}, the likeliest line.",
                    target.id, at.file, at.line
                )
            }
            _ => format!("Run `{}` by hand, and start from its first error.", step?),
        })
    }

    /// Whether it is known which lines this test runs.
    pub fn is_traced(&self, test: usize) -> bool {
        self.spectrum.traced.contains(&test)
    }
}
