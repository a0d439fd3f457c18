//! The gate: a task is accepted once it meets its spec and then passes quality review, on the same files.

mod implementer;
mod judged;
mod memory;
mod quality;
mod run;
mod spec;
mod step;
mod summary;
mod task;

use serde_json::json;

use self::memory::GateMemory;
use self::run::{Run, digest};
use self::step::Action;
use self::summary::StopReason;
use crate::error::{Error, ErrorKind, Result};
use crate::events::now;
use crate::git::{ChangeSet, Snapshot};
use crate::job::Job;
use crate::llm::{Halt, Llm, render};
use crate::report::{GateReport, GateReview, Stage, StageStatus};
pub(crate) use task::MAX_INPUT_BYTES;
pub use task::Task;

/// What [`gate`](crate::gate()) is asked: a new task, or to go on with an earlier run.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GateRequest {
    /// The task. A resumed run has its own, and this one must then have the same spec.
    pub task: Option<Task>,
    /// The id of the run to go on with, or the start of it.
    pub resume: Option<String>,
}

impl GateRequest {
    /// A new run for `task`.
    pub fn new(task: Task) -> Self {
        Self {
            task: Some(task),
            resume: None,
        }
    }

    /// Goes on with a run, keeping its count of reviews and its history.
    pub fn resume(run_id: impl Into<String>) -> Self {
        Self {
            task: None,
            resume: Some(run_id.into()),
        }
    }
}

/// What a reviewer is told besides the change.
struct StageInput {
    spec: String,
    /// Those of the task's commits.
    messages: String,
    open_points: Vec<String>,
    changed_since: String,
    advice: Vec<String>,
}

impl StageInput {
    fn context(&self) -> String {
        let fields = json!({ "open_points": self.open_points, "changed_since": self.changed_since, "advice": self.advice });
        render(include_str!("prompts/context.md"), &fields)
    }
}

pub(crate) fn gate(job: Job, request: &GateRequest) -> Result<GateReport> {
    job.repo.require_no_conflicts()?;
    let run = open_run(&job, request)?;
    let job = &job
        .with_run_id(run.id.clone())
        .trusting(&run.base_snapshot())?;
    let memory = GateMemory {
        state_dir: &job.state_dir,
        events: &job.events,
    };
    let llm = job.open_llm()?;
    job.events.emit(
        "gate_start",
        json!({ "run_id": run.id, "task_id": run.task_id() }),
    );
    job.events.note(format!("Gate run {}", run.id));
    let change = job.repo.changes(run.base_snapshot(), Snapshot::WorkTree)?;
    let mut gate = Gate {
        job,
        memory,
        run,
        change,
        errors: Vec::new(),
    };
    let ending = match &llm {
        _ if gate.run.task.task_spec.is_empty() => {
            StopReason::Blocked(Stage::Spec, "the task has no spec".into())
        }
        None => StopReason::Blocked(
            Stage::Spec,
            "no model is configured; set a provider's key or --model".into(),
        ),
        Some(llm) => gate.drive(llm)?,
    };
    let usage = llm.and_then(|llm| llm.usage());
    let report = GateReport {
        usage,
        errors: gate.errors,
        ..summary::report(&gate.run, &gate.change, &ending)
    };
    let report = job.masker.mask_report(report);
    memory.record(&gate.run, &report);
    if let Some(command) = &job.config.gate.memory_command {
        memory.forward(&report, command, &job.repo.root, &job.env, &job.cancel);
    }
    job.events.emit(
        "gate_end",
        json!({ "run_id": report.run_id, "status": report.overall_status, "sub_agents": report.sub_agents }),
    );
    Ok(report)
}

fn open_run(job: &Job, request: &GateRequest) -> Result<Run> {
    let task = request
        .task
        .as_ref()
        .map(|task| task.tidied(&job.repo, &job.project, &job.masker))
        .transpose()?;
    let Some(id) = &request.resume else {
        let task =
            task.ok_or_else(|| Error::input("there is no task", "Give one, or a run to resume."))?;
        let base = task.base(&job.repo, || job.base())?;
        return Run::start(&job.state_dir, job.run_id.clone(), task, base);
    };
    let mut run = Run::resume(&job.state_dir, id)?;
    if let Some(task) = task {
        if task.task_spec != run.task.task_spec {
            return Err(Error::input(
                format!("the run {} has another spec", run.id),
                "Start a new run for a new spec.",
            ));
        }
        run.task.changed_files.extend(task.changed_files);
    }
    Ok(run)
}

