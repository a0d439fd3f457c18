//! A repair for the terminal: the failure, the cause, the patch and the evidence.

use std::fmt::Write;

use super::terminal::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, heading, inert, paint};
use crate::report::{Difference, FixReport, FixStatus};
use crate::text::count;

const SUSPECTS_SHOWN: usize = 5;
const NAMES_SHOWN: usize = 5;
const CULPRIT_LINES: usize = 12;

pub(crate) fn text(report: &FixReport) -> String {
    let mut out = String::new();
    if report.status != FixStatus::AlreadyGreen {
        out += &failures(report);
        out.extend(
            report
                .before
                .iter()
                .map(|before| super::plan::checks(&before.steps)),
        );
    }
    out += &cause(report);
    out += &patches(report);
    if report.status != FixStatus::Error {
        out += &conclusion(report);
    }
    out.extend(
        report
            .pull_request
            .iter()
            .map(|address| format!("Pull request: {}\n", inert(address))),
    );
    out.trim_start_matches('\n').to_owned()
}

fn failures(report: &FixReport) -> String {
    let Some(before) = report.before.as_ref().filter(|before| before.failures > 0) else {
        return String::new();
    };
    let set_aside = [
        (&report.flaky_tests, "flaky"),
        (&report.old_failures, "already failing on the base"),
        (&report.known_failures, "known to fail"),
    ];
    let mut out = format!(
        "{}  {}\n",
        paint(BOLD, "Tests"),
        paint(DIM, &before.message)
    );
    out += &terminal::failures(before, |id| {
        set_aside
            .iter()
            .all(|(ids, _)| !ids.iter().any(|other| other == id))
    });
    for (ids, why) in set_aside {
        for id in ids.iter().take(NAMES_SHOWN) {
            let _ = writeln!(
                out,
                "  {} {}  {}",
                paint(YELLOW, "~"),
                inert(id),
                paint(DIM, why)
            );
        }
        if ids.len() > NAMES_SHOWN {
            let _ = writeln!(
                out,
                "  {}",
                paint(DIM, format!("and {} more {why}", ids.len() - NAMES_SHOWN))
            );
        }
    }
    out
}

fn cause(report: &FixReport) -> String {
    let mut out = String::new();
    if !report.culprits.is_empty() {
        out += &heading("Broken by");
    }
    for culprit in &report.culprits {
        let end = if culprit.line_end > culprit.line_start {
            format!("-{}", culprit.line_end)
        } else {
            String::new()
        };
        let _ = writeln!(
            out,
            "  {}",
            paint(
                CYAN,
                format!("{}:{}{end}", culprit.file, culprit.line_start)
            )
        );
        for line in culprit.diff.lines().take(CULPRIT_LINES) {
            let _ = writeln!(
                out,
                "  {}",
                paint(if line.starts_with('+') { GREEN } else { RED }, line)
            );
        }
        if let Some(more) = culprit
            .diff
            .lines()
            .count()
            .checked_sub(CULPRIT_LINES)
            .filter(|more| *more > 0)
        {
            let _ = writeln!(
                out,
                "  {}",
                paint(DIM, format!("and {}", count(more, "more line")))
            );
        }
    }
    if !report.causes.is_empty() {
        out += &heading("Cause");
        out.extend(report.causes.iter().map(|it| terminal::indented(it, 2)));
    }
    if shows_suspects(report) {
        out += &heading("Suspect lines");
        let shown = || {
            report
                .suspects
                .iter()
                .take(SUSPECTS_SHOWN)
                .map(|one| (format!("{}:{}", one.file, one.line), one))
        };
        let width = shown()
            .map(|(place, _)| place.chars().count())
            .max()
            .unwrap_or_default();
        for (place, suspect) in shown() {
            let score = paint(DIM, format!("{:.2}", suspect.score));
            let _ = writeln!(
                out,
                "  {score}  {}  {}",
                paint(CYAN, format!("{place:width$}")),
                inert(&suspect.code)
            );
        }
    }
    out
}

/// A proven patch says where the fault was, and outdated tests show none.
pub(super) fn shows_suspects(report: &FixReport) -> bool {
    !report.suspects.is_empty() && !matches!(report.status, FixStatus::Fixed | FixStatus::Outdated)
}

