//! A gate's report as Markdown, for a comment or a job summary.

use super::gate::{headline, mark, resume_command, title, undeclared};
use super::markdown::{bullets, errors};
use super::markup::{code, details, prose};
use super::terminal::{place, usage};
use crate::report::{GateReport, GateReview, GateStatus, Stage, StageStatus};

pub(crate) fn markdown(report: &GateReport) -> String {
    let mut out = format!(
        "## regreen gate: {}\n{}",
        prose(&headline(report)),
        errors(&report.errors)
    );
    out.extend(
        report
            .escalation
            .iter()
            .map(|why| format!("\n> {}\n", prose(why))),
    );
    let (spec, quality) = (
        &report.sub_agents.spec_reviewer,
        &report.sub_agents.quality_reviewer,
    );
    out += &format!(
        "\n| Stage | Status | Reviews |\n|---|---|---|\n| Spec compliance | {} | {} |\n| Code quality | {} | {} |\n",
        spec.status, spec.loops, quality.status, quality.loops
    );
    let latest = [Stage::Spec, Stage::Quality]
        .map(|stage| report.history.iter().rposition(|it| it.stage == stage));
    let section = |index: usize| {
        format!(
            "\n### {}\n\n{}",
            title(report, index),
            review(&report.history[index])
        )
    };
    out.extend(latest.into_iter().flatten().map(section));
    let earlier: String = (0..report.history.len())
        .filter(|index| !latest.contains(&Some(*index)))
        .map(section)
        .collect();
    if !earlier.is_empty() {
        out += &format!("\n{}", details("Earlier reviews", &earlier));
    }
    out.extend(undeclared(report).map(|line| format!("\n{}\n", prose(&line))));
    if report.overall_status != GateStatus::Pass && report.escalation.is_none() {
        out += &format!(
            "\nMend the open points, then run {}.\n",
            code(&resume_command(report))
        );
    }
    out.extend(
        report
            .usage
            .iter()
            .map(|spent| format!("\n<sub>{}</sub>\n", prose(&usage(spent)))),
    );
    out
}

fn review(review: &GateReview) -> String {
    let list = |lines: &[String]| bullets(lines.iter().map(|line| prose(line)));
    let rows = review.requirements.iter().map(|it| {
        let at = it
            .file
            .as_ref()
            .map(|file| format!(" {}", code(&place(Some(file), it.line))));
        format!(
            "**{}**: {}{}",
            it.status,
            prose(&it.requirement),
            at.unwrap_or_default()
        )
    });
    let why = if review.status == StageStatus::Blocked {
        format!(" {}", prose(&review.summary))
    } else {
        String::new()
    };
    let parts = [
        bullets(rows),
        format!("{}{why}\n", mark(review)),
        list(&review.open_points),
        if review.remarks.is_empty() {
            String::new()
        } else {
            format!("Noted, not blocking:\n\n{}", list(&review.remarks))
        },
        review
            .implementer
            .iter()
            .map(|did| format!("The implementer {}\n", prose(did)))
            .collect(),
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
