//! The first score of each statement: Ochiai's, or a flat one where coverage says nothing.

use std::collections::BTreeSet;

use super::Ranking;
use crate::weights::{line, suspicion};

impl Ranking<'_> {
    pub(super) fn score_by_coverage(&mut self) {
        let (diagnosis, failing) = (self.diagnosis, self.failing.clone());
        let ochiai = |tests: &BTreeSet<usize>| {
            let failed = tests.intersection(&failing).count() as f32;
            let passed = tests.range(diagnosis.failing.len()..).count() as f32;
            // One fault is run by every test that it fails, so missing some costs more than Ochiai has it.
            let share = failed / failing.len() as f32;
            if failed == 0.0 {
                0.0
            } else {
                share * (failed / (failed + passed)).sqrt()
            }
        };
        for (id, visits) in &diagnosis.spectrum.sites {
            let by_line = ochiai(&visits.tests);
            if by_line > 0.0 {
                let by_branch = visits.exits.values().map(ochiai).fold(by_line, f32::max);
                let lateness =
                    visits.lateness.values().sum::<f32>() / visits.lateness.len().max(1) as f32;
                let score = (suspicion::LINE_COVERAGE * by_line
                    + suspicion::BRANCH_COVERAGE * by_branch)
                    * (1.0 + suspicion::RUN_LATE * lateness);
                let suspicion = self.suspect(*id, score, visits.tests.iter().copied());
                suspicion.line_weights = visits
                    .lines
                    .iter()
                    .map(|line| (*line, line::RUN_BY_FAILING_TEST))
                    .collect();
            }
        }
    }

    /// Statements in the trace; and where no test has coverage, every statement.
    pub(super) fn add_what_coverage_missed(&mut self) {
        let (diagnosis, is_blind) = (self.diagnosis, self.found.is_empty());
        let passing = diagnosis.failing.len()..diagnosis.tests.len();
        let untraced: Vec<usize> = self
            .failing
            .difference(&diagnosis.spectrum.traced)
            .copied()
            .collect();
        for id in self.ids() {
            let (path, lines) = (
                &diagnosis.codebase.files[id.0].subject.path,
                self.sites[id.0][id.1].lines.clone(),
            );
            let names_it = |test: &usize| {
                diagnosis.tests[*test]
                    .frames
                    .iter()
                    .any(|at| at.file == *path && lines.contains(&at.line))
            };
            let tests: Vec<usize> = self.failing.iter().copied().filter(names_it).collect();
            if is_blind
                && (diagnosis.spectrum.loading.is_empty()
                    || diagnosis.spectrum.loading.contains(&id))
                && !untraced.is_empty()
            {
                let score = if tests.is_empty() {
                    suspicion::WITHOUT_COVERAGE
                } else {
                    suspicion::ONLY_IN_TRACE
                };
                self.suspect(id, score, untraced.iter().copied().chain(passing.clone()));
            } else if !tests.is_empty() && !self.found.contains_key(&id) {
                self.suspect(id, suspicion::ONLY_IN_TRACE, tests);
            }
        }
    }
}
