//! Runs a change that reading could not fault, and then tests the run itself.

use std::thread;

use super::control::Control;
use super::dropped::DroppedCode;
use super::inspector::Inspection;
use super::rules::{CHECK_FAILED, DROPPED_CODE, TEST_FAILED};
use super::verdict::{Blocks, VerdictBuilder};
use super::{Judge, Judgement, Policy, gaps, outcomes, stability};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Blob, ChangeSet, Overlay, Snapshot};
use crate::job::Job;
use crate::lang::Language;
use crate::rules::Versions;
use crate::testing::{Baseline, Outcome, Request, Suite, TestBed, TestResult};

/// A suite that takes longer is run only once the failing tests have been seen to pass.
const SLOW_SUITE_SECONDS: f64 = 5.0;
/// More dropped pieces than this are judged together.
const MAX_ABORT_RUNS: usize = 6;

/// What runs tests on either side of a change. Unlike parsed files, it can be shared between threads.
pub(super) struct ChangeRunner<'a> {
    pub job: &'a Job,
    pub bed: &'a TestBed,
    pub baseline: &'a Baseline,
    pub policy: Policy,
    pub change: &'a ChangeSet,
    /// What shows the new side to the tests.
    pub overlay: Overlay,
}

impl ChangeRunner<'_> {
    pub fn run(&self, overlay: &Overlay, request: Request) -> Result<Suite> {
        // A repair that makes a quick test hang should not cost the whole time limit.
        let patience = (self.baseline.patience() * 3).max(self.bed.sandbox.timeout() / 10);
        self.bed.run(
            overlay,
            &Request { patience: (self.policy == Policy::Repair).then_some(patience), ..request },
        )
    }

    pub fn whole_suite(&self) -> Result<Suite> {
        self.run(&self.overlay, Request::default())
    }

    pub fn old_overlay(&self) -> Result<Overlay> {
        self.job.repo.overlay_for(&self.change.old)
    }

    /// One file of a snapshot, edited, in its own encoding.
    pub fn edited(
        &self,
        snapshot: &Snapshot,
        path: &str,
        edit: impl FnOnce(&mut String),
    ) -> Result<Option<Blob>> {
        let Some((mode, text)) =
            self.job.repo.read(snapshot, path)?.and_then(|blob| Some((blob.mode, blob.text()?)))
        else {
            return Ok(None);
        };
        let mut content = text.content.clone();
        edit(&mut content);
        Ok(text.encode(&content).map(|bytes| Blob::new(bytes, mode)))
    }
}

/// The runs that show whether passes can be believed.
struct Reruns {
    reordered: Option<Suite>,
    control: Control,
}

pub(super) struct Execution<'a> {
    runner: ChangeRunner<'a>,
    files: &'a [Versions<'a>],
}

