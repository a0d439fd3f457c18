//! `fix`: diagnose the failing tests, find a patch, have it judged, and land it.

mod agent;
mod commit;
mod diagnosis;
mod feature;
mod handoff;
mod landing;
mod merge;
mod proposal;
mod record;
mod request;
mod search;

use serde_json::json;

use self::diagnosis::Diagnosis;
pub(crate) use self::feature::implement;
pub(crate) use self::landing::Landing;
pub(crate) use self::merge::merge;
use self::proposal::{Doubt, Proposal};
use self::record::Record;
pub use self::request::{EngineChoice, FixRequest};
use crate::cancel::Cancel;
use crate::error::{Error, ErrorKind, Result};
use crate::events::Events;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::job::Job;
use crate::judge::{Judge, Policy};
use crate::llm::Llm;
use crate::report::{Engine, FixReport, FixStatus, Verdict};
use crate::sandbox::Trust;
use crate::secrets::Masker;
use crate::testing::{Baseline, Comparison, Request, TestBed, TestResult};

/// What the engines work with, once the failures are known.
struct RepairCase<'a> {
    repo: &'a Repo,
    events: &'a Events,
    cancel: &'a Cancel,
    masker: &'a Masker,
    bed: &'a TestBed,
    baseline: &'a Baseline,
    judge: &'a Judge<'a>,
}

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
    job.repo.require_no_conflicts()?;
    if request.commit && !request.dry_run {
        commit::require_possible(&job.repo)?;
    }
    let base = fork_point(job)?;
    let untouched = Overlay::new();
    let bed = job.test_bed(Trust::OwnCheckout, &Snapshot::WorkTree)?;
    record.note_bed(&bed);
    let watch = landing::Watch::start(&job.repo)?;
    job.events.stage("Running the tests");
    // It warms up on another core while the tests run.
    let early_worker = (bed.jobs() > 1)
        .then(|| bed.worker(&untouched))
        .transpose()?;
    let mut baseline = Baseline::first_run(&bed, &untouched)?;
    record.note_bed(&bed);
    record.note_baseline(&baseline);
    baseline.require_tests_that_can_run()?;
    if baseline.targets.is_empty() {
        record.note_green(&baseline);
        return refuse_narrowed_pass(job.narrowing.as_deref());
    }

    job.events
        .stage(format!("{}; checking for flakiness", baseline.headline()));
    let mut worker = early_worker.map_or_else(|| bed.worker(&untouched), Ok)?;
    baseline.set_aside_flaky(&bed, &untouched, worker.as_mut())?;
    record.note_baseline(&baseline);
    if baseline.targets.is_empty() {
        record.note_flaky(&baseline);
        return Ok(());
    }
    let history = diagnosis::compare_with_base(&job.repo, &job.events, &bed, &mut baseline, base)?;
    record.note_baseline(&baseline);
    baseline.require_tests_that_can_run()?;
    if let Some((test, lack)) = baseline
        .target_results()
        .find_map(|test| Some((test, test.lacks.as_ref()?)))
    {
        job.events
            .warn(format!("no edit can mend {}: {lack}", test.id));
    }
    let diagnosis = Diagnosis::new(
        &job.repo,
        &job.project,
        &job.events,
        &bed,
        &baseline,
        history,
        worker.as_mut(),
    )?;
    record.note_diagnosis(&baseline, &diagnosis, &[]);
    if request.engine == EngineChoice::None {
        return Ok(());
    }

    let judge = Judge::new(job, &bed, &baseline, Policy::Repair)?.with_critic(llm);
    let case = RepairCase {
        repo: &job.repo,
        events: &job.events,
        cancel: &job.cancel,
        masker: &job.masker,
        bed: &bed,
        baseline: &baseline,
        judge: &judge,
    };
    let mut findings = search::SearchResult::default();
    if request.engine != EngineChoice::Agent && !diagnosis.failing.is_empty() {
        let budget = if llm.is_some() {
            job.config.repair.search_budget_before_agent
        } else {
            job.config.repair.search_budget
        };
        findings = search::run(&case, &diagnosis, request, budget, worker)?;
        record.note_diagnosis(&baseline, &diagnosis, &findings.telling_sites);
        record.note_search(findings.candidates);
    }
    let mut best = findings.proposal;
    let mut agent_result = handoff::AgentResult::default();
    if let Some(llm) = llm.filter(|_| {
        best.as_ref()
            .is_none_or(|it| it.status() != FixStatus::Fixed)
    }) {
        agent_result = handoff::run(
            &case,
            llm,
            job.config.repair.max_iterations,
            &diagnosis,
            &record.run.report,
            findings.near_misses,
        )?;
        record.run.report.metrics.iterations = agent_result.iterations;
        best = Proposal::better(best, agent_result.proposal);
    }
    best.map_or(Ok(()), |proposal| {
        conclude(job, &case, request, proposal, &watch, record)
    })?;
    record
        .run
        .report
        .summary
        .extend(agent_result.shortfall.map(|why| format!(" {why}")));
    agent_result.failure.map_or(Ok(()), Err)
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

/// The commit that the change started from, if there is one.
fn fork_point(job: &Job) -> Result<Option<String>> {
    match &job.config.base {
        Some(base) => job.repo.merge_base(base, "HEAD").map(Some),
        None => Ok(job
            .base()
            .and_then(|base| job.repo.merge_base(&base, "HEAD").ok())
            .or_else(|| job.repo.head())),
    }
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
    let landing = Landing::lock(&job.repo, &job.state_dir, &job.masker)?;
    landing.land(&mut record.run, accepted.change())?;
    if request.commit {
        commit::commit_or_take_back(case, &landing, &mut record.run, accepted.change())?;
    }
    Ok(())
}

impl RepairCase<'_> {
    /// Has the judge examine a patch. One that it turns down is logged, and comes back as its verdict.
    fn examine(&self, engine: Engine, change: ChangeSet) -> Result<Result<Proposal, Box<Verdict>>> {
        let judgement = self.judge.examine(change.clone())?;
        Ok(
            Proposal::new(engine, change.clone(), judgement).inspect_err(|verdict| {
                log_rejection(self.events, self.masker, engine, &change, verdict)
            }),
        )
    }

    /// Whether an alternative breaks no rule and, from files, mends the targets and keeps the suite passing.
    fn confirms(&self, change: &ChangeSet) -> Result<bool> {
        let Snapshot::Patched(overlay) = &change.new else {
            return Ok(false);
        };
        if !self.judge.inspect(change)?.is_empty() {
            return Ok(false);
        }
        let suite = self.bed.run(
            overlay,
            &Request {
                patience: Some(self.baseline.patience()),
                ..Request::default()
            },
        )?;
        let comparison = Comparison::new(&self.baseline.suite, &suite, &change.files);
        let is_expected = |test: &&TestResult| !self.baseline.flaky.contains(&test.id);
        let mends_all =
            suite.mended(self.baseline.target_results()).len() == self.baseline.targets.len();
        let mut lost = comparison
            .regressions()
            .chain(comparison.newly_skipped.iter().copied());
        let keeps_all = !lost.any(|test| is_expected(&test))
            && comparison.vanished.iter().all(|test| !test.is_test());
        Ok(suite.complete && mends_all && keeps_all)
    }
}

/// `regreen runs` and `regreen stats` read these events back.
fn log_rejection(
    events: &Events,
    masker: &Masker,
    engine: Engine,
    change: &ChangeSet,
    verdict: &Verdict,
) {
    let patch = masker.patch_of(&change.files);
    events.emit(
        "patch_rejected",
        json!({ "engine": engine, "patch": patch, "violations": verdict.violations }),
    );
}
