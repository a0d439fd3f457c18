//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::located::{Located, full_text};
use crate::report::{Finding, Severity};
use crate::rules::RuleId;

pub(crate) fn code_quality(report: &Located<'_>) -> String {
    // The format has no place for an error, and an empty list would read as all clear.
    let failure = (!report.failures.is_empty()).then(|| Finding {
        fingerprint: "regreen-did-not-finish".into(),
        ..Finding::new(
            RuleId::DidNotFinish.name(),
            Severity::Critical,
            "",
            None,
            report.failures.join("\n"),
        )
    });
    format!(
        "{:#}\n",
        failure
            .iter()
            .chain(report.findings.iter())
            .map(entry)
            .collect::<Value>()
    )
}

fn entry(finding: &Finding) -> Value {
    json!({
        "description": full_text(finding),
        "check_name": finding.rule,
        "fingerprint": finding.fingerprint,
        "severity": if finding.severity == Severity::Suggestion { "info" } else { finding.severity.name() },
        "location": {
            "path": if finding.file.is_empty() { "." } else { &finding.file },
            "lines": { "begin": finding.line.unwrap_or(1) },
        },
    })
}
