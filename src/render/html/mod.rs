//! One self-contained page for a review, a verdict, a fix or a gate.

mod diff;
mod page;

use self::page::{Page, badge, code, list, pre, prose, section};
use super::fix::{DIFFERENCES, labelled_results};
use super::located::Located;
use super::terminal::{place, usage};
use crate::report::{
    Finding, FixReport, FixStatus, GateReport, GateStatus, RequirementStatus, ReviewReport, Stage,
    StageStatus, TestRun, Verdict,
};

pub(crate) fn review(report: &ReviewReport) -> String {
    let about = &report.metadata;
    let status = match report {
        _ if !report.success => ("critical", "Unfinished"),
        _ if report.has_blocking() => ("critical", "Changes needed"),
        _ if !report.findings.is_empty() => ("major", "Has findings"),
        _ => ("good", "No findings"),
    };
    let skipped = report.files.iter().filter(|file| !file.reviewed);
    let skipped = skipped.map(|it| {
        format!(
            "{} <small>{}</small>",
            code(&it.path),
            prose(it.reason.as_deref().unwrap_or_default())
        )
    });
    let facts = vec![
        ("Branch", about.branch.clone()),
        ("Base", about.base.clone()),
        ("Commit", short(about.head_commit.as_deref())),
        (
            "Time",
            about
                .time
                .get(..16)
                .map(|time| time.replace('T', " ") + " UTC"),
        ),
        ("Model", about.model.clone()),
        ("Spent", report.usage.as_ref().map(usage)),
        ("Proof", about.proof.clone()),
    ];
    let body = change(report.diff.as_deref().unwrap_or_default(), &report.findings)
        + &section("Not reviewed", list(skipped));
    Page {
        command: "review",
        status,
        summary: &report.summary,
        facts,
        errors: &report.errors,
        findings: &report.findings,
        body,
    }
    .render()
}

pub(crate) fn verdict(verdict: &Verdict) -> String {
    let located = Located::from(verdict);
    let body = tests(verdict.before.as_ref(), verdict.after.as_ref())
        + &critic(Some(verdict))
        + &change(&verdict.diff, &located.findings);
    let status = (
        if verdict.approved { "good" } else { "critical" },
        &*located.summary,
    );
    let summary = format!(
        "{}, {}.",
        crate::text::count(verdict.violations.len(), "violation"),
        crate::text::count(verdict.shown_warnings().len(), "warning")
    );
    let facts = vec![("Spent", verdict.usage.as_ref().map(usage))];
    Page {
        command: "verify",
        status,
        summary: &summary,
        facts,
        errors: &verdict.errors,
        findings: &located.findings,
        body,
    }
    .render()
}

pub(crate) fn fix(report: &FixReport) -> String {
    let tone = match report.status {
        FixStatus::AlreadyGreen | FixStatus::Fixed => "good",
        FixStatus::Suggested | FixStatus::Outdated | FixStatus::Incomplete | FixStatus::Flaky => {
            "major"
        }
        FixStatus::NotFixed | FixStatus::Error => "critical",
    };
    let findings = report
        .verdict
        .as_ref()
        .map(|verdict| Located::from(verdict).findings)
        .unwrap_or_default();
    let reasons = marked("good", "evidence", &report.evidence).chain(marked(
        "major",
        "doubt",
        &report.doubts,
    ));
    let culprits = report
        .culprits
        .iter()
        .map(|it| code(&place(Some(&it.file), Some(it.line_start))) + &pre(&it.diff));
    let suspects = report.suspects.iter().map(|it| {
        format!(
            "{} {} {}",
            badge("plain", &format!("{:.2}", it.score)),
            code(&place(Some(&it.file), Some(it.line))),
            pre(&it.code)
        )
    });
    let diagnosis = marked("plain", "cause", &report.causes).chain(marked(
        "good",
        "next",
        report.next_step.as_slice(),
    ));
    let set_aside = marked("major", "flaky", &report.flaky_tests)
        .chain(marked("plain", "fails on the base", &report.old_failures))
        .chain(marked("plain", "excused", &report.known_failures));
    let alternatives = (1..)
        .zip(&report.alternatives)
        .map(|(number, patch)| section(&format!("Alternative {number}"), diff::files(patch, &[])));
    let differences = report.differences.iter().map(|difference| {
        let results = labelled_results(difference).into_iter();
        let results =
            results.map(|(label, result)| format!("{} {}", badge("plain", &label), code(result)));
        code(&difference.input) + &list(results)
    });
    let body = [
        change(report.patch.as_deref().unwrap_or_default(), &findings),
        section("Evidence", list(reasons)),
        critic(report.verdict.as_ref()),
        tests(report.before.as_ref(), report.after.as_ref()),
        section("Set aside", list(set_aside)),
        section("Diagnosis", list(diagnosis)),
        section("What broke the tests", list(culprits)),
        section("Suspect lines", list(suspects)),
        alternatives.collect(),
        section(DIFFERENCES, list(differences)),
    ];
    let metrics = &report.metrics;
    let facts = vec![
        ("Run", short(Some(&report.run_id))),
        (
            "Engine",
            report
                .engine
                .map(|engine| format!("{engine:?}").to_lowercase()),
        ),
        ("Edits tried", Some(metrics.candidates.to_string())),
        (
            "Agent's iterations",
            (metrics.iterations > 0).then(|| metrics.iterations.to_string()),
        ),
        (
            "Time",
            Some(format!("{:.1} s", metrics.duration_ms as f64 / 1000.0)),
        ),
        ("Runner", report.runner.clone()),
        ("Sandbox", report.sandbox.clone()),
        ("Spent", report.usage.as_ref().map(usage)),
        ("Pull request", report.pull_request.clone()),
    ];
    let status = (tone, super::fix::title(report.status));
    Page {
        command: "fix",
        status,
        summary: &report.summary,
        facts,
        errors: &report.errors,
        findings: &findings,
        body: body.concat(),
    }
    .render()
}

