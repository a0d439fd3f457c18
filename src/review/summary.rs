//! Works out a report's totals and its summary from its parts.

use super::omission::Omission;
use crate::report::{ReviewReport, Severity};
use crate::text::count;

const MAX_NAMED: usize = 5;

pub(super) fn conclude(report: &mut ReviewReport) {
    report.files_reviewed = report.files.iter().filter(|file| file.reviewed).count();
    report.truncated = report.metadata.stopped_by.is_some();
    report.success = report.errors.is_empty() && !report.truncated;
    report.summary = summary(report);
}

fn summary(report: &ReviewReport) -> String {
    let about = &report.metadata;
    if omitted(report, Omission::NotAsked).len() == report.files.len() {
        return "No changes to review".into();
    }
    let tally = Severity::ALL.iter().filter_map(|severity| {
        let number = report
            .findings
            .iter()
            .filter(|finding| finding.severity == *severity)
            .count();
        (number > 0).then(|| format!("{number} {severity}"))
    });
    let found = match report.findings.len() {
        0 => "no issues".into(),
        number => format!(
            "{} ({})",
            count(number, "issue"),
            tally.collect::<Vec<_>>().join(", ")
        ),
    };
    let mut sentences = vec![format!(
        "Reviewed {}, found {found}",
        count(report.files_reviewed, "file")
    )];
    if !report.errors.is_empty() {
        sentences.push("The review did not finish, so there may be more".into());
    }
    if let Some(limit) = &about.stopped_by {
        let left = omitted(report, Omission::OverBudget);
        let more = if left.len() > MAX_NAMED {
            format!(" and {} more", left.len() - MAX_NAMED)
        } else {
            String::new()
        };
        let named = if left.is_empty() {
            "the check of some findings".into()
        } else {
            left[..left.len().min(MAX_NAMED)].join(", ")
        };
        sentences.push(format!("Cut short ({limit}), leaving out {named}{more}"));
    }
    let too_large =
        omitted(report, Omission::TooLarge).len() + omitted(report, Omission::TooManyFiles).len();
    sentences.extend((too_large > 0).then(|| {
        format!(
            "Skipped {} beyond the size limits",
            count(too_large, "file")
        )
    }));
    sentences.extend((about.dismissed > 0).then(|| format!("{} dismissed", about.dismissed)));
    sentences.extend(
        about
            .shard
            .map(|shard| format!("This is only shard {shard}")),
    );
    sentences.extend(about.model.is_none().then(|| "No model ran".into()));
    sentences.extend(
        about
            .conventions
            .is_empty()
            .then(|| "No conventions file was found".into()),
    );
    sentences.join(". ") + if sentences.len() > 1 { "." } else { "" }
}

fn omitted(report: &ReviewReport, why: Omission) -> Vec<&str> {
    report
        .files
        .iter()
        .filter(|file| Omission::of(file) == Some(why))
        .map(|file| &*file.path)
        .collect()
}
