//! Builds a repair's report as the facts come in, and stores it however the run ends.

use std::path::Path;

use serde_json::json;

use super::diagnosis::{Blame, Diagnosis, shortlist};
use super::draft::Draft;
use super::proposal::Proposal;
use super::search::TellingSite;
use super::{FixRequest, RepairCase};
use crate::error::{ErrorKind, Result};
use crate::events::{self, Events};
use crate::git::Repo;
use crate::report::{FixReport, FixStatus, StepKind, StepStatus};
use crate::secrets::Masker;
use crate::store::{Runs, StoredRun};
use crate::testing::{Baseline, TestBed};
use crate::text::count;

pub(super) struct Record {
    pub run: StoredRun,
    runs: Runs,
    /// False in a read-only checkout, where a diagnosis and a patch are still worth having.
    can_store: bool,
}

impl Record {
    pub fn start(
        repo: &Repo,
        state_dir: &Path,
        run_id: &str,
        events: &Events,
        request: &FixRequest,
    ) -> Result<Self> {
        let runs = Runs::new(state_dir);
        runs.prune();
        let logged = runs
            .create(run_id)
            .and_then(|folder| events.log_to(&folder.join("events.jsonl")));
        if let Err(error) = &logged {
            events.warn(format!("this run will not be stored: {error}"));
        }
        events.emit(
            "deep_agent_start",
            json!({ "run_id": run_id, "engine": request.engine, "dry_run": request.dry_run }),
        );
        let report = FixReport {
            run_id: run_id.into(),
            shard: request.shard,
            head_commit: repo.head(),
            ..FixReport::default()
        };
        let root = repo.root.to_string_lossy().into_owned();
        Ok(Self {
            run: StoredRun {
                time: events::now(),
                root,
                report,
                ..StoredRun::default()
            },
            runs,
            can_store: logged.is_ok(),
        })
    }

    pub fn note_bed(&mut self, bed: &TestBed) {
        let report = &mut self.run.report;
        report.runner = Some(bed.runner.describe());
        report.sandbox = Some(bed.sandbox.kind().to_string());
        report.limits = bed.sandbox.enforced();
    }

    pub fn note_baseline(&mut self, baseline: &Baseline) {
        let report = &mut self.run.report;
        report.before = Some(baseline.suite.to_report());
        [
            report.flaky_tests,
            report.old_failures,
            report.known_failures,
        ] = [&baseline.flaky, &baseline.old_failures, &baseline.known]
            .map(|ids| ids.iter().cloned().collect());
    }

    pub fn note_green(&mut self, baseline: &Baseline) {
        let suite = &baseline.suite;
        let passed = || {
            suite
                .steps
                .iter()
                .filter(|it| it.status == StepStatus::Passed)
        };
        let others = passed()
            .filter(|it| it.step.kind != StepKind::Tests)
            .count();
        let mut summary = match (baseline.passing().count(), others) {
            (0, _) => count(passed().count(), "step"),
            (tests, 0) => count(tests, "test"),
            (tests, _) => format!(
                "{} and {}",
                count(tests, "test"),
                count(others, "other step")
            ),
        };
        summary += &match baseline.known.len() {
            0 => " passed.".into(),
            known => format!(" passed, and {} excused.", count(known, "known failure")),
        };
        for opaque in passed().filter(|it| it.is_opaque()) {
            summary += &format!(" `{}` has only an exit code.", opaque.step.name());
        }
        for (step, why) in suite.obstacles() {
            summary += &format!(" `{}` did not run: {why}", step.name());
        }
        self.conclude(FixStatus::AlreadyGreen, summary);
    }

    pub fn note_flaky(&mut self, baseline: &Baseline) {
        let flaky = count(baseline.flaky.len(), "test");
        self.conclude(
            FixStatus::Flaky,
            format!(
                "{flaky} failed and then passed on the same code. No patch could be proven against that."
            ),
        );
    }

    /// `telling_sites` are where search found that an edit mends tests, which says more than coverage can.
    pub fn note_diagnosis(
        &mut self,
        baseline: &Baseline,
        diagnosis: &Diagnosis,
        telling_sites: &[TellingSite],
    ) {
        let mut suspicions = diagnosis.suspicions_of_each_fault();
        let top = suspicions
            .iter()
            .map(|suspicion| suspicion.score)
            .fold(0.0, f32::max);
        for suspicion in &mut suspicions {
            let here = telling_sites
                .iter()
                .filter(|it| (it.file, it.site) == (suspicion.file, suspicion.site));
            if let Some(best) = here.max_by(|a, b| a.belief.total_cmp(&b.belief)) {
                suspicion.score += top * best.belief;
                suspicion.line = best.line.unwrap_or(suspicion.line);
            }
        }
        self.run.report.suspects = shortlist(diagnosis, suspicions);
        self.note_culprits(diagnosis.blame.as_ref());
        let report = &mut self.run.report;
        report.causes = diagnosis
            .causes
            .iter()
            .map(|it| it.finding.clone())
            .collect();
        report.next_step = diagnosis.next_step(baseline, report.suspects.first());
        let mut summary = format!("{}.", baseline.headline());
        summary.extend(report.causes.first().map(|cause| format!(" {cause}")));
        self.conclude(FixStatus::NotFixed, summary);
    }

