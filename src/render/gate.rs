//! A gate's report for the terminal.

use std::fmt::Write;

use super::terminal::{
    BOLD, DIM, GREEN, RED, YELLOW, heading, indented, inert, paint, place, usage,
};
use crate::report::{GateReport, GateReview, GateStatus, RequirementStatus, Stage, StageStatus};

pub(crate) fn text(report: &GateReport) -> String {
    let mut out = String::new();
    for (index, review) in report.history.iter().enumerate() {
        out += &heading(&title(report, index));
        for it in &review.requirements {
            let mark = if it.status == RequirementStatus::Met {
                paint(GREEN, "✓")
            } else {
                paint(RED, "✗")
            };
            let at = paint(DIM, place(it.file.as_deref(), it.line));
            let _ = writeln!(out, "  {mark} {}  {at}", inert(&it.requirement));
        }
        for remark in &review.remarks {
            out += &indented(&format!("· {remark}"), 2);
        }
        let colour = if review.status == StageStatus::Pass {
            GREEN
        } else {
            RED
        };
        let _ = writeln!(out, "{}", paint(colour, closing_line(review)));
        if let Some(did) = &review.implementer {
            let _ = writeln!(out, "{}", paint(DIM, format!("The implementer {did}")));
        }
    }
    out.push('\n');
    if let Some(line) = undeclared(report) {
        let _ = writeln!(out, "{}", paint(YELLOW, line));
    }
    let passed = report.overall_status == GateStatus::Pass;
    let spent = report
        .usage
        .as_ref()
        .map(|spent| format!("  {}", paint(DIM, usage(spent))))
        .unwrap_or_default();
    let _ = writeln!(
        out,
        "{}{spent}",
        paint(if passed { GREEN } else { RED }.bold(), headline(report))
    );
    match &report.escalation {
        Some(why) => out += &indented(why, 0),
        None if passed => {}
        None => {
            out += &format!(
                "Mend the open points, then run {}\n",
                paint(BOLD, resume_command(report))
            )
        }
    }
    out.trim_start_matches('\n').to_owned()
}

pub(super) fn headline(report: &GateReport) -> String {
    let outcome = match report.overall_status {
        GateStatus::Pass => "passed the gate",
        _ if report.is_blocked() => "is blocked",
        _ => "failed the gate",
    };
    format!("Task {} {outcome}", report.task_id)
}

/// "Spec compliance, review 2".
pub(super) fn title(report: &GateReport, index: usize) -> String {
    let stage = report.history[index].stage;
    let number = report.history[..=index]
        .iter()
        .filter(|review| review.stage == stage)
        .count();
    format!(
        "{}, review {number}",
        if stage == Stage::Spec {
            "Spec compliance"
        } else {
            "Code quality"
        }
    )
}

pub(super) fn mark(review: &GateReview) -> &'static str {
    match (review.status, review.stage) {
        (StageStatus::Pass, Stage::Spec) => "✅ compliant",
        (StageStatus::Pass, _) => "✅ approved",
        (StageStatus::Fail, Stage::Spec) => "❌ gaps:",
        (StageStatus::Fail, _) => "❌ issues:",
        _ => "⛔ blocked:",
    }
}

fn closing_line(review: &GateReview) -> String {
    match review.status {
        StageStatus::Pass => mark(review).into(),
        StageStatus::Fail => format!("{} {}", mark(review), review.open_points.join(";\n   ")),
        _ => format!("{} {}", mark(review), review.summary),
    }
}

pub(super) fn undeclared(report: &GateReport) -> Option<String> {
    let files = &report.undeclared_files;
    (!files.is_empty()).then(|| {
        format!(
            "Also changed and reviewed, though the task does not name them: {}",
            files.join(", ")
        )
    })
}

pub(super) fn resume_command(report: &GateReport) -> String {
    format!("regreen gate --resume {}", report.run_id)
}
