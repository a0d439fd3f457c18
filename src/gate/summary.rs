//! Turns a run's history into its report.

use super::run::Run;
use super::step::{self, MAX_LOOPS, verdicts};
use crate::git::{ChangeSet, path};
use crate::report::{
    GateReport, GateStages, GateStatus, QualityStage, SpecStage, Stage, StageStatus,
};

/// Why a call stopped.
pub(super) enum StopReason {
    Passed,
    /// There are open points and reviews left, and the caller is the implementer.
    Waiting,
    /// This stage could reach no verdict, for this reason.
    Blocked(Stage, String),
    OutOfLoops(Stage),
    /// Completes "the implementer ...".
    Abandoned(String),
}

pub(super) fn report(run: &Run, change: &ChangeSet, ending: &StopReason) -> GateReport {
    let latest = |stage| verdicts(&run.history).rfind(|review| review.stage == stage);
    let tree = super::run::digest(change);
    let status = |stage| match (ending, latest(stage)) {
        (StopReason::Blocked(blocked, _), _) if *blocked == stage => StageStatus::Blocked,
        (StopReason::OutOfLoops(spent), _) if *spent == stage => StageStatus::Fail,
        (_, Some(review))
            if stage == Stage::Spec
                || review.status == StageStatus::Fail
                || review.tree == tree =>
        {
            review.status
        }
        _ => StageStatus::Skipped,
    };
    let notes = match (ending, latest(Stage::Spec)) {
        (StopReason::Blocked(Stage::Spec, why), _) => why.clone(),
        (_, Some(review)) if review.open_points.is_empty() => review.summary.clone(),
        (_, review) => review
            .map(|review| review.open_points.join("; "))
            .unwrap_or_default(),
    };
    let issues = latest(Stage::Quality)
        .into_iter()
        .flat_map(|review| review.open_points.iter().chain(&review.remarks));
    let declared = |file: &&String| {
        run.task
            .changed_files
            .iter()
            .any(|named| path::is_under(file, named))
    };
    let undeclared = change
        .files
        .iter()
        .map(|file| &file.path)
        .filter(|file| !run.task.changed_files.is_empty() && !declared(file));
    GateReport {
        diff: String::new(),
        team: GateReport::TEAM.into(),
        run_id: run.id.clone(),
        task_id: run.task_id(),
        overall_status: if matches!(ending, StopReason::Passed) {
            GateStatus::Pass
        } else {
            GateStatus::Fail
        },
        sub_agents: GateStages {
            spec_reviewer: SpecStage {
                status: status(Stage::Spec),
                loops: step::loops(&run.history, Stage::Spec),
                notes,
            },
            quality_reviewer: QualityStage {
                status: status(Stage::Quality),
                loops: step::loops(&run.history, Stage::Quality),
                issues_noted: issues.cloned().collect(),
            },
        },
        history: run.history.clone(),
        escalation: escalation(run, ending),
        base: run.base.clone(),
        undeclared_files: undeclared.cloned().collect(),
        usage: None,
        errors: Vec::new(),
    }
}

fn escalation(run: &Run, ending: &StopReason) -> Option<String> {
    let why = match ending {
        StopReason::Passed | StopReason::Waiting => return None,
        StopReason::Blocked(stage, why) => {
            format!(
                "The {stage} review is blocked: {}",
                why.trim_end_matches('.')
            )
        }
        StopReason::OutOfLoops(stage) => {
            format!("The {stage} stage has had its {MAX_LOOPS} reviews without a lasting pass")
        }
        StopReason::Abandoned(how) => format!("The implementer {}", how.trim_end_matches('.')),
    };
    let open = verdicts(&run.history)
        .next_back()
        .map(|review| review.open_points.join("; "))
        .unwrap_or_default();
    Some(if open.is_empty() {
        format!("{why}.")
    } else {
        format!("{why}. Still open: {open}")
    })
}
