//! Reviews a change: checks first, then the model, then proof by execution. Every path is accounted for.

mod cache;
mod callers;
mod chunks;
mod claim;
mod conventions;
pub(crate) mod dismissals;
mod excerpt;
mod identity;
mod import;
mod inspect;
mod merge;
mod omission;
mod prompt_builder;
mod prove;
mod request;
mod reviewer;
mod scope;
mod session;
mod summary;
mod texts;

use self::session::Session;
use crate::error::Result;
use crate::git::{ChangeSet, Snapshot};
use crate::job::Job;
use crate::llm::Llm;
use crate::report::ReviewReport;
use crate::store::Store;
pub(crate) use merge::merge;
pub use request::ReviewRequest;

/// How another job wants a change reviewed.
#[derive(Default)]
pub(crate) struct ReviewOptions<'a> {
    /// Its branch and `staged` are not read: the change is given.
    pub request: ReviewRequest,
    /// Trusted text for the reviewer's prompt.
    pub instructions: &'a str,
    /// What the change was made for. It reaches the model as data.
    pub task: &'a str,
    /// Also honour this clone's own dismissals, and `min_severity` in full.
    pub is_for_a_person: bool,
}

/// The whole job behind `regreen review`.
pub(crate) fn run(job: Job, request: &ReviewRequest) -> Result<ReviewReport> {
    let (change, base) = request.change(&job.repo, job.config.base.as_deref(), &job.env)?;
    let job = &job.trusting(&change.old)?;
    let options = ReviewOptions {
        request: request.clone(),
        is_for_a_person: true,
        ..ReviewOptions::default()
    };
    let mut report = review_change(job, &change, job.open_llm()?.as_ref(), &options)?;
    report.metadata.base = base;
    report.metadata.branch = request.branch.clone().or_else(|| job.repo.current_branch());
    if !report.findings.is_empty() {
        // This only lets a later dismissal say what it is about, so a read-only checkout may do without.
        let _ = Store::open(&job.state_dir).and_then(|store| store.note_reported(&report.findings));
    }
    Ok(report)
}

/// Reviews a change whose config the job already trusts. A failure of the model is in the report's `errors`,
/// and a limit in `truncated`; the findings so far stand.
pub(crate) fn review_change(
    job: &Job,
    change: &ChangeSet,
    llm: Option<&Llm>,
    options: &ReviewOptions<'_>,
) -> Result<ReviewReport> {
    let mut report = Session::new(job, change, options)?.run(llm)?;
    let commit = |snapshot: &Snapshot| {
        if let Snapshot::Commit(id) = snapshot {
            Some(id.clone())
        } else {
            None
        }
    };
    let about = &mut report.metadata;
    (about.base_commit, about.head_commit) = (
        commit(&change.old),
        commit(&change.new).or_else(|| job.repo.head()),
    );
    (about.time, about.duration_ms) = (crate::events::now(), job.elapsed_ms());
    about.fail_on = job.config.review.fail_on.severity();
    about.shard = options.request.shard;
    about.model = llm.map(Llm::name);
    report.usage = llm.and_then(Llm::usage);
    report
        .errors
        .iter_mut()
        .for_each(|error| *error = job.masker.mask(error).into_owned());
    summary::conclude(&mut report);
    Ok(report)
}
