//! A coding agent's stop hook: judges its work, and sends it back with the reasons a few times at most.

mod prose;
mod state;

use std::fmt::Write;

use self::state::HookState;
use crate::error::Result;
use crate::git::{ChangeSet, Snapshot};
use crate::job::Job;
use crate::judge::{self, JudgeOptions, Policy};
use crate::render::terminal::place;
use crate::report::Violation;
use crate::review::{ReviewOptions, review_change};
use crate::rules::RuleId;
use crate::sandbox::Trust;

use crate::text::{clip, count};

/// Stops that are blocked in a row before the agent is let go.
const MAX_BLOCKS: usize = 3;
const MAX_REASONS: usize = 15;

#[derive(Debug, PartialEq)]
pub(crate) enum StopDecision {
    Allow,
    /// The agent may stop, but its user should hear this.
    AllowAndWarn(String),
    Block(String),
}

/// `session` tells the agents in one repository apart.
pub(crate) fn stop(job: Job, session: &str) -> Result<StopDecision> {
    job.repo.require_no_conflicts()?;
    let mut state = HookState::open(&job.state_dir, session);
    let change = job.repo.changes(start(&job, &state)?, Snapshot::WorkTree)?;
    let job = &job.trusting(&change.old)?;
    state.consider(&change);
    // The hook runs after every reply, and most replies change nothing.
    if change.files.is_empty() || state.has_approved_this_change() {
        return state.let_go(true).map(|()| StopDecision::Allow);
    }
    let (objections, gaps) = examine(job, &change)?;
    if objections.is_empty() {
        state.let_go(true)?;
        let gaps: String = gaps
            .iter()
            .map(|gap| format!("\n- {}", job.masker.mask(&clip(&gap.message, 600))))
            .collect();
        return Ok(match gaps.is_empty() {
            true => StopDecision::Allow,
            false => StopDecision::AllowAndWarn(format!(
                "regreen found no fault, but could not prove all of this work:{gaps}"
            )),
        });
    }
    let describe = |it: &Violation| {
        format!(
            "{}: {} ({})",
            place(it.file.as_deref(), it.line),
            clip(it.message.trim(), 1200),
            it.rule
        )
    };
    let reasons: Vec<String> = objections.iter().map(describe).collect();
    let mut list = String::new();
    for reason in reasons.iter().take(MAX_REASONS) {
        let _ = write!(list, "\n- {}", job.masker.mask(reason));
    }
    if reasons.len() > MAX_REASONS {
        let _ = write!(list, "\n- and {} more", reasons.len() - MAX_REASONS);
    }
    let problems = count(reasons.len(), "problem");
    if state.blocks() >= MAX_BLOCKS {
        state.let_go(false)?;
        let warning = format!(
            "regreen sent the work back {MAX_BLOCKS} times, and it still has {problems}:{list}"
        );
        return Ok(StopDecision::AllowAndWarn(warning));
    }
    // A block that could not be counted could repeat for ever, so a failure here lets the agent go.
    state.count_block()?;
    Ok(StopDecision::Block(format!(
        "regreen found {problems} in the work on this branch:{list}\n\nMend the cause in the code. Do not skip, \
         weaken or special-case a test. If the user asked for one of these, or it is not yours, tell them so."
    )))
}

/// On the main branch itself the merge base is `HEAD`, and a commit would hide the work. There it starts at what
/// has been pushed, or else where this conversation first found it.
fn start(job: &Job, state: &HookState) -> Result<Snapshot> {
    let repo = &job.repo;
    let elsewhere =
        |base: &String| job.config.base.is_some() || repo.current_branch().as_ref() != Some(base);
    if let Some(base) = job
        .base()
        .filter(|base| repo.head().is_some() && elsewhere(base))
    {
        return repo.merge_base(&base, "HEAD").map(Snapshot::Commit);
    }
    let mut earlier = ["@{upstream}"].into_iter().chain(state.start());
    Ok(earlier
        .find_map(|name| repo.merge_base(name, "HEAD").ok())
        .map_or_else(|| repo.head_snapshot(), Snapshot::Commit))
}

/// What is against the change, and what went untested.
fn examine(job: &Job, change: &ChangeSet) -> Result<(Vec<Violation>, Vec<Violation>)> {
    let verdict = if prose::is_all_of(change) {
        judge::examine_untested(job, change.clone())?.verdict
    } else if !job.planner().has_tests()? {
        let mut verdict = judge::examine_untested(job, change.clone())?.verdict;
        verdict.warnings.push(judge::no_tests_warning());
        verdict
    } else {
        judge::judge_change(
            job,
            change.clone(),
            &JudgeOptions::new(Policy::Feature, Trust::OwnCheckout),
        )?
    };
    let review = review_change(job, change, None, &ReviewOptions::default())?;
    let grave = review.findings.iter().filter(|it| {
        review
            .metadata
            .fail_on
            .is_some_and(|bar| it.severity >= bar)
    });
    // The judge has ruled on the tests.
    let findings = grave
        .filter(|it| !it.is(RuleId::WeakenedTest))
        .map(|it| Violation {
            rule: it.rule.clone(),
            file: Some(it.file.clone()),
            line: it.line,
            message: format!("{} {}", it.message, it.suggestion),
        });
    let gaps = verdict.warnings.into_iter().filter(judge::is_about_a_gap);
    Ok((
        verdict.violations.into_iter().chain(findings).collect(),
        gaps.collect(),
    ))
}