impl<'a> Execution<'a> {
    pub fn new(judge: &Judge<'a>, change: &'a ChangeSet, files: &'a [Versions<'a>]) -> Result<Self> {
        let Judge { job, bed, baseline, .. } = *judge;
        let overlay = job.repo.overlay_for(&change.new)?;
        Ok(Self {
            runner: ChangeRunner { job, bed, baseline, policy: judge.inspector.policy, change, overlay },
            files,
        })
    }

    pub fn hold(&self, Inspection { mut verdict, weakened, dropped }: Inspection) -> Result<Judgement> {
        let (runner, baseline) = (&self.runner, self.runner.baseline);
        let targets: Vec<&TestResult> = baseline.target_results().collect();
        let is_repair = runner.policy == Policy::Repair && !targets.is_empty();
        if is_repair && baseline.suite.seconds() > SLOW_SUITE_SECONDS {
            let first = runner.run(&runner.overlay, baseline.request_for(targets.iter().copied()))?;
            if first.mended(targets.iter().copied()).is_empty() && first.failing().any(|test| !test.cut_short)
            {
                first.failing().for_each(|test| {
                    outcomes::report_failure(&first, test, "still fails", Blocks::Always, &mut verdict)
                });
                return Ok(judgement(verdict, &first, &[]));
            }
        }
        // The targets are usually what a repair mends, so their probes need not wait for the suite.
        let can_start_early = is_repair
            && runner.bed.jobs() > 1
            && targets.iter().all(|test| test.is_test() && !test.cut_short);
        let (after, early) = thread::scope(|scope| {
            let early = can_start_early.then(|| scope.spawn(|| rerun(runner, &targets, &targets)));
            (runner.whole_suite(), early.map(|it| it.join().expect("a probe does not panic")))
        });
        let after = after?;
        self.require_something_ran(&after)?;
        let mended = after.mended(targets.iter().copied());
        let still_failing = outcomes::check(runner, self.files, &weakened, &after, &mut verdict)?;
        let only_targets_fail =
            verdict.violations.len() == still_failing && (still_failing == 0 || !mended.is_empty());
        if !only_targets_fail {
            return Ok(judgement(verdict, &after, &mended));
        }
        gaps::require_evidence(&after)?;
        gaps::check_steps_not_run(&after, runner.change, &mut verdict)?;
        if gaps::check_exit_codes(&after, &mended, &mut verdict) && runner.policy == Policy::Repair {
            return Ok(Judgement { unproven: still_failing == 0, ..judgement(verdict, &after, &mended) });
        }
        let (repaired, control_tests) = self.control_tests(&after, &mended);
        let reruns = match early {
            Some(reruns) if mended.len() == targets.len() => reruns?,
            _ => rerun(runner, &repaired, &control_tests)?,
        };
        reruns.control.check(runner, &mut verdict)?;
        stability::check(runner, &repaired, reruns.reordered, &mut verdict)?;
        self.check_dropped(&dropped, &mut verdict)?;
        let partial = verdict.blocks()
            && verdict.violations.iter().all(|it| it.is_any_of(&[TEST_FAILED.id, CHECK_FAILED.id]));
        Ok(Judgement { partial, ..judgement(verdict, &after, &mended) })
    }

    fn require_something_ran(&self, after: &Suite) -> Result<()> {
        let before = &self.runner.baseline.suite;
        if let Some(fault) =
            after.environment_fault.as_ref().filter(|_| self.runner.policy == Policy::Feature)
        {
            return Err(fault.clone());
        }
        let ran = |suite: &Suite| {
            suite.has_a_pass() || suite.failing().any(|test| test.is_test() || test.may_hide_tests())
        };
        if ran(before) || ran(after) || !after.complete {
            return Ok(());
        }
        let remedy = "Add a test, or name the command with --test; `regreen doctor` shows what was detected.";
        Err(Error::new(ErrorKind::Environment, "no test ran, with the change or without it", remedy))
    }

    /// The passing tests that the change repaired, and those that the control should use.
    fn control_tests<'s>(
        &self,
        after: &'s Suite,
        mended: &[&'s TestResult],
    ) -> (Vec<&'s TestResult>, Vec<&'s TestResult>) {
        let before = self.runner.baseline.suite.by_id();
        let new =
            || after.with_outcome(Outcome::Passed).filter(|test| !before.contains_key(test.id.as_str()));
        let was_hidden = |test: &&TestResult| {
            mended.iter().any(|it| {
                it.may_hide_tests() && (it.file == test.file || self.runner.policy == Policy::Repair)
            })
        };
        let repaired: Vec<&TestResult> =
            mended.iter().copied().filter(|test| test.is_test()).chain(new().filter(was_hidden)).collect();
        let added = new().filter(|test| !was_hidden(test));
        let mut control_tests: Vec<&TestResult> = repaired.iter().copied().chain(added).collect();
        if control_tests.is_empty() {
            control_tests.extend(after.with_outcome(Outcome::Passed).take(3));
        }
        (repaired, control_tests)
    }

    fn check_dropped(&self, pieces: &[DroppedCode], verdict: &mut VerdictBuilder) -> Result<()> {
        if pieces.is_empty() {
            return Ok(());
        }
        // Tests that did not load, or did not end, say nothing about the code that they would have reached.
        let is_blind =
            self.runner.baseline.suite.failing().any(|test| test.may_hide_tests() || test.cut_short);
        let none_reached = is_blind || !self.is_reached(pieces)?;
        for (index, piece) in pieces.iter().enumerate() {
            let may_run_alone = pieces.len() > 1 && index < MAX_ABORT_RUNS;
            if none_reached || may_run_alone && !self.is_reached(std::slice::from_ref(piece))? {
                let blocks = if is_blind && !piece.is_definition { Blocks::Never } else { Blocks::Repairs };
                let finding = format!("The patch drops {}, which no test reached.", piece.what);
                verdict.add(DROPPED_CODE, blocks, Some(&piece.path), Some(piece.line), &finding);
            }
        }
        Ok(())
    }

    /// Runs the old code with each piece made to end the process, and sees whether the suite notices.
    fn is_reached(&self, pieces: &[DroppedCode]) -> Result<bool> {
        let runner = &self.runner;
        let mut overlay = runner.old_overlay()?;
        for file in pieces.chunk_by(|a, b| a.old_path == b.old_path) {
            let mut entries: Vec<usize> = file.iter().map(|piece| piece.entry).collect();
            entries.sort_unstable();
            let path = &file[0].old_path;
            let wired = runner.edited(&runner.change.old, path, |text| {
                entries
                    .into_iter()
                    .rev()
                    .for_each(|at| text.insert_str(at, &abort_statement(path, &text[..at])));
            })?;
            overlay.extend(wired.map(|blob| (path.clone(), Some(blob))));
        }
        let suite = runner.run(&overlay, Request::default())?;
        let fails_a_step = suite.failing().any(|test| test.may_hide_tests());
        let (now, baseline) = (suite.by_id(), runner.baseline);
        let differs = |test: &TestResult| {
            now.get(test.id.as_str()).is_none_or(|it| it.outcome != test.outcome || it.cut_short)
        };
        Ok(!suite.complete
            || fails_a_step
            || baseline
                .suite
                .tests
                .iter()
                .any(|test| test.is_test() && differs(test) && !baseline.flaky.contains(&test.id)))
    }
}

/// A statement that no handler can catch, to stand at the end of `before`.
fn abort_statement(path: &str, before: &str) -> String {
    Language::of(path).map(|it| it.spec().injection.abort_statement(before)).unwrap_or_default()
}

fn rerun(
    runner: &ChangeRunner<'_>,
    repaired: &[&TestResult],
    control_tests: &[&TestResult],
) -> Result<Reruns> {
    Ok(Reruns {
        reordered: stability::reordered(runner, repaired)?,
        control: Control::run(runner, control_tests)?,
    })
}

fn judgement(verdict: VerdictBuilder, after: &Suite, mended: &[&TestResult]) -> Judgement {
    let mut verdict = verdict.finish();
    verdict.after = Some(after.to_report());
    Judgement { verdict, mended: mended.iter().map(|test| test.id.clone()).collect(), ..Judgement::default() }
}
