//! What the agent's work is tried against: the tests and the judge.

use super::Attempt;
use super::test_run::{Scope, TestRun, ids_for};
use crate::error::Result;
use crate::git::{ChangeSet, Overlay, Repo, Snapshot};
use crate::judge::{Judge, Judgement, Policy};
use crate::lang::{Role, role_of};
use crate::report::Verdict;
use crate::testing::{Baseline, Request, TestBed};

/// A longer suite is run only once the failing tests pass.
const SLOW_SUITE_SECONDS: f64 = 5.0;

pub(crate) struct Verifier<'a> {
    pub repo: &'a Repo,
    /// What lies over the working tree before the agent edits.
    pub start: &'a Overlay,
    pub policy: Policy,
    /// With the state of the tests at the start. `None` for a project without tests.
    pub tests: Option<(&'a TestBed, &'a Baseline, &'a Judge<'a>)>,
    /// Gives the verdict, with or without tests.
    pub judge: &'a dyn Fn(ChangeSet) -> Result<Judgement>,
}

impl Verifier<'_> {
    /// The start with the agent's edits over it.
    pub(super) fn with(&self, edits: &Overlay) -> Overlay {
        self.start
            .clone()
            .into_iter()
            .chain(edits.clone())
            .collect()
    }

    /// Why a path is off limits, if it is.
    pub(super) fn forbids(&self, path: &str) -> Option<String> {
        let by_judge = self
            .tests
            .and_then(|(.., judge)| judge.may_write(path).err());
        // The feature policy only warns of these, because it expects a person to have written the change.
        let is_sensitive = self.policy == Policy::Feature
            && matches!(role_of(path), Role::Secret | Role::Ci | Role::OwnConfig);
        let message = by_judge.map(|violation| violation.message);
        message
            .or_else(|| {
                is_sensitive.then(|| {
                    "Secrets, pipelines and regreen's config are for a person to change.".into()
                })
            })
            .map(|why| format!("{path}: {why}"))
    }

    /// With no `names`, all of them. The inner error says why they were not run.
    pub(super) fn run_tests(
        &self,
        overlay: &Overlay,
        names: &[String],
    ) -> Result<Result<TestRun<'_>, String>> {
        let Some((bed, baseline, judge)) = self.tests else {
            return Ok(Err("This project has no tests.".into()));
        };
        let ran = |suite, scope| {
            Ok(Ok(TestRun {
                suite,
                scope,
                baseline,
            }))
        };
        if overlay.is_empty() && names.is_empty() {
            return ran(baseline.suite.clone(), Scope::Whole);
        }
        // Without a real sandbox, code must not run before it has been read.
        if bed.sandbox.safe_mode() && !overlay.is_empty() {
            let violations = judge.inspect(&self.change(overlay)?)?;
            if !violations.is_empty() {
                return Ok(Err(super::reasons(&Verdict {
                    violations,
                    ..Verdict::default()
                })));
            }
        }
        let files = self.with(overlay);
        let patience = (self.policy == Policy::Repair).then(|| baseline.patience() * 3);
        if !names.is_empty() {
            let ids = names.iter().flat_map(|name| ids_for(name, &baseline.suite));
            return ran(
                bed.run(
                    &files,
                    &Request {
                        patience,
                        ..Request::only(ids)
                    },
                )?,
                Scope::Chosen,
            );
        }
        if baseline.suite.seconds() > SLOW_SUITE_SECONDS && !baseline.targets.is_empty() {
            let targets = bed.run(&files, &baseline.request_for(baseline.target_results()))?;
            if targets.failing().next().is_some() {
                return ran(targets, Scope::Targets);
            }
        }
        ran(
            bed.run(
                &files,
                &Request {
                    patience,
                    ..Request::default()
                },
            )?,
            Scope::Whole,
        )
    }

    pub(super) fn examine(&self, overlay: &Overlay) -> Result<Attempt> {
        let change = self.change(overlay)?;
        let judgement = (self.judge)(change.clone())?;
        Ok(Attempt { change, judgement })
    }

    fn change(&self, overlay: &Overlay) -> Result<ChangeSet> {
        self.repo.changes(
            Snapshot::over_work_tree(self.start),
            Snapshot::Patched(self.with(overlay)),
        )
    }
}
