//! A review for the terminal: each finding with its code, by severity or by file.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::Style;
use serde::Deserialize;

use super::terminal::{
    BOLD, CYAN, DIM, GREEN, RED, YELLOW, heading, indented, inert, paint, usage,
};
use crate::report::{Finding, ReviewReport, Severity};
use crate::text::count;

const MAX_PATHS: usize = 4;

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Grouping {
    #[default]
    Severity,
    File,
}

pub(crate) fn text(report: &ReviewReport, grouping: Grouping) -> String {
    let groups: Vec<(String, Vec<&Finding>)> = match grouping {
        Grouping::Severity => report
            .by_severity()
            .into_iter()
            .rev()
            .map(|(it, all)| (it.action().into(), all))
            .collect(),
        Grouping::File => report
            .by_file()
            .into_iter()
            .map(|(file, all)| (file.into(), all))
            .collect(),
    };
    let mut out = String::new();
    for (title, findings) in groups.iter().filter(|(_, findings)| !findings.is_empty()) {
        out += &heading(title);
        out.extend(findings.iter().map(|it| format!("\n{}", finding(it))));
    }
    let mut skipped: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in report.files.iter().filter(|file| !file.reviewed) {
        skipped
            .entry(file.reason.as_deref().unwrap_or_default())
            .or_default()
            .push(&file.path);
    }
    out.extend((!skipped.is_empty()).then(|| heading("Not reviewed")));
    for (reason, paths) in skipped {
        let named = if paths.len() > MAX_PATHS {
            count(paths.len(), "file")
        } else {
            paths.join(", ")
        };
        let _ = writeln!(
            out,
            "  {} {}",
            inert(&named),
            paint(DIM, format!("({reason})"))
        );
    }
    let colour = match report {
        _ if report.has_blocking() || !report.errors.is_empty() => RED,
        _ if report.truncated || !report.findings.is_empty() => YELLOW,
        _ => GREEN,
    };
    let _ = writeln!(out, "\n{}", paint(colour.bold(), &report.summary));
    let spent = report
        .metadata
        .model
        .iter()
        .zip(&report.usage)
        .map(|(model, spent)| format!("{model}: {}", usage(spent)));
    out.extend(
        report
            .metadata
            .proof
            .iter()
            .cloned()
            .chain(spent)
            .map(|line| paint(DIM, line) + "\n"),
    );
    out.trim_start_matches('\n').into()
}

fn finding(finding: &Finding) -> String {
    let colour = match finding.severity {
        Severity::Critical => RED,
        Severity::Major => YELLOW,
        Severity::Minor | Severity::Suggestion => CYAN,
    };
    let (severity, name) = (
        paint(colour.bold(), finding.severity.name()),
        format!("{} {}", finding.rule, finding.fingerprint),
    );
    let mut out = format!(
        "  {severity} {}  {}\n",
        paint(BOLD, finding.place()),
        paint(DIM, name)
    );
    out += &indented(&finding.message, 2);
    out += &snippet(finding, colour);
    let mut note = |label: &str, style: Style, text: &str| {
        let _ = writeln!(
            out,
            "  {} {}",
            paint(style, label),
            indented(text, 4).trim()
        );
    };
    if !finding.suggestion.is_empty() {
        note("Fix:", GREEN, &finding.suggestion);
    }
    if let Some(heading) = &finding.convention_ref {
        note("Convention:", CYAN, heading);
    }
    if let Some(evidence) = &finding.evidence {
        note(
            if evidence.proven {
                "Proven:"
            } else {
                "Unproven:"
            },
            if evidence.proven { colour } else { DIM },
            &evidence.summary,
        );
        out.extend(
            evidence
                .test
                .iter()
                .chain(&evidence.output)
                .map(|text| paint(DIM, indented(text, 6).trim_end()) + "\n"),
        );
    }
    out
}

fn snippet(finding: &Finding, colour: Style) -> String {
    let (Some(snippet), Some(first), Some(last)) =
        (&finding.snippet, finding.line, finding.end_line)
    else {
        return String::new();
    };
    let width = (last + 1).to_string().len() + 4;
    let row = |margin: String, bar: String, code: String| {
        format!("{} {bar} {code}\n", paint(DIM, format!("{margin:>width$}")))
    };
    let (mut out, mut after) = (String::new(), String::new());
    for (number, line) in (snippet.start_line..).zip(snippet.text.lines()) {
        let shown = match (first..=last).contains(&number) {
            true => row(number.to_string(), paint(colour, "┃"), inert(line)),
            false => row(number.to_string(), paint(DIM, "│"), paint(DIM, line)),
        };
        *(if number > last { &mut after } else { &mut out }) += &shown;
    }
    let replacement = finding.replacement.iter().flat_map(|text| text.lines());
    out.extend(replacement.map(|line| row(String::new(), paint(GREEN, "+"), paint(GREEN, line))));
    out + &after
}
