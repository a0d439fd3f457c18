//! A coding agent's stop hook: judges its work, and sends it back with the reasons a few times at most.

mod prose;
mod scope;
mod state;

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use self::state::{HookState, Turn, user_config_digest};
use crate::error::Result;
use crate::git::{ChangeSet, Snapshot};
use crate::job::Job;
use crate::judge::{self, JudgeOptions, Policy};
use crate::render::terminal::place;
use crate::report::{FailingTest, Verdict, Violation};
use crate::review::{ReviewOptions, review_change};
use crate::rules::RuleId;
use crate::sandbox::Trust;
use crate::secrets::Masker;
use crate::store::Store;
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

/// Notes where a turn's work starts, before the agent can move the main branch or edit the user's config.
/// `session` tells the agents in one repository apart.
pub(crate) fn start(job: &Job, session: &str) -> Result<()> {
    let mut state = HookState::open(&state_folder(job), session);
    // A turn that was interrupted has not been judged, and goes on.
    if state.turn().is_some() {
        return Ok(());
    }
    let base = job.base();
    let turn = Turn {
        base_tip: scope::trusted_tip(&job.repo, base.as_deref(), &state),
        base,
        head_moves: scope::head_moves(&job.repo).len(),
        user_config: user_config_digest(&job.env),
    };
    state.begin_turn(turn)
}

/// Tests run until `deadline`, and go on from there at the next stop.
pub(crate) fn stop(job: Job, session: &str, deadline: Instant) -> Result<StopDecision> {
    let _frozen = job.repo.freeze();
    job.repo.require_no_conflicts()?;
    let mut state = HookState::open(&state_folder(&job), session);
    let is_base_named = job.config.base.is_some();
    let start = scope::start_of_work(&job.repo, job.base().as_deref(), is_base_named, &state)?;
    let mut change = job.repo.changes(start, Snapshot::WorkTree)?;
    judge::add_newly_ignored(&job.repo, &mut change)?;
    let job = &job.trusting(&change.old)?;
    let (code, prose) = prose::split(&job.repo, &change);
    state.consider(&change, &code);
    let is_config_edited = state
        .turn()
        .is_some_and(|turn| turn.user_config != user_config_digest(&job.env));
    // The hook runs after every reply, and most replies change nothing.
    let is_judged = change.files.is_empty() || state.has_approved_this_change();
    let (mut objections, warnings) = match is_judged {
        true => Default::default(),
        false if code.files.is_empty() || state.has_approved_all_but_prose() => {
            let verdict = judge::examine_untested(job, prose.clone())?.verdict;
            with_review(job, &prose, verdict)?
        }
        false => {
            let verdict = verdict_on(job, &change, state.failed_lately(), deadline)?;
            state.note_failures(verdict.after.iter().flat_map(|it| &it.failing_tests));
            with_review(job, &change, verdict)?
        }
    };
    objections.extend(is_config_edited.then(judge::user_config_edited));
    if objections.is_empty() {
        state.let_go(true)?;
        return Ok(match warnings.is_empty() {
            true => StopDecision::Allow,
            false => StopDecision::AllowAndWarn(format!(
                "regreen found no fault in this work, but you should know:{}",
                list(&warnings, &job.masker)
            )),
        });
    }
    let list = list(&objections, &job.masker);
    let problems = count(objections.len(), "problem");
    if state.blocks() >= MAX_BLOCKS {
        state.let_go(false)?;
        let warning = format!(
            "regreen sent the work back {MAX_BLOCKS} times, and it still has {problems}:{list}"
        );
        return Ok(StopDecision::AllowAndWarn(warning));
    }
    // A block that could not be counted could repeat for ever, so a failure here lets the agent go.
    if let Err(error) = state.count_block() {
        return Ok(StopDecision::AllowAndWarn(format!(
            "regreen found {problems} in this work:{list}\n\nIt did not send the work back: {error}"
        )));
    }
    Ok(StopDecision::Block(format!(
        "regreen found {problems} in the work on this branch:{list}\n\nMend the cause in the code. Do not skip, \
         weaken or special-case a test. If the user asked for one of these, or it is not yours, tell them so."
    )))
}

/// Blocks have to be counted somewhere, or unwritable state would let every change pass.
fn state_folder(job: &Job) -> PathBuf {
    match Store::open(&job.state_dir).and_then(|store| store.require_writable()) {
        Ok(()) => job.state_dir.clone(),
        Err(error) => {
            job.events.warn(format!(
                "the hook keeps its state in the cache folder: {error}"
            ));
            job.cache_dir.join("hook")
        }
    }
}

fn list(violations: &[Violation], masker: &Masker) -> String {
    let mut list = String::new();
    for violation in violations.iter().take(MAX_REASONS) {
        let at = violation
            .file
            .as_deref()
            .map(|file| place(Some(file), violation.line) + ": ");
        let (at, message) = (at.unwrap_or_default(), clip(violation.message.trim(), 1200));
        let _ = write!(list, "\n- {at}{message} ({})", violation.rule);
    }
    if violations.len() > MAX_REASONS {
        let _ = write!(list, "\n- and {} more", violations.len() - MAX_REASONS);
    }
    masker.mask(&list).into_owned()
}

fn verdict_on(
    job: &Job,
    change: &ChangeSet,
    failed_lately: &[FailingTest],
    deadline: Instant,
) -> Result<Verdict> {
    if !job.planner().has_tests()? {
        let mut verdict = judge::examine_untested(job, change.clone())?.verdict;
        verdict.warnings.push(judge::no_tests_warning());
        return Ok(verdict);
    }
    let options = JudgeOptions {
        incremental_until: Some(deadline),
        failed_lately,
        ..JudgeOptions::new(Policy::Feature, Trust::OwnCheckout)
    };
    judge::judge_change(job, change.clone(), &options)
}

/// Adds the review's rules to the verdict. Returns what is against the change, and what the agent's user should hear.
fn with_review(
    job: &Job,
    change: &ChangeSet,
    verdict: Verdict,
) -> Result<(Vec<Violation>, Vec<Violation>)> {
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
            routine: false,
        });
    let (unvouched, mut warnings): (Vec<_>, Vec<_>) = verdict
        .warnings
        .into_iter()
        .partition(judge::needs_a_person);
    warnings.retain(judge::is_about_the_tests);
    let objections = verdict.violations.into_iter().chain(unvouched);
    Ok((objections.chain(findings).collect(), warnings))
}