/// It is kept as blocked, so that a run that is resumed cannot pass on it either.
fn without_narrowed_pass(narrowing: Option<&str>, review: GateReview) -> GateReview {
    match narrowing {
        Some(narrowing) if review.status == StageStatus::Pass => {
            let summary = format!("nothing was found wrong, but {narrowing}");
            GateReview {
                status: StageStatus::Blocked,
                summary,
                ..review
            }
        }
        _ => review,
    }
}

struct Gate<'a> {
    job: &'a Job,
    memory: GateMemory<'a>,
    run: Run,
    /// From the base to the working tree, as last read.
    change: ChangeSet,
    errors: Vec<String>,
}

impl Gate<'_> {
    fn drive(&mut self, llm: &Llm) -> Result<StopReason> {
        loop {
            self.job.cancel.check()?;
            let ending = match step::next(&self.run.history, &digest(&self.change)) {
                Action::Pass => return Ok(StopReason::Passed),
                Action::Escalate(stage) => return Ok(StopReason::OutOfLoops(stage)),
                Action::Review(stage) => self.review(llm, stage)?,
                Action::Implement => self.implement(llm)?,
            };
            self.run.save(&self.job.state_dir)?;
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    fn reread(&mut self) -> Result<()> {
        self.change = self
            .job
            .repo
            .changes(self.run.base_snapshot(), Snapshot::WorkTree)?;
        Ok(())
    }

    fn review(&mut self, llm: &Llm, stage: Stage) -> Result<Option<StopReason>> {
        let (job, change) = (self.job, &self.change);
        job.events.stage(format!(
            "Reviewing {}",
            if stage == Stage::Spec {
                "against the spec"
            } else {
                "the quality"
            }
        ));
        let earlier = step::verdicts(&self.run.history).rfind(|review| review.stage == stage);
        let has_failed =
            step::verdicts(&self.run.history).any(|review| review.status == StageStatus::Fail);
        let stage_input = StageInput {
            spec: self.run.task.task_spec.clone(),
            messages: llm.commit_messages(change),
            open_points: earlier
                .map(|review| review.open_points.clone())
                .unwrap_or_default(),
            changed_since: if earlier.is_some() && has_failed {
                self.run.changed_since(&job.repo, &job.masker, change)?
            } else {
                String::new()
            },
            advice: self.memory.recall(&self.run, change),
        };
        let outcome = match stage {
            Stage::Spec => spec::review(llm, &job.masker, change, &stage_input),
            _ => quality::review(job, llm, change, &stage_input)
                .map(|review| without_narrowed_pass(job.narrowing.as_deref(), review)),
        };
        let review = match outcome {
            Ok(review) => review,
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::Interrupted => {
                return Err(error);
            }
            Err(halt) => {
                self.errors.extend(
                    matches!(halt, Halt::Failed(_)).then(|| Error::from(halt.clone()).to_string()),
                );
                GateReview {
                    status: StageStatus::Blocked,
                    summary: halt.to_string(),
                    ..GateReview::default()
                }
            }
        };
        let review = job.masker.mask_report(GateReview {
            stage,
            time: now(),
            tree: digest(change),
            ..review
        });
        job.events.emit(
            "gate_review",
            json!({ "stage": stage, "status": review.status, "open_points": review.open_points }),
        );
        let ending = (review.status == StageStatus::Blocked)
            .then(|| StopReason::Blocked(stage, review.summary.clone()));
        if review.status == StageStatus::Fail {
            self.run.note_seen(&job.masker, change);
        }
        self.run.history.push(review);
        // Someone may have edited meanwhile, and a pass must be about the files as they are.
        self.reread().map(|()| ending)
    }

    fn implement(&mut self, llm: &Llm) -> Result<Option<StopReason>> {
        let before = digest(&self.change);
        let Some(outcome) = implementer::mend(self.job, llm, &self.run, &self.change)? else {
            return Ok(Some(StopReason::Waiting));
        };
        self.reread()?;
        let trouble = outcome
            .err()
            .or_else(|| (digest(&self.change) == before).then(|| "changed nothing".into()));
        let trouble = trouble.map(|how| self.job.masker.mask(&how).into_owned());
        if let Some(review) = self.run.history.last_mut() {
            review.implementer = Some(
                trouble
                    .clone()
                    .unwrap_or_else(|| "changed the files".into()),
            );
        }
        Ok(trouble.map(StopReason::Abandoned))
    }
}