fn patches(report: &FixReport) -> String {
    let mut out = String::new();
    if let Some(patch) = &report.patch {
        out += &(heading("Patch") + &terminal::diff(patch));
    }
    for (patch, number) in report.alternatives.iter().zip(1..) {
        let changed_lines: Vec<&str> = patch
            .lines()
            .filter(|line| !line.starts_with(' '))
            .collect();
        out += &(heading(&format!("Alternative {number}"))
            + &terminal::diff(&changed_lines.join("\n")));
    }
    if report.patch.is_none() {
        return out;
    }
    out += &differences(report);
    out += &heading("Evidence");
    if let Some(after) = &report.after {
        let mark = match after.failures {
            0 => paint(GREEN, "✓"),
            _ => paint(YELLOW, "?"),
        };
        let _ = writeln!(
            out,
            "  {mark} In a fresh sandbox: {}.",
            inert(&after.message)
        );
    }
    let critic = report
        .verdict
        .iter()
        .flat_map(|verdict| &verdict.critic)
        .map(|critic| format!("The critic: {}", critic.reason));
    for fact in report.evidence.iter().cloned().chain(critic) {
        let _ = writeln!(out, "  {} {}", paint(GREEN, "✓"), inert(&fact));
    }
    for doubt in &report.doubts {
        let _ = writeln!(out, "  {} But {}.", paint(YELLOW, "?"), inert(doubt));
    }
    out
}

pub(super) const DIFFERENCES: &str = "What the tests leave open";

fn differences(report: &FixReport) -> String {
    let mut out = String::new();
    if !report.differences.is_empty() {
        out += &heading(DIFFERENCES);
    }
    for difference in &report.differences {
        let results = labelled_results(difference);
        let width = results
            .iter()
            .map(|(label, _)| label.len())
            .max()
            .unwrap_or_default();
        let _ = writeln!(out, "  {}", paint(CYAN, &difference.input));
        for (label, result) in results {
            let _ = writeln!(
                out,
                "    {}  {}",
                paint(DIM, format!("{label:width$}")),
                inert(result)
            );
        }
    }
    out
}

/// Each result of the call, after the name of the code that gave it.
pub(super) fn labelled_results(difference: &Difference) -> Vec<(String, &str)> {
    let mut results = vec![
        ("before".to_owned(), &*difference.before),
        ("patch".to_owned(), &*difference.with_patch),
    ];
    for (result, number) in difference.with_alternatives.iter().zip(1..) {
        results.extend(
            result
                .as_deref()
                .map(|it| (format!("alternative {number}"), it)),
        );
    }
    results
}

pub(crate) fn title(status: FixStatus) -> &'static str {
    match status {
        FixStatus::AlreadyGreen => "Already green",
        FixStatus::Fixed => "Fixed",
        FixStatus::Suggested => "Suggested",
        FixStatus::Outdated => "Outdated",
        FixStatus::Incomplete => "Incomplete",
        FixStatus::NotFixed => "Not fixed",
        FixStatus::Flaky => "Flaky",
        FixStatus::Error => "Error",
    }
}

/// The start of the run's id, which is enough for `regreen apply`.
pub(crate) fn short_id(report: &FixReport) -> &str {
    report.run_id.get(..8).unwrap_or(&report.run_id)
}

fn conclusion(report: &FixReport) -> String {
    let colour = match report.status {
        FixStatus::AlreadyGreen | FixStatus::Fixed => GREEN,
        FixStatus::NotFixed | FixStatus::Error => RED,
        _ => YELLOW,
    };
    let mut out = format!(
        "\n{} {}\n",
        paint(colour.bold(), format!("{}.", title(report.status))),
        inert(&report.summary)
    );
    let apply = format!("regreen apply {}", short_id(report));
    let next = match (&report.commit, report.applied, &report.patch) {
        (Some(commit), ..) => format!("Committed as {}.", commit.get(..10).unwrap_or(commit)),
        (_, true, _) => "It is in your working tree; `regreen undo` takes it back.".into(),
        (.., Some(_)) if report.alternatives.is_empty() => {
            format!("Nothing was changed; `{apply}` applies it.")
        }
        (.., Some(_)) => {
            format!("Nothing was changed; `{apply}` applies it, or with `--alternative N` another.")
        }
        _ => String::new(),
    };
    out += &terminal::indented(&next, 0);
    if let Some(step) = &report.next_step {
        out += &terminal::indented(&format!("Next: {step}"), 0);
    }
    let metrics = &report.metrics;
    let facts = [
        Some(format!("{:.1}s", metrics.duration_ms as f64 / 1000.0)),
        (metrics.candidates > 0).then(|| format!("{} tried", count(metrics.candidates, "edit"))),
        report.usage.as_ref().map(terminal::usage),
        report.runner.clone(),
        report
            .sandbox
            .as_ref()
            .map(|sandbox| format!("sandbox: {sandbox}")),
    ];
    out + &paint(
        DIM,
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
    ) + "\n"
}
