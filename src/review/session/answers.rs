//! From the model's answers to findings.

use super::{Session, note};
use crate::llm::Halt;
use crate::parallel;
use crate::report::{Finding, ReviewReport};
use crate::review::identity;
use crate::review::omission::Omission;
use crate::review::prompt_builder::PromptBuilder;
use crate::review::reviewer::{Answers, Reviewer};
use crate::rules::RuleId;
use crate::text::count;

impl Session<'_> {
    /// Turns the model's answers into findings. One whose check could not be made is kept.
    pub(super) fn weigh(
        &self,
        reviewer: &Reviewer<'_>,
        prompt_builder: &PromptBuilder<'_>,
        answers: Answers,
        report: &mut ReviewReport,
    ) {
        for (index, halt) in answers.missed {
            let path = &prompt_builder.excerpts[index].file.path;
            let omission = if let Halt::Limit(_) = halt {
                Omission::OverBudget
            } else {
                Omission::ModelFailed
            };
            if let Ok(at) = report.files.binary_search_by(|file| file.path.cmp(path)) {
                (report.files[at].reviewed, report.files[at].reason) = (
                    false,
                    Some(self.job.masker.mask(&omission.reason_with(&halt)).into()),
                );
            }
            note(halt, report);
        }
        report.output = answers.raw.join("\n");
        let anchored: Vec<Finding> = answers
            .claims
            .iter()
            .filter_map(|claim| reviewer.anchor(prompt_builder, claim))
            .collect();
        report.metadata.discarded = answers.unreadable + answers.claims.len() - anchored.len();
        let mut findings = self.admit(anchored, report);
        findings.append(&mut report.findings);
        identity::fold(&mut findings);
        let (claimed, checked): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|it| it.is(RuleId::Model));
        report.findings = checked;
        if !claimed.is_empty() {
            self.job
                .events
                .stage(format!("Checking {}", count(claimed.len(), "finding")));
        }
        let verdicts = parallel::map(&claimed, reviewer.workers, |finding| {
            reviewer.upholds(prompt_builder, finding)
        });
        for (finding, verdict) in claimed.into_iter().zip(verdicts) {
            match verdict.map_err(|halt| note(halt, report)) {
                Ok(false) => report.metadata.discarded += 1,
                Ok(true) | Err(()) => report.findings.push(finding),
            }
        }
    }
}
