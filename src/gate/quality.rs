//! Stage two: the judge under the feature policy, and the reviewer.

use serde_json::json;

use super::StageInput;
use crate::error::{Error, ErrorKind};
use crate::git::ChangeSet;
use crate::job::Job;
use crate::llm::{Halt, Llm, render};
use crate::report::{Finding, GateReview, Severity, StageStatus};
use crate::review::{ReviewOptions, review_change};
use crate::rules::RuleId;
use crate::text::count;

pub(super) fn review(
    job: &Job,
    llm: &Llm,
    change: &ChangeSet,
    stage_input: &StageInput,
) -> Result<GateReview, Halt> {
    let mut review = super::judged::review(job, llm, change, &stage_input.spec)?;
    let fields = json!({ "context": stage_input.context() });
    let instructions = render(include_str!("prompts/quality.md"), &fields);
    let mut report = review_change(
        job,
        change,
        Some(llm),
        &ReviewOptions {
            instructions: &instructions,
            task: &stage_input.spec,
            ..ReviewOptions::default()
        },
    )?;
    if let Some(error) = report.errors.first() {
        let cause = format!("the review is incomplete: {}", error.trim_end_matches('.'));
        return Err(Error::new(ErrorKind::Model, cause, "Then go on with --resume.").into());
    }
    if !report.success {
        return Err(Halt::Limit(
            report.metadata.stopped_by.unwrap_or(report.summary),
        ));
    }
    // The judge has ruled on these, with the spec in hand.
    report
        .findings
        .retain(|finding| !finding.is(RuleId::WeakenedTest));
    for finding in &report.findings {
        let list = if finding.severity >= Severity::Major {
            &mut review.open_points
        } else {
            &mut review.remarks
        };
        list.push(describe(finding));
    }
    review.status = if review.open_points.is_empty() {
        StageStatus::Pass
    } else {
        StageStatus::Fail
    };
    review.summary = format!(
        "{}, {} noted",
        count(review.open_points.len(), "blocking issue"),
        review.remarks.len()
    );
    Ok(GateReview {
        findings: report.findings,
        ..review
    })
}

fn describe(finding: &Finding) -> String {
    let severity = if finding.severity == Severity::Major {
        "important"
    } else {
        finding.severity.name()
    };
    format!(
        "{severity}: {}: {} {}",
        finding.place(),
        finding.message,
        finding.suggestion
    )
    .trim_end()
    .to_owned()
}
