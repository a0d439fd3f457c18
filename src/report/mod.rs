//! Plain data that jobs return and every format is rendered from.

mod finding;
mod fix;
mod gate;
mod memory;
mod review;
mod shard;
mod test_run;
mod usage;
mod verdict;

pub use finding::{Evidence, Finding, Severity, Snippet};
pub use fix::{Culprit, Difference, Engine, FixReport, FixStatus, Metrics, Suspect};
pub use gate::{
    GateReport, GateReview, GateStages, GateStatus, QualityStage, Requirement, RequirementStatus,
    SpecStage, Stage, StageStatus,
};
pub(crate) use memory::Memory;
pub use review::{ReviewMetadata, ReviewReport, ReviewedFile};
pub use shard::Shard;
pub(crate) use test_run::PlannedStep;
pub use test_run::{FailingTest, Problem, StepKind, StepRun, StepStatus, TestRun};
pub use usage::Usage;
pub use verdict::{Critique, Verdict, Violation};
