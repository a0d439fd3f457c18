//! Repair without a model: try the likeliest small edits of the likeliest lines, and rank those that pass.

mod choice;
mod differences;
mod generator;
mod history;
mod lead;
mod pool;
mod queue;
mod surroundings;
mod trust;

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde_json::json;

use self::choice::Selection;
use self::generator::Generator;
use self::lead::Lead;
use self::pool::Pool;
use self::queue::{Candidate, Queue, StopRule};
use super::RepairCase;
use super::diagnosis::{Diagnosis, Suspicion};
use super::draft::{Draft, Repairer};
use super::proposal::{Doubt, Proposal};
use crate::edits::{Editor, Form};
use crate::error::Result;
use crate::git::{ChangeSet, Overlay};
use crate::report::{Engine, Shard};
use crate::testing::Worker;
use crate::weights::rank;
pub(super) use crate::weights::rank::CLEAR_MARGIN;

/// Patches that the judge may turn down before search gives up.
const MAX_REJECTIONS: usize = 6;
const MAX_NEAR_MISSES: usize = 3;
/// The likelihood that marks the culprit's reversal. No edit's is as high.
pub(super) const REVERSAL: f64 = 1.0;

pub(super) struct Searcher<'a> {
    diagnosis: &'a Diagnosis,
    shard: Option<Shard>,
    budget: Duration,
    /// Until the search has run.
    worker: Option<Box<dyn Worker>>,
    pub candidates: usize,
    /// Patches that mended some failing test and were not good enough: hints for the agent.
    pub near_misses: Vec<String>,
    pub telling_sites: Vec<TellingSite>,
}

/// A statement at which an edit mended tests.
pub(super) struct TellingSite {
    pub file: usize,
    pub site: usize,
    /// The edited line, unless the edit is elsewhere in the file.
    pub line: Option<usize>,
    /// 1 at the most.
    pub belief: f32,
}

struct Search<'a> {
    case: &'a RepairCase<'a>,
    diagnosis: &'a Diagnosis,
    generator: Generator<'a>,
    pool: Pool<'a>,
    leads: Vec<Lead>,
    /// Leads that bring a flaw in.
    senseless: Vec<Lead>,
    near_misses: Vec<Candidate>,
    time_left: Duration,
}

impl<'a> Searcher<'a> {
    pub fn new(
        diagnosis: &'a Diagnosis,
        shard: Option<Shard>,
        budget: Duration,
        worker: Box<dyn Worker>,
    ) -> Self {
        Self {
            diagnosis,
            shard,
            budget,
            worker: Some(worker),
            candidates: 0,
            near_misses: Vec::new(),
            telling_sites: Vec::new(),
        }
    }
}

impl Repairer for Searcher<'_> {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let diagnosis = self.diagnosis;
        let may_be_a_fault = !diagnosis.failing.is_empty() && !diagnosis.intent.is_certain();
        let Some(worker) = self.worker.take().filter(|_| may_be_a_fault) else {
            return Ok(false);
        };
        case.events.stage("Searching for a small fix");
        let files = diagnosis.codebase.files.iter();
        let editors = Vec::from_iter(files.map(|_| OnceLock::<Option<Editor>>::new()));
        let mut search = Search {
            case,
            diagnosis,
            generator: Generator::new(case, diagnosis, &editors, self.shard),
            pool: Pool::new(case, worker),
            leads: Vec::new(),
            senseless: Vec::new(),
            near_misses: Vec::new(),
            time_left: self.budget,
        };
        let found = search.find()?;
        self.near_misses = search.near_misses()?;
        self.telling_sites = search.telling_sites();
        self.candidates = search.pool.tried;
        // Only an edit that search trusts speaks against a change that looks deliberate.
        let is_trusted = |it: &Proposal| {
            let only_takes_back = it.doubts.iter().all(|doubt| *doubt == Doubt::TakesBack);
            !it.partial && only_takes_back && it.likelihoods.first() != Some(&REVERSAL)
        };
        let is_meant = diagnosis.intent.reason().is_some();
        if let Some(mut proposal) = found.filter(|it| !is_meant || is_trusted(it)) {
            proposal.doubts.extend(diagnosis.intent.doubt());
            draft.consider(proposal)?;
        }
        Ok(false)
    }
}