pub(crate) fn gate(report: &GateReport) -> String {
    let tone = |status| match status {
        StageStatus::Pass => "good",
        StageStatus::Fail => "critical",
        StageStatus::Blocked => "major",
        StageStatus::Skipped => "plain",
    };
    let latest = |stage| report.history.iter().rfind(|review| review.stage == stage);
    let requirements = latest(Stage::Spec)
        .into_iter()
        .flat_map(|review| &review.requirements)
        .map(|it| {
            let tone = if it.status == RequirementStatus::Met {
                "good"
            } else {
                "critical"
            };
            let at = code(&place(it.file.as_deref(), it.line));
            format!(
                "{} {} <small>{at} {}</small>",
                badge(tone, &it.status.to_string()),
                prose(&it.requirement),
                prose(&it.note)
            )
        });
    let history = report.history.iter().enumerate().map(|(index, review)| {
        let points = marked("critical", "open", &review.open_points)
            .chain(marked("plain", "remark", &review.remarks))
            .chain(marked(
                "minor",
                "implementer",
                review.implementer.as_slice(),
            ));
        let outcome = badge(tone(review.status), &review.status.to_string());
        format!(
            "{outcome} <b>{}</b> {}{}",
            prose(&super::gate::title(report, index)),
            prose(&review.summary),
            list(points)
        )
    });
    let findings = latest(Stage::Quality).map_or(&[][..], |review| &review.findings);
    let body = section("Requirements", list(requirements))
        + &section("History", list(history))
        + &change(&report.diff, findings);
    let (spec, quality) = (
        &report.sub_agents.spec_reviewer,
        &report.sub_agents.quality_reviewer,
    );
    let stage = |status, loops| Some(format!("{status}, {}", crate::text::count(loops, "loop")));
    let facts = vec![
        ("Task", Some(report.task_id.clone())),
        ("Spec", stage(spec.status, spec.loops)),
        ("Quality", stage(quality.status, quality.loops)),
        ("Run", Some(report.run_id.clone())),
        ("Base", short(report.base.as_deref())),
        ("Spent", report.usage.as_ref().map(usage)),
    ];
    let status = match report.overall_status {
        GateStatus::Pass => ("good", "Passed"),
        _ if report.is_blocked() => ("major", "Blocked"),
        _ => ("critical", "Failed"),
    };
    let summary = report.escalation.as_deref().unwrap_or(&spec.notes);
    Page {
        command: "gate",
        status,
        summary,
        facts,
        errors: &report.errors,
        findings,
        body,
    }
    .render()
}

fn change(patch: &str, findings: &[Finding]) -> String {
    section("Findings", diff::index(findings))
        + &section("The change", diff::files(patch, findings))
}

fn marked<'a>(
    tone: &'a str,
    label: &'a str,
    texts: &'a [String],
) -> impl Iterator<Item = String> + 'a {
    texts
        .iter()
        .map(move |text| format!("{} {}", badge(tone, label), prose(text)))
}

fn tests(before: Option<&TestRun>, after: Option<&TestRun>) -> String {
    let item = |(name, run): (&str, Option<&TestRun>)| {
        let run = run?;
        let failures = run.failing_tests.iter().map(|it| {
            format!(
                "<details><summary>{}</summary>{}</details>",
                code(&it.id),
                pre(&it.message)
            )
        });
        let tone = if run.failures > 0 {
            "critical"
        } else if run.exit_code == Some(0) {
            "good"
        } else {
            "plain"
        };
        Some(format!(
            "{} {}{}",
            badge(tone, name),
            prose(&run.message),
            list(failures)
        ))
    };
    section(
        "Tests",
        list(
            [("before", before), ("after", after)]
                .into_iter()
                .filter_map(item),
        ),
    )
}

fn critic(verdict: Option<&Verdict>) -> String {
    let opinion = verdict
        .and_then(|verdict| verdict.critic.as_ref())
        .map(|it| {
            format!(
                "{} {}",
                if it.approved {
                    badge("good", "approves")
                } else {
                    badge("critical", "objects")
                },
                prose(&it.reason)
            )
        });
    section("Critic", list(opinion))
}

fn short(id: Option<&str>) -> Option<String> {
    id?.get(..8).map(String::from)
}
