//! `fix`: diagnose the red build, have the repairers work on one patch, and land it.

mod agent;
mod case;
mod diagnosis;
mod draft;
mod feature;
mod files;
mod handoff;
mod landing;
mod merge;
mod outdated;
mod proposal;
mod record;
mod refactor;
mod request;
mod search;
mod taking_back;
mod tokens;
mod tool;

use self::case::RepairCase;
use self::diagnosis::{Diagnosis, History};
use self::draft::Draft;
pub(crate) use self::feature::implement;
use self::handoff::Agent;
pub(crate) use self::landing::Landing;
pub(crate) use self::merge::merge;
use self::outdated::TestUpdate;
use self::proposal::{Doubt, Proposal};
use self::record::Record;
use self::refactor::{Refactorings, UnusedImports};
pub use self::request::{EngineChoice, FixRequest};
use self::search::Searcher;
use self::tool::{CompilerSuggestions, Fixers};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Overlay, Snapshot};
use crate::job::Job;
use crate::judge::{Judge, Policy};
use crate::llm::Llm;
use crate::report::{FixReport, FixStatus};
use crate::sandbox::Trust;
use crate::testing::{Baseline, TestBed, Worker};

/// Only an interruption, or a state folder that cannot be written, is an `Err`. Any other failure is a
/// report with the status `error`, which keeps what had been learned until then.
pub(crate) fn fix(job: &Job, request: &FixRequest) -> Result<FixReport> {
    let mut record = Record::start(&job.repo, &job.state_dir, &job.run_id, &job.events, request)?;
    let outcome = model_for(job, request).and_then(|llm| {
        let outcome = repair(job, request, llm.as_ref(), &mut record);
        record.run.report.usage = llm.and_then(|llm| llm.usage());
        outcome
    });
    record.run.report.metrics.duration_ms = job.elapsed_ms();
    record.finish(&job.events, &job.masker, outcome)
}

/// Search alone, and each shard of a search, asks no model, not even the critic.
fn model_for(job: &Job, request: &FixRequest) -> Result<Option<Llm>> {
    match request.engine {
        EngineChoice::Agent if request.shard.is_some() => Err(Error::input(
            "only search can be split into shards",
            "Leave out --shard or --engine agent.",
        )),
        EngineChoice::Auto if request.shard.is_none() => job.open_llm(),
        EngineChoice::Agent => job.open_llm()?.map(Some).ok_or_else(|| {
            Error::new(
                ErrorKind::Config,
                "the agent needs a model",
                "Set a provider's key, or name one with --model.",
            )
        }),
        _ => Ok(None),
    }
}

fn repair(job: &Job, request: &FixRequest, llm: Option<&Llm>, record: &mut Record) -> Result<()> {
    Landing::settle(&job.repo, &job.state_dir, &job.masker, &job.events)?;
    job.repo.require_no_conflicts()?;
    if request.commit && !request.dry_run {
        landing::require_a_commit_to_be_possible(&job.repo)?;
    }
    let frozen = job.repo.freeze();
    let base = job.fork_point()?.map(Snapshot::Commit);
    let bed = job.test_bed(Trust::OwnCheckout, &Snapshot::WorkTree)?;
    record.note_bed(&bed);
    let watch = landing::Watch::start(&job.repo)?;
    let Some((mut baseline, worker)) = find_failures(job, &bed, record)? else {
        return Ok(());
    };
    let untouched = Overlay::new();
    let history = History::new(&job.repo, &job.events, &bed, base, &mut baseline)?;
    record.note_baseline(&baseline);
    baseline.require_tests_that_can_run()?;

    let lenient = Judge::new(job, &bed, &baseline, Policy::Repair)?.for_mechanical_edits();
    let case = RepairCase::new(job, &bed, &history, &untouched, &baseline, &lenient);
    let mut draft = Draft::new(&case);
    if matches!(request.engine, EngineChoice::Auto | EngineChoice::Search) {
        draft.pass_to(
            &case,
            &mut [
                &mut Refactorings,
                &mut CompilerSuggestions,
                &mut Fixers::safe(),
                &mut UnusedImports,
                &mut Fixers::safe(),
                &mut Fixers::risky(),
            ],
        )?;
    }
    let mut agent_failure = None;
    if !draft.baseline.targets.is_empty() {
        agent_failure = repair_the_rest(job, request, llm, &mut draft, worker, record)?;
    } else if draft.updates_tests() {
        let blame = diagnosis::find_culprit(&case)?;
        record.note_culprits(blame.as_ref());
        outdated::offer_reversal(&case, blame.as_ref(), &mut draft)?;
    }
    drop(frozen);
    if let Some(proposal) = draft.proposal.take() {
        // What a commit hook makes of the patch is held to the rules that the patch itself met.
        let strict = Judge::new(job, &bed, &baseline, Policy::Repair)?.with_critic(llm);
        let judge = if draft.overlay.is_empty() {
            &strict
        } else {
            &lenient
        };
        let case = RepairCase { judge, ..case };
        conclude(job, &case, request, proposal, &watch, record)?;
    }
    record.note_ending(&case, &draft)?;
    agent_failure.map_or(Ok(()), Err)
}

