//! GitHub Actions' workflow commands, which annotate a pull request without a token.

use super::located::{Located, full_text};
use super::terminal::inert;
use crate::report::{Finding, Severity};

pub(crate) fn annotations(report: &Located<'_>) -> String {
    let failures = report
        .failures
        .iter()
        .map(|text| format!("::error title=regreen did not finish::{}\n", data(text)));
    let summary = format!("regreen: {}\n", inert(&report.summary).replace('\n', " "));
    failures
        .chain(report.findings.iter().map(annotation))
        .chain([summary])
        .collect()
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Critical => "error",
        Severity::Major => "warning",
        Severity::Minor | Severity::Suggestion => "notice",
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut place = if finding.file.is_empty() {
        String::new()
    } else {
        format!("file={},", property(&finding.file))
    };
    if let (Some(line), Some(end)) = (finding.line, finding.end_line) {
        place += &format!("line={line},endLine={end},");
    }
    let title = property(&format!(
        "{} ({}, {})",
        finding.rule, finding.severity, finding.fingerprint
    ));
    format!(
        "::{level} {place}title={title}::{}\n",
        data(&full_text(finding))
    )
}

fn data(text: &str) -> String {
    inert(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}
