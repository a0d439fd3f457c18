//! regreen takes a change from red or unreviewed to proven.
//!
//! There are four jobs: [`fix()`], [`verify()`], [`review()`] and [`gate()`]. Each takes [`Options`] and a request
//! of its own, blocks until it is done, and returns the report that the command line prints as JSON. None
//! prints anything: [`Options::on_event`] gives progress, and [`Cancel`] stops a job from another thread.
//!
//! The types' `schemars` implementations serve `regreen schema`, and are not part of the stable interface.

mod cancel;
mod ci;
mod cli;
mod config;
mod delta_debugging;
mod digest;
mod doctor;
mod edits;
mod environment;
mod error;
mod events;
mod fix;
mod forge;
mod formats;
#[cfg(test)]
mod fuzz;
mod gate;
mod git;
mod hook;
mod http;
mod init;
mod job;
mod judge;
mod lang;
mod llm;
mod parallel;
mod patch;
mod plan;
mod process;
mod render;
mod report;
mod review;
mod rules;
mod sandbox;
mod secrets;
mod store;
mod testing;
mod text;
mod tools;
mod weights;

pub use cancel::Cancel;
#[doc(hidden)]
pub use cli::run_command_line;
pub use config::{Api, FailOn, JudgeSettings, Options, Price, SandboxKind, Settings};
pub use error::{Error, ErrorKind};
pub use events::Event;
pub use fix::{EngineChoice, FixRequest};
pub use gate::{GateRequest, Task};
pub use judge::{Policy, VerifyRequest};
pub use report::{
    Critique, Culprit, Difference, Engine, Evidence, FailingTest, Finding, FixReport, FixStatus,
    GateReport, GateReview, GateStages, GateStatus, Metrics, Problem, QualityStage, Requirement,
    RequirementStatus, ReviewMetadata, ReviewReport, ReviewedFile, Severity, Shard, Snippet,
    SpecStage, Stage, StageStatus, StepKind, StepRun, StepStatus, Suspect, TestRun, Usage, Verdict,
    Violation,
};
pub use review::ReviewRequest;

/// Diagnoses the project's failing tests, and applies a patch if it can prove one.
///
/// An `Err` means that the job could not start, or was cancelled. A later failure, such as a missing
/// dependency, is a report with the status [`FixStatus::Error`], which keeps what was learned until then.
///
/// ```no_run
/// let mut request = regreen::FixRequest::default();
/// request.dry_run = true;
/// let report = regreen::fix(&regreen::Options::new("."), &request)?;
/// if report.status == regreen::FixStatus::Fixed {
///     print!("{}", report.patch.unwrap_or_default());
/// }
/// # Ok::<(), regreen::Error>(())
/// ```
pub fn fix(options: &Options, request: &FixRequest) -> Result<FixReport, Error> {
    let job = job::Job::open(options)?.trusting(&git::Snapshot::WorkTree)?;
    fix::fix(&job, request)
}

/// Judges a patch, or all work since the `base` setting, and changes nothing.
///
/// A patch that breaks a rule is an `Ok` verdict. An `Err` means that it could not be judged.
///
/// ```no_run
/// let mut request = regreen::VerifyRequest::default();
/// request.patch = Some(std::fs::read("fix.patch")?);
/// for violation in regreen::verify(&regreen::Options::new("."), &request)?.violations {
///     println!("{}: {}", violation.rule, violation.message);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify(options: &Options, request: &VerifyRequest) -> Result<Verdict, Error> {
    judge::verify(job::Job::open(options)?, request)
}

/// Reviews a branch, the index or the working tree, and changes nothing.
///
/// An `Err` means that the review could not start. When a model fails part of the way, the report keeps
/// the other findings and has `success` false.
///
/// ```no_run
/// let report = regreen::review(&regreen::Options::new("."), &regreen::ReviewRequest::default())?;
/// for finding in &report.findings {
///     println!("{} {}: {}", finding.severity, finding.place(), finding.message);
/// }
/// assert!(report.success && !report.has_critical());
/// # Ok::<(), regreen::Error>(())
/// ```
pub fn review(options: &Options, request: &ReviewRequest) -> Result<ReviewReport, Error> {
    review::run(job::Job::open(options)?, request)
}

/// Accepts a task only if its change meets the spec and then passes quality review.
///
/// The working tree changes only if the `implementer` setting names someone to mend what is found.
///
/// ```no_run
/// use regreen::{GateRequest, GateStatus, Options, Task};
///
/// let request = GateRequest::new(Task::new("Add renew(days). It refuses more than 28 days."));
/// let report = regreen::gate(&Options::new("."), &request)?;
/// if report.overall_status != GateStatus::Pass {
///     println!("{}", report.sub_agents.spec_reviewer.notes);
/// }
/// # Ok::<(), regreen::Error>(())
/// ```
pub fn gate(options: &Options, request: &GateRequest) -> Result<GateReport, Error> {
    gate::gate(job::Job::open(options)?, request)
}