    pub fn note_culprits(&mut self, blame: Option<&Blame>) {
        self.run.report.culprits = blame.map(|it| it.culprits.clone()).unwrap_or_default();
    }

    pub fn note_search(&mut self, candidates: usize) {
        self.run.report.metrics.candidates = candidates;
        if candidates > 0 {
            let tried = count(candidates, "small edit");
            self.run.report.summary += &format!(" Search tried {tried} and found no fix.");
        }
    }

    /// What the draft holds besides its patch.
    pub fn note_ending(&mut self, case: &RepairCase, draft: &Draft<'_>) -> Result<()> {
        let has_patch = self.run.report.patch.is_some();
        if let Some(reason) = &draft.outdated {
            let update = match has_patch {
                true => format!(" {}", self.run.report.summary),
                false => String::new(),
            };
            let headline = case.baseline.headline();
            let summary = format!("{headline}, and the change looks deliberate: {reason}.{update}");
            self.conclude(FixStatus::Outdated, summary);
            let is_whole = self
                .run
                .report
                .verdict
                .as_ref()
                .is_some_and(|it| it.approved);
            self.run.report.next_step =
                (!is_whole).then(|| "If you meant the change, update the tests that fail.".into());
        }
        let report = &mut self.run.report;
        report
            .summary
            .extend(draft.shortfall.iter().map(|why| format!(" {why}")));
        if let Some(reversal) = &draft.reversal {
            report.alternatives.push(reversal.to_patch());
            if self.can_store {
                // The first place is the patch's, even where there is none.
                self.run
                    .patches
                    .resize_with(self.run.patches.len().max(1), Vec::new);
                self.run
                    .patches
                    .push(self.runs.keep(&report.run_id, reversal)?);
            }
        }
        Ok(())
    }

    pub fn note_proposal(&mut self, baseline: &Baseline, proposal: &Proposal) -> Result<()> {
        let noun = if baseline.target_results().any(|target| target.is_check()) {
            "failure"
        } else {
            "failing test"
        };
        let (change, targets) = (&proposal.change, count(baseline.targets.len(), noun));
        let files = match &change.files[..] {
            [file] => file.path.clone(),
            files => count(files.len(), "file"),
        };
        let summary = match proposal.status() {
            FixStatus::Fixed => format!("A patch to {files} mends {targets} and breaks none."),
            FixStatus::Suggested => {
                format!(
                    "A patch to {files} mends {targets}, but {}.",
                    proposal.doubts[0]
                )
            }
            FixStatus::Outdated if !proposal.partial => {
                format!("A patch to {files} brings the tests up to date, and all of them pass.")
            }
            _ => format!(
                "A patch to {files} mends {} of {targets} and breaks none.",
                proposal.mended
            ),
        };
        self.conclude(proposal.status(), summary);
        let report = &mut self.run.report;
        report.next_step.take_if(|_| !proposal.partial);
        report.engine = Some(proposal.engine);
        report.patch = Some(change.to_patch());
        report.alternatives = proposal
            .alternatives
            .iter()
            .map(|other| other.to_patch())
            .collect();
        report.likelihoods.clone_from(&proposal.likelihoods);
        report.differences.clone_from(&proposal.differences);
        report.evidence.clone_from(&proposal.evidence);
        report.doubts = proposal.doubts.iter().map(ToString::to_string).collect();
        report.after.clone_from(&proposal.verdict.after);
        report.verdict = Some(proposal.verdict.clone());
        (report.metrics.files_modified, report.metrics.lines_changed) =
            (change.files.len(), change.lines_changed());
        if self.can_store {
            let patches = [change].into_iter().chain(&proposal.alternatives);
            self.run.patches = patches
                .map(|patch| self.runs.keep(&self.run.report.run_id, patch))
                .collect::<Result<_>>()?;
        }
        Ok(())
    }

    fn conclude(&mut self, status: FixStatus, summary: String) {
        (self.run.report.status, self.run.report.summary) = (status, summary);
    }

    pub fn finish(
        mut self,
        events: &Events,
        masker: &Masker,
        outcome: Result<()>,
    ) -> Result<FixReport> {
        if let Err(error) = &outcome {
            self.conclude(
                FixStatus::Error,
                format!(
                    "Could not finish: {}.",
                    error
                        .cause()
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_end_matches(':')
                ),
            );
            self.run.report.errors.push(error.to_string());
        }

        self.run.report = masker.mask_report(self.run.report);
        let report = &self.run.report;
        let event = match report.status {
            FixStatus::AlreadyGreen | FixStatus::Fixed => "deep_agent_success",
            FixStatus::Error => "deep_agent_error",
            _ => "deep_agent_incomplete",
        };
        let FixReport {
            run_id,
            status,
            summary,
            engine,
            metrics,
            usage,
            errors,
            ..
        } = report;
        let fields = json!({
            "run_id": run_id, "status": status, "summary": summary, "engine": engine, "metrics": metrics, "usage": usage, "errors": errors,
        });
        events.emit(event, fields);
        if self.can_store
            && let Err(error) = self.runs.save(&self.run)
        {
            events.warn(format!("this run was not stored: {error}"));
        }
        match outcome {
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            _ => Ok(self.run.report),
        }
    }
}