/// Runs the plan, and sets flaky tests aside. `None` if nothing is left to mend.
fn find_failures(
    job: &Job,
    bed: &TestBed,
    record: &mut Record,
) -> Result<Option<(Baseline, Box<dyn Worker>)>> {
    let untouched = Overlay::new();
    job.events.stage("Running the tests");
    // It warms up on another core while the tests run.
    let early_worker = (bed.jobs() > 1)
        .then(|| bed.worker(&untouched))
        .transpose()?;
    let mut baseline = Baseline::first_run(bed, &untouched)?;
    record.note_bed(bed);
    record.note_baseline(&baseline);
    baseline.require_tests_that_can_run()?;
    if baseline.targets.is_empty() {
        record.note_green(&baseline);
        return refuse_narrowed_pass(job.narrowing.as_deref()).map(|()| None);
    }

    job.events
        .stage(format!("{}; checking for flakiness", baseline.headline()));
    let mut worker = early_worker.map_or_else(|| bed.worker(&untouched), Ok)?;
    baseline.set_aside_flaky(bed, &untouched, worker.as_mut())?;
    record.note_baseline(&baseline);
    if baseline.targets.is_empty() {
        record.note_flaky(&baseline);
        return Ok(None);
    }
    Ok(Some((baseline, worker)))
}

/// Diagnoses what still fails with the draft, for the repairers that have to find a fault.
/// Returns the error of a provider that failed.
fn repair_the_rest(
    job: &Job,
    request: &FixRequest,
    llm: Option<&Llm>,
    draft: &mut Draft<'_>,
    mut worker: Box<dyn Worker>,
    record: &mut Record,
) -> Result<Option<Error>> {
    let RepairCase { bed, history, .. } = *draft.origin;
    let (start, mut baseline, mut history) = (
        draft.overlay.clone(),
        draft.baseline.clone(),
        history.clone(),
    );
    if !start.is_empty() {
        worker = bed.worker(&start)?;
        baseline.set_aside_flaky(bed, &start, worker.as_mut())?;
        history = history.after(&job.repo, bed, &start, &baseline)?;
    }
    let judge = Judge::new(job, bed, &baseline, Policy::Repair)?.with_critic(llm);
    let case = RepairCase::new(job, bed, &history, &start, &baseline, &judge);
    let diagnosis = Diagnosis::new(&case, &job.project, worker.as_mut())?;
    record.note_diagnosis(&baseline, &diagnosis, &[]);

    let budget = match llm {
        Some(_) => job.config.repair.search_budget_before_agent,
        None => job.config.repair.search_budget,
    };
    let mut search = Searcher::new(&diagnosis, request.shard, budget, worker);
    let mut test_update = TestUpdate::new(&diagnosis);
    match request.engine {
        EngineChoice::Auto | EngineChoice::Search => {
            draft.pass_to(&case, &mut [&mut search, &mut test_update])?;
            record.note_diagnosis(&baseline, &diagnosis, &search.telling_sites);
            record.note_search(search.candidates);
        }
        EngineChoice::None => draft.outdated = diagnosis.intent.reason().map(String::from),
        EngineChoice::Agent => {}
    }
    let Some(llm) = llm else { return Ok(None) };
    let limit = job.config.repair.max_iterations;
    let mut agent = Agent::new(
        llm,
        limit,
        &diagnosis,
        &record.run.report,
        search.near_misses,
    );
    draft.pass_to(&case, &mut [&mut agent])?;
    let (iterations, failure) = (agent.iterations, agent.failure);
    record.run.report.metrics.iterations = iterations;
    Ok(failure)
}

fn refuse_narrowed_pass(narrowing: Option<&str>) -> Result<()> {
    let Some(narrowing) = narrowing else {
        return Ok(());
    };
    Err(Error::input(
        format!("the tests that ran passed, but {narrowing}"),
        "Call it again that way.",
    ))
}

fn conclude(
    job: &Job,
    case: &RepairCase,
    request: &FixRequest,
    mut proposal: Proposal,
    watch: &landing::Watch,
    record: &mut Record,
) -> Result<()> {
    if let Some(path) = watch.first_edit(&job.repo, &proposal.change)? {
        proposal.doubts.push(Doubt::Other(format!(
            "{path} changed while regreen ran, so the tests have not seen the tree as it is now"
        )));
    }
    proposal
        .doubts
        .extend(job.narrowing.clone().map(Doubt::Other));
    record.note_proposal(case.baseline, &proposal)?;
    // A shard has not seen the other shards' rivals.
    let may_land =
        proposal.status() == FixStatus::Fixed && !request.dry_run && request.shard.is_none();
    let Some(accepted) = proposal.accepted.as_ref().filter(|_| may_land) else {
        return Ok(());
    };
    job.cancel.check()?;
    let landing = Landing::lock(&job.repo, &job.state_dir, &job.masker, &job.events)?;
    match request.commit {
        true => landing.land_and_commit(case, &mut record.run, accepted.change()),
        false => landing.land(&mut record.run, accepted.change()),
    }
}
