//! The stages of a review that run tests.

use super::{Session, note};
use crate::llm::{Halt, Llm};
use crate::report::{Finding, ReviewReport, Severity};
use crate::review::prompt_builder::PromptBuilder;
use crate::review::prove::Prover;
use crate::review::scope::Depth;
use crate::rules::RuleId;

impl<'a> Session<'a> {
    /// What `--prove` finds before the model reads. The first shard reports it; the others only tell their model.
    pub(super) fn run_tests(
        &self,
        has_model: bool,
        report: &mut ReviewReport,
    ) -> (Option<Prover<'a>>, Vec<Finding>) {
        let (job, is_first, mut found) = (self.job, self.is_first_shard(), Vec::new());
        let has_code = self.files.iter().any(|it| it.depth >= Depth::Checks);
        if !(self.options.request.prove && has_code && (is_first || has_model)) {
            return (None, found);
        }
        let budget = job.config.review.mutation_budget;
        let started = Prover::start(
            &job.planner(),
            &job.sandbox_setup(),
            &job.masker,
            budget,
            self.change,
        );
        let outcome = started.and_then(|mut prover| {
            found.extend(prover.failures(&self.files)?);
            if is_first {
                let outcome = prover.find_untested_lines(&self.files, &mut found);
                report.metadata.proof = Some(prover.notes.join(" "));
                outcome?;
            }
            Ok(prover)
        });
        (
            outcome.map_err(|error| note(error.into(), report)).ok(),
            found,
        )
    }

    pub(super) fn reproduce(
        &self,
        prover: &Prover<'_>,
        llm: &Llm,
        prompt_builder: &PromptBuilder<'_>,
        report: &mut ReviewReport,
    ) -> Result<(), Halt> {
        let is_grave_claim = |it: &Finding| it.is(RuleId::Model) && it.severity >= Severity::Major;
        for finding in report.findings.iter_mut().filter(|it| is_grave_claim(it)) {
            self.job
                .events
                .stage(format!("Reproducing the finding at {}", finding.place()));
            finding.evidence =
                Some(prover.reproduce(llm, finding, &prompt_builder.for_claim(finding))?);
        }
        Ok(())
    }
}
