//! SARIF 2.1.0, as GitHub's code scanning and editors read it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::located::{Located, full_text};
use crate::git::path;
use crate::report::{Finding, Severity};

pub(crate) fn log(report: &Located<'_>) -> String {
    let mut rules: Vec<&str> = report
        .findings
        .iter()
        .map(|finding| &*finding.rule)
        .collect();
    rules.sort_unstable();
    rules.dedup();
    let notice = |text: &String| json!({ "level": "error", "message": message(text) });
    let rule =
        |id: &&str| json!({ "id": id, "shortDescription": { "text": id.replace('-', " ") } });
    let run = json!({
        "tool": { "driver": { "name": "regreen", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(rule).collect::<Value>() } },
        "invocations": [{
            "executionSuccessful": report.failures.is_empty(),
            "toolExecutionNotifications": report.failures.iter().map(notice).collect::<Value>(),
        }],
        "results": report.findings.iter().map(|finding| result(finding, &rules)).collect::<Value>(),
    });
    format!(
        "{:#}\n",
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run] })
    )
}

fn result(finding: &Finding, rules: &[&str]) -> Value {
    // Code scanning refuses a result with no location.
    let artifact =
        json!({ "uri": if finding.file.is_empty() { ".".into() } else { uri(&finding.file) } });
    let region =
        json!({ "startLine": finding.line.unwrap_or(1), "endLine": finding.end_line.unwrap_or(1) });
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.partition_point(|rule| *rule < &*finding.rule),
        "level": match finding.severity {
            Severity::Critical => "error",
            Severity::Major => "warning",
            Severity::Minor | Severity::Suggestion => "note",
        },
        "message": message(&full_text(finding)),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact, "region": region } }],
        "partialFingerprints": { "regreen/v1": finding.fingerprint },
        "properties": { "severity": finding.severity },
    });
    if let Some(text) = &finding.replacement {
        let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": text } });
        result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": artifact, "replacements": [replacement] }] }]);
    }
    result
}

/// SARIF reads `[text](target)` in a message as a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

pub(crate) fn uri(file: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    percent_encode(&path::to_bytes(file), ESCAPED).to_string()
}
