//! A review or a verdict as a list of findings at places, which is all that the machine formats show.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::digest;
use crate::report::{Finding, ReviewReport, Severity, Verdict, Violation};

pub(crate) struct Located<'a> {
    /// A violation that concerns the whole patch has an empty `file`.
    pub findings: Cow<'a, [Finding]>,
    /// Why the list may be incomplete.
    pub failures: Vec<String>,
    pub summary: String,
}

impl<'a> From<&'a ReviewReport> for Located<'a> {
    fn from(report: &'a ReviewReport) -> Self {
        let failures = report
            .errors
            .iter()
            .chain(report.truncated.then_some(&report.summary))
            .cloned()
            .collect();
        Self {
            findings: Cow::Borrowed(&report.findings),
            failures,
            summary: report.summary.clone(),
        }
    }
}

impl From<&Verdict> for Located<'_> {
    fn from(verdict: &Verdict) -> Self {
        let mut seen = HashMap::new();
        let mut finding = |(it, severity): (&Violation, Severity)| {
            let file = it.file.as_deref().unwrap_or_default();
            let identity = format!("{}\0{file}\0{}", it.rule, it.message);
            let repeat = *seen
                .entry(identity.clone())
                .and_modify(|count| *count += 1)
                .or_insert(0);
            Finding {
                fingerprint: digest::short(format!("{identity}\0{repeat}")),
                ..Finding::new(&it.rule, severity, file, it.line, it.message.clone())
            }
        };
        let violations = verdict.violations.iter().map(|it| (it, Severity::Critical));
        let findings = violations
            .chain(
                verdict
                    .warnings
                    .iter()
                    .filter(|it| !it.routine)
                    .map(|it| (it, Severity::Minor)),
            )
            .map(&mut finding)
            .collect();
        Self {
            findings,
            failures: verdict.errors.clone(),
            summary: headline(verdict).into(),
        }
    }
}

pub(crate) fn headline(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict { approved: true, .. } => "Approved",
        Verdict { violations, .. } if violations.is_empty() => "No verdict",
        _ => "Rejected",
    }
}

/// The message with its suggestion, as one text.
pub(super) fn full_text(finding: &Finding) -> String {
    let proof = finding
        .evidence
        .as_ref()
        .map_or("", |evidence| &evidence.summary);
    [&*finding.message, &finding.suggestion, proof]
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