impl Search<'_> {
    fn find(&mut self) -> Result<Option<Proposal>> {
        let mut exhausted: HashSet<BTreeSet<usize>> = HashSet::new();
        let mut rejections = 0;
        let (mut partial, mut is_thorough, mut is_rechecked) = (None, false, false);
        while rejections < MAX_REJECTIONS {
            self.gather_leads(&mut exhausted, is_thorough)?;
            let Some(selection) =
                choice::select(&mut self.leads, &mut self.pool, &self.diagnosis.failing)?
            else {
                break;
            };
            // A less likely edit can only win once something counts against the likeliest.
            if (selection.needs_thorough_search || !selection.doubts.is_empty())
                && !std::mem::replace(&mut is_thorough, true)
                && !self.time_left.is_zero()
            {
                continue;
            }
            if !selection.doubts.is_empty()
                && !std::mem::replace(&mut is_rechecked, true)
                && self.recheck()?
            {
                continue;
            }
            self.case.events.emit(
                "search_leads",
                json!({ "leads": self.leads.iter().take(10).map(Lead::to_json).collect::<Vec<_>>() }),
            );
            self.case.events.stage("Proving the patch in a fresh run");
            let verdict = match self
                .case
                .examine(Engine::Search, self.change_of(&selection.parts)?)?
            {
                Ok(proposal) if proposal.partial => {
                    partial = Some(self.support(proposal, selection)?);
                    break;
                }
                Ok(proposal) => {
                    return self
                        .beside_the_reversal(self.support(proposal, selection)?)
                        .map(Some);
                }
                Err(verdict) => verdict,
            };
            self.leads
                .retain(|lead| !selection.parts.iter().any(|part| part.is(&lead.candidate)));
            // The test that told this patch from a right one is likely to tell its like apart too.
            let broken = verdict
                .after
                .iter()
                .flat_map(|after| &after.failing_tests)
                .map(|test| test.id.as_str());
            let killers = self.generator.remember_killers(broken);
            self.pool.drop_broken_leads(&mut self.leads, &killers)?;
            rejections += 1;
        }
        Ok(self.reversal()?.or(partial))
    }

    /// In a large suite, a rival may only pass because it met a sample of the tests. Says whether any lead fell.
    fn recheck(&mut self) -> Result<bool> {
        let before = self.leads.len();
        if before > 1 {
            let locations: Vec<_> = self
                .leads
                .iter()
                .map(|lead| &*lead.candidate.location)
                .collect();
            let tests = self
                .pool
                .passing_alone(self.generator.unasked_covering_tests(&locations))?;
            self.pool.drop_broken_leads(&mut self.leads, &tests)?;
        }
        Ok(self.leads.len() < before)
    }

    /// Searches until every failing test has a lead and no unseen edit could rival it, or time is up.
    fn gather_leads(
        &mut self,
        exhausted: &mut HashSet<BTreeSet<usize>>,
        is_thorough: bool,
    ) -> Result<()> {
        let all = &self.diagnosis.failing;
        let mut goal = all.clone();
        let mut turned_aside = HashSet::new();
        while !self.time_left.is_zero() {
            if !exhausted.contains(&goal) {
                // A lead that mends only some tests may be the first of several faults. That is worth one detour.
                let settles_for_part = turned_aside.insert(goal.clone());
                let stop_rule = StopRule {
                    settles_for_part,
                    is_content_with: (!is_thorough).then_some(all.len()),
                };
                let started = Instant::now();
                let share = if goal == *all {
                    self.time_left
                } else {
                    self.time_left * 2 / 3
                };
                let suspicions: Vec<Suspicion> = self.diagnosis.suspicions(&goal);
                let mut queue =
                    Queue::new(&self.generator, suspicions, &goal, stop_rule, &self.leads);
                let (leads, near_misses) = self.pool.work_through(&mut queue, started + share)?;
                if queue.is_spent() {
                    exhausted.insert(goal.clone());
                }
                let (senseless, sound) = leads.into_iter().partition(Lead::is_senseless);
                choice::add(&mut self.leads, sound);
                choice::add(&mut self.senseless, senseless);
                self.near_misses.extend(near_misses);
                self.time_left = self.time_left.saturating_sub(started.elapsed());
            }
            let unmended = choice::unmended(&self.leads, all);
            goal = match () {
                _ if unmended.is_empty() => break,
                _ if !turned_aside.contains(&unmended) && !exhausted.contains(&unmended) => {
                    unmended
                }
                _ if !exhausted.contains(all) => all.clone(),
                _ => break,
            };
        }
        Ok(())
    }

    fn change_of(&self, parts: &[Candidate]) -> Result<ChangeSet> {
        let mut overlay = Overlay::new();
        for subject in parts.iter().map(|part| &part.location.subject) {
            let in_file = parts
                .iter()
                .filter(|part| part.location.subject.path == subject.path);
            overlay.extend(
                subject
                    .spliced(&in_file.map(|part| &part.splice).collect::<Vec<_>>())
                    .map(|blob| (subject.path.clone(), Some(blob))),
            );
        }
        self.case.change_by(overlay)
    }

    /// Adds the evidence, the doubts and the alternatives that hold from files.
    fn support(&self, mut proposal: Proposal, selection: Selection) -> Result<Proposal> {
        proposal.evidence = selection.evidence;
        proposal
            .doubts
            .extend(selection.doubts.into_iter().map(Doubt::Other));
        proposal.likelihoods = vec![f64::from(selection.likelihood)];
        if super::taking_back::takes_back(self.case.history, &proposal.change) {
            proposal.doubts.push(Doubt::TakesBack);
        }
        let is_shard = self.generator.shard.is_some();
        if !proposal.partial && (is_shard || !proposal.doubts.is_empty()) {
            let mut changes: Vec<_> = (selection.alternatives.iter())
                .map(|other| Ok((self.change_of(&other.parts)?, other)))
                .collect::<Result<_>>()?;
            // Two edits may come to the same text.
            let mut seen = HashSet::from([proposal.change.to_patch()]);
            changes.retain(|(change, _)| seen.insert(change.to_patch()));
            let case = self.case;
            let confirmed = crate::parallel::map(&changes, self.case.bed.jobs(), |(change, _)| {
                case.confirms(change)
            });
            let mut behaviours = Vec::new();
            for ((change, other), confirmed) in changes.into_iter().zip(confirmed) {
                if confirmed? {
                    proposal.alternatives.push(change);
                    proposal.likelihoods.push(f64::from(other.likelihood));
                    behaviours.push(&other.behaviour);
                }
            }
            proposal.differences =
                differences::between(&selection.behaviour, &behaviours, case.masker);
        }
        Ok(proposal)
    }

    /// Taking the culprit back is known to work, so it comes before an edit that search does not trust.
    fn beside_the_reversal(&self, proposal: Proposal) -> Result<Proposal> {
        if proposal.doubts.is_empty() || proposal.doubts == [Doubt::TakesBack] {
            return Ok(proposal);
        }
        let same = |reversal: &Proposal| reversal.change.to_patch() == proposal.change.to_patch();
        let Some(mut reversal) = self.reversal()?.filter(|reversal| !same(reversal)) else {
            return Ok(proposal);
        };
        let patch = reversal.change.to_patch();
        let edits = [proposal.change].into_iter().chain(proposal.alternatives);
        for (edit, likelihood) in edits.zip(proposal.likelihoods) {
            if edit.to_patch() != patch {
                reversal.alternatives.push(edit);
                reversal.likelihoods.push(likelihood);
            }
        }
        Ok(reversal)
    }

    fn reversal(&self) -> Result<Option<Proposal>> {
        let blame = self.diagnosis.blame.as_ref();
        let Some(blame) = blame.filter(|_| self.diagnosis.intent.reason().is_none()) else {
            return Ok(None);
        };
        let change = self.case.change_by(blame.reversal.clone())?;
        self.case
            .events
            .stage("Proving the culprit's reversal in a fresh run");
        let proposal = self
            .case
            .examine(Engine::Search, change)?
            .ok()
            .filter(|proposal| !proposal.partial);
        Ok(proposal.map(|proposal| Proposal {
            doubts: vec![Doubt::TakesBack],
            likelihoods: vec![REVERSAL],
            ..proposal
        }))
    }

    fn near_misses(&mut self) -> Result<Vec<String>> {
        self.near_misses
            .sort_by(|a, b| b.priority.total_cmp(&a.priority));
        let best = self
            .leads
            .iter()
            .map(|lead| &lead.candidate)
            .chain(&self.near_misses)
            .take(MAX_NEAR_MISSES);
        best.map(|candidate| {
            Ok(self
                .case
                .masker
                .patch_of(&self.change_of(std::slice::from_ref(candidate))?.files))
        })
        .collect()
    }

    fn telling_sites(&self) -> Vec<TellingSite> {
        let share = |lead: &Lead| lead.mends.len() as f32 / self.diagnosis.failing.len() as f32;
        let leads = self
            .leads
            .iter()
            .chain(&self.senseless)
            .zip(1..)
            .map(|(lead, rank)| {
                (
                    &lead.candidate,
                    share(lead) / (rank as f32).powf(rank::BELIEF_DECAY),
                )
            });
        let all = leads.chain(
            self.near_misses
                .iter()
                .map(|candidate| (candidate, rank::BELIEF_IN_NEAR_MISS)),
        );
        all.map(|(edit, belief)| TellingSite {
            file: edit.location.file,
            site: edit.location.site,
            line: (edit.form != Form::AddImport).then(|| edit.line()),
            belief,
        })
        .collect()
    }
}
