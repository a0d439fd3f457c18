//! Reviews and verdicts as Markdown, for a comment or a job summary.

use super::located::headline;
use super::markup::{block, code, details, prose};
use super::terminal::{place, usage};
use crate::report::{Finding, ReviewReport, TestRun, Verdict, Violation};
use crate::text::count;

const MAX_LISTED: usize = 100;

pub(crate) fn review(report: &ReviewReport) -> String {
    review_with(report, entry)
}

pub(crate) fn entry(it: &Finding) -> String {
    format!("#### {}\n\n{}", code(&it.place()), finding(it, ""))
}

/// The review, with `entry` writing each finding.
pub(crate) fn review_with(report: &ReviewReport, entry: impl Fn(&Finding) -> String) -> String {
    let mut out = format!(
        "## regreen review\n\n{}\n{}",
        prose(&report.summary),
        errors(&report.errors)
    );
    out.extend(
        report
            .metadata
            .proof
            .iter()
            .map(|proof| format!("\n{}\n", prose(proof))),
    );
    for (severity, findings) in report
        .by_severity()
        .iter()
        .rev()
        .filter(|(_, findings)| !findings.is_empty())
    {
        out += &format!(
            "\n### {}: {}\n",
            severity.action(),
            count(findings.len(), &format!("{severity} finding"))
        );
        out.extend(
            findings
                .iter()
                .map(|finding| format!("\n{}", entry(finding))),
        );
    }
    let skipped: Vec<_> = report.files.iter().filter(|file| !file.reviewed).collect();
    if !skipped.is_empty() {
        let rows = skipped.iter().map(|it| {
            format!(
                "{}: {}",
                code(&it.path),
                prose(it.reason.as_deref().unwrap_or_default())
            )
        });
        out += &format!(
            "\n{}",
            details(
                &format!("{} not reviewed", count(skipped.len(), "file")),
                &bullets(rows)
            )
        );
    }
    let model = report.metadata.model.as_deref().zip(report.usage.as_ref());
    out.extend(model.map(|(model, spent)| {
        format!("\n<sub>{}, {}</sub>\n", prose(model), prose(&usage(spent)))
    }));
    out
}

/// One finding without its place. `tag` marks its replacement's code block.
pub(crate) fn finding(finding: &Finding, tag: &str) -> String {
    let mut parts = vec![format!(
        "**{}**: {}\n",
        finding.severity,
        prose(&finding.message)
    )];
    parts.extend(
        (!finding.suggestion.is_empty()).then(|| format!("{}\n", prose(&finding.suggestion))),
    );
    parts.extend(finding.replacement.iter().map(|text| block(tag, text)));
    parts.extend(
        finding
            .convention_ref
            .iter()
            .map(|heading| format!("Convention: {}\n", prose(heading))),
    );
    if let Some(evidence) = &finding.evidence {
        parts.push(format!(
            "**{}**: {}\n",
            if evidence.proven {
                "Proven"
            } else {
                "Unproven"
            },
            prose(&evidence.summary)
        ));
        let shown: String = evidence
            .test
            .iter()
            .chain(&evidence.output)
            .map(|text| block("", text))
            .collect();
        parts.extend((!shown.is_empty()).then(|| details("Evidence", &shown)));
    }
    parts.push(format!(
        "<sub>{} · {}</sub>\n",
        prose(&finding.rule),
        code(&format!("regreen dismiss {}", finding.fingerprint))
    ));
    parts.join("\n")
}

pub(crate) fn verdict(verdict: &Verdict) -> String {
    format!(
        "## regreen verify: {}\n{}{}",
        headline(verdict),
        errors(&verdict.errors),
        verdict_body(verdict)
    )
}

pub(crate) fn verdict_body(verdict: &Verdict) -> String {
    let mut out = violations("Violations", &verdict.violations)
        + &violations("Warnings", &verdict.shown_warnings());
    out += &test_runs(verdict.before.as_ref(), verdict.after.as_ref());
    out.extend(verdict.critic.iter().map(|it| {
        format!(
            "\n**Critic** ({}): {}\n",
            if it.approved { "approves" } else { "objects" },
            prose(&it.reason)
        )
    }));
    out
}

fn violations(title: &str, list: &[Violation]) -> String {
    let row = |it: &Violation| {
        let at = it
            .file
            .as_ref()
            .map(|file| format!(" {}", code(&place(Some(file), it.line))));
        format!(
            "**{}**{}: {}",
            prose(&it.rule),
            at.unwrap_or_default(),
            prose(&it.message)
        )
    };
    if list.is_empty() {
        String::new()
    } else {
        format!("\n### {title}\n\n{}", bullets(list.iter().map(row)))
    }
}

pub(crate) fn test_runs(before: Option<&TestRun>, after: Option<&TestRun>) -> String {
    let runs = [("Before", before), ("After", after)]
        .into_iter()
        .filter_map(|(name, run)| Some(format!("{name}: {}", prose(&run?.message))));
    let mut out = bullets(runs);
    if let Some(run) = after.or(before).filter(|run| !run.failing_tests.is_empty()) {
        let rows = run.failing_tests.iter().map(|it| {
            format!(
                "{}: {}",
                code(&it.id),
                prose(it.message.lines().next().unwrap_or_default())
            )
        });
        out += &format!("\n{}", details("Failing tests", &bullets(rows)));
    }
    let problems = bullets(after.or(before).into_iter().flat_map(problems));
    if !problems.is_empty() {
        out += &format!("\n{}", details("Problems", &problems));
    }
    if out.is_empty() {
        out
    } else {
        format!("\n### Tests\n\n{out}")
    }
}

/// What the checks report, a line each.
pub(super) fn problems(run: &TestRun) -> impl Iterator<Item = String> {
    run.steps
        .iter()
        .flat_map(|step| &step.problems)
        .map(|problem| {
            let place = super::terminal::place(Some(&problem.file), problem.line);
            format!(
                "{}: {}",
                code(&place),
                prose(problem.message.lines().next().unwrap_or_default())
            )
        })
}

pub(crate) fn errors(errors: &[String]) -> String {
    errors
        .iter()
        .map(|error| format!("\n> **Error**: {}\n", prose(error)))
        .collect()
}

/// Each row is already Markdown.
pub(crate) fn bullets(mut rows: impl Iterator<Item = String>) -> String {
    let listed: String = rows
        .by_ref()
        .take(MAX_LISTED)
        .map(|row| format!("- {row}\n"))
        .collect();
    match rows.count() {
        0 => listed,
        more => format!("{listed}- and {more} more\n"),
    }
}
