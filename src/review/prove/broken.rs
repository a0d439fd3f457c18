//! Tests that fail with the change and did not fail without it, and problems on its lines.

use super::{Prover, proven};
use crate::error::Result;
use crate::report::{Evidence, Finding, Severity};
use crate::review::scope::{Depth, Scoped};
use crate::rules::{Check, Rule, RuleId};
use crate::testing::{Comparison, TestResult};
use crate::text::{clip, count};

const RULE: &Rule = &Rule {
    id: RuleId::BrokenTest,
    severity: Severity::Critical,
    summary: "A test that fails with the change, and did not on the base.",
    advice: "Mend the code, or update the test if the new behaviour is meant. `regreen fix` may find the fault.",
    check: Check::InStage,
};

const MAX_REPORTED: usize = 20;

impl Prover<'_> {
    /// Those of the checks that regreen found by itself. The others are targets, and count as broken tests.
    pub(super) fn new_problems(&self, files: &[Scoped<'_>]) -> Vec<Finding> {
        let (suite, set_aside) = (&self.baseline.suite, &self.baseline.old_failures);
        let finding = |problem: &TestResult| {
            let (file, line) = (problem.file.as_ref()?, problem.line?);
            let scoped = files
                .iter()
                .find(|it| it.file.path == *file && it.depth >= Depth::Checks)?;
            let step = suite.step(problem.step)?.step.name();
            let message = format!(
                "`{}` reports: {}",
                clip(&step, 80),
                clip(&problem.message, 600)
            );
            scoped.file.adds_line(line).then(|| Finding {
                fingerprint: problem.message.clone(),
                suggestion: "Mend it, or let `regreen fix` try.".into(),
                ..Finding::new(
                    RuleId::CheckFailed.name(),
                    Severity::Minor,
                    file,
                    Some(line),
                    message,
                )
            })
        };
        suite
            .failing()
            .filter(|it| it.is_problem() && set_aside.contains(&it.id))
            .filter_map(finding)
            .collect()
    }

    /// Leaves only these as the baseline's targets.
    pub(super) fn broken_tests(&mut self) -> Result<Vec<Finding>> {
        if self.baseline.targets.is_empty() {
            return Ok(Vec::new());
        }
        self.events.stage("Running the failing tests on the base");
        let base = self.repo.overlay_for(&self.change.old)?;
        let base = self.baseline.targets_on(&self.bed.for_base(), &base)?;
        let comparison = Comparison::new(&base, &self.baseline.suite, &self.change.files);
        let old = comparison
            .old_failures
            .iter()
            .filter(|test| self.baseline.targets.remove(&test.id))
            .count();
        if old > 0 {
            self.notes.push(format!(
                "{} already failed on the base.",
                count(old, "test")
            ));
        }
        if self.baseline.targets.len() > MAX_REPORTED {
            self.notes
                .push(format!("The first {MAX_REPORTED} broken tests are listed."));
        }
        let finding = |test: &TestResult| {
            let file = test
                .file
                .as_ref()
                .or(test.frames.last().map(|it| &it.file))
                .or(self.change.files.first().map(|it| &it.path))?;
            let (what, summary) = match comparison.broken.iter().any(|broken| broken.id == test.id)
            {
                true => (
                    "The change breaks",
                    "It passes on the base and fails with the change.",
                ),
                false if !test.is_test() => (
                    "The change makes this fail:",
                    "It does not fail on the base.",
                ),
                false => (
                    "The change leaves this test failing:",
                    "It fails with the change, and did not run on the base.",
                ),
            };
            let reason = test.message.lines().next().unwrap_or_default();
            let message = format!("{what} `{}`: {}", test.id, clip(reason, 300));
            let output =
                Some(clip(&test.message, 1500).into_owned()).filter(|it| it.trim() != reason);
            Some(Finding {
                fingerprint: test.id.clone(),
                evidence: Some(Evidence {
                    test_file: test.file.clone(),
                    output,
                    ..proven(summary.into())
                }),
                ..RULE.finding(
                    file,
                    test.line.filter(|line| *line > 0 && test.file.is_some()),
                    message,
                )
            })
        };
        Ok(self
            .baseline
            .target_results()
            .take(MAX_REPORTED)
            .filter_map(finding)
            .collect())
    }
}
