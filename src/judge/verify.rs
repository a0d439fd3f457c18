//! The `verify` job: anyone's patch, or all the work since a revision, put before the judge.

use std::time::Instant;

use super::ignored::add_newly_ignored;
use super::inspector::Inspector;
use super::trial::Trial;
use super::waiver::Waiver;
use super::{Policy, base, incremental};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{ChangeSet, Snapshot, path};
use crate::job::Job;
use crate::llm::Llm;
use crate::patch;
use crate::report::{FailingTest, Verdict, Violation};
use crate::sandbox::Trust;
use crate::testing::{Baseline, Request};

/// What to judge, and by which policy.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// A unified diff, judged on top of the working tree. Without one, all work since the `base` setting is.
    pub patch: Option<Vec<u8>>,
    /// What kind of change it is.
    pub policy: Policy,
    /// Violations that a person lets pass as warnings, each as `RULE` or `RULE:PATH`.
    pub waive: Vec<String>,
}

pub(crate) fn verify(job: Job, request: &VerifyRequest) -> Result<Verdict> {
    let waivers = request.waive.iter().map(|text| Waiver::parse(text));
    let waivers = waivers.collect::<Result<Vec<_>>>()?;
    let _frozen = job.repo.freeze();
    job.repo.require_no_conflicts()?;
    let (change, trust) = match &request.patch {
        Some(bytes) => (patched_tree(&job, bytes)?, Trust::Foreign),
        None => (work_since_base(&job)?, Trust::OwnCheckout),
    };
    let job = &job.trusting(&change.old)?;
    let llm = job.open_llm()?;
    let options = JudgeOptions {
        critic: llm.as_ref(),
        waivers: &waivers,
        ..JudgeOptions::new(request.policy, trust)
    };
    let verdict = judge_change(job, change, &options)?;
    let is_used = |waiver: &&Waiver| verdict.warnings.iter().any(|it| waiver.covers(it));
    for waiver in waivers
        .iter()
        .filter(|it| !verdict.approved && !is_used(it))
    {
        job.events
            .warn(format!("`--waive {waiver}` matches no violation"));
    }
    Ok(job.masker.mask_report(verdict))
}

/// How a change is to be judged.
pub(crate) struct JudgeOptions<'a> {
    pub policy: Policy,
    pub trust: Trust,
    pub critic: Option<&'a Llm>,
    /// Violations from an earlier verdict that are allowed this time.
    pub excused: &'a [Violation],
    pub waivers: &'a [Waiver],
    /// For the stop hook alone: stored passes stand where no edit reaches them, and tests stop at this time.
    pub incremental_until: Option<Instant>,
    /// Tests that failed with an earlier form of the change, whose answers it must not store.
    pub failed_lately: &'a [FailingTest],
}

impl JudgeOptions<'_> {
    pub fn new(policy: Policy, trust: Trust) -> Self {
        Self {
            policy,
            trust,
            critic: None,
            excused: &[],
            waivers: &[],
            incremental_until: None,
            failed_lately: &[],
        }
    }
}

/// Judges a change from scratch. The job's settings must already come from the change's old side.
pub(crate) fn judge_change(
    job: &Job,
    mut change: ChangeSet,
    options: &JudgeOptions<'_>,
) -> Result<Verdict> {
    let _frozen = job.repo.freeze();
    add_newly_ignored(&job.repo, &mut change)?;
    job.events.stage("Reading the change");
    let mut inspector = Inspector::new(job, options.policy, None)?;
    inspector.allow(options.excused, options.waivers);
    let reading = inspector.inspect(&change)?;
    if reading.certain.blocks() {
        return Ok(reading.certain.finish());
    }
    match run_both_sides(job, &change, options) {
        // Breaking the suite must not get a removed test past the judge.
        Err(error) if error.kind() == ErrorKind::Environment && reading.by_shape.blocks() => {
            job.events.warn(format!("the tests did not run: {error}"));
            Ok(reading.by_shape.finish())
        }
        verdict => verdict,
    }
}

fn run_both_sides(job: &Job, change: &ChangeSet, options: &JudgeOptions<'_>) -> Result<Verdict> {
    let trial = Trial::new(job, change, options)?;
    job.events.stage(format!(
        "Running the tests without the change: {}",
        trial.bed.runner.describe()
    ));
    if let Some(deadline) = options.incremental_until {
        return incremental::judge(&trial, deadline);
    }
    let before = base::sample(&trial.base_bed, &trial.base, change)?;
    let sample = Baseline::of(&trial.base_bed, before);
    sample.require_working_environment()?;
    job.events.stage("Running the tests with the change");
    if !sample.suite.has_gaps() {
        return trial.verdict(sample.suite, None);
    }
    let overlay = job.repo.overlay_for(&change.new)?;
    let after = trial.bed.run(&overlay, &Request::default())?;
    trial.verdict(base::complete(&trial, &sample, &after)?, Some(&after))
}

fn patched_tree(job: &Job, bytes: &[u8]) -> Result<ChangeSet> {
    let mut files = patch::parse(bytes)?;
    // A patch made with `diff` or `git diff --relative` in a subproject names its files from there.
    let edited = || {
        files
            .iter()
            .filter_map(|file| path::normalize(file.old_path.as_deref()?))
    };
    let exists = |path: &str| job.repo.absolute(path).exists();
    if edited().next().is_some()
        && edited().all(|it| !exists(&it) && exists(&path::join(&job.project, &it)))
    {
        for name in files
            .iter_mut()
            .flat_map(|file| [&mut file.old_path, &mut file.new_path])
            .flatten()
        {
            *name = path::join(&job.project, name);
        }
    }
    let overlay = patch::apply(&job.repo, &Snapshot::WorkTree, &files)?;
    let change = job
        .repo
        .changes(Snapshot::WorkTree, Snapshot::Patched(overlay))?;
    if change.files.is_empty() {
        return Err(Error::input(
            "the patch changes nothing",
            "Check that it is the right file.",
        ));
    }
    Ok(change)
}

fn work_since_base(job: &Job) -> Result<ChangeSet> {
    let base = job.config.base.as_deref().ok_or_else(|| {
        Error::input(
            "there is nothing to verify",
            "Name a patch with --patch FILE, or a revision with --base REF. For work that is no repair, add --policy feature.",
        )
    })?;
    let change = job.repo.changes(
        Snapshot::Commit(job.repo.fork_point(base)?),
        Snapshot::WorkTree,
    )?;
    if change.files.is_empty() {
        return Err(Error::input(
            format!("nothing has changed since `{base}`"),
            "Name the revision that the work started from.",
        ));
    }
    Ok(change)
}
