//! Turns a suspect statement into candidates, with the tests that will decide on them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use super::history;
use super::queue::Candidate;
use crate::edits::{Edit, Editor, words};
use crate::fix::Case;
use crate::fix::diagnosis::{Diagnosis, Suspicion};
use crate::report::Shard;
use crate::rules::{self, Document};
use crate::testing::{Plan, Splice, Subject, TestResult};

/// How much of the passing tests' time one candidate may use. The judge runs the rest.
const PASSING_SECONDS: f64 = 0.5;
const MAX_PASSING: usize = 400;
/// In safe mode no edit brings one of these in, whatever it may mean in that place.
const ALARMING: &str =
    "remove unlink rmtree rmdir rename replace truncate system popen spawn exec eval kill connect";

/// A statement, and the tests that decide on its edits.
pub(super) struct Spot {
    pub file: usize,
    pub site: usize,
    pub subject: Arc<Subject>,
    pub region: usize,
    pub is_function_header: bool,
    pub plan: Arc<Plan>,
    /// The plan's failing tests, as indices into the diagnosis's list.
    pub failing: Vec<usize>,
    /// How many passing tests are known to reach it.
    pub witnesses: usize,
}

/// What safe mode forbids in a file.
#[derive(Default)]
struct Fences {
    lines: Vec<RangeInclusive<usize>>,
    words: HashSet<String>,
}

pub(super) struct Ground<'a> {
    case: &'a Case<'a>,
    diagnosis: &'a Diagnosis,
    editors: &'a [OnceLock<Option<Editor<'a>>>],
    fences: Vec<OnceLock<Fences>>,
    pub shard: Option<Shard>,
    plans: Mutex<HashMap<(Vec<usize>, Vec<usize>), Arc<Plan>>>,
    /// Passing tests that a proposed patch broke. Every later plan starts with them.
    killers: BTreeSet<usize>,
    /// Each candidate that has been handed out, with its probe.
    handed_out: Mutex<HashSet<u64>>,
}

impl<'a> Ground<'a> {
    pub fn new(
        case: &'a Case,
        diagnosis: &'a Diagnosis,
        editors: &'a [OnceLock<Option<Editor<'a>>>],
        shard: Option<Shard>,
    ) -> Self {
        let fences = editors.iter().map(|_| OnceLock::new()).collect();
        let (plans, killers, handed_out) = Default::default();
        Self { case, diagnosis, editors, fences, shard, plans, killers, handed_out }
    }

    /// `weight` is the chance that the fault is in this statement.
    pub fn candidates(&self, suspicion: &Suspicion, weight: f32, goal: &BTreeSet<usize>) -> Vec<Candidate> {
        let file = &self.diagnosis.codebase.files[suspicion.file];
        let editor =
            self.editors[suspicion.file].get_or_init(|| Editor::new(&file.source, &self.diagnosis.hints));
        let (Some(editor), Some(spot)) = (editor, self.spot(suspicion, goal)) else { return Vec::new() };
        let site = editor.site(suspicion.site);
        let fences = self.fences[suspicion.file].get_or_init(|| self.fences(&file.subject));
        if fences
            .lines
            .iter()
            .any(|fence| fence.start() <= site.lines.end() && site.lines.start() <= fence.end())
        {
            return Vec::new();
        }
        let heaviest = suspicion.line_weights.values().copied().fold(1.0, f32::max);
        let mut edits = history::reversals(self.diagnosis, &file.subject, site);
        edits
            .extend(editor.edits(site, &|line| suspicion.line_weights.get(&line).unwrap_or(&1.0) / heaviest));
        let spot = Arc::new(spot);
        let to_candidate = |Edit { range, text, form, prior, from_tests }| {
            // A literal from the tests is a last resort.
            let priority = weight * prior * if from_tests { 0.3 } else { 1.0 };
            Candidate {
                spot: Arc::clone(&spot),
                splice: Splice { range, text },
                form,
                prior,
                priority,
                from_tests,
            }
        };
        let allowed = edits.into_iter().filter(|edit| {
            fences.words.is_empty() || !words(&edit.text).any(|word| fences.words.contains(word))
        });
        let ours =
            |candidate: &Candidate| self.shard.is_none_or(|shard| shard.owns(fingerprint(&candidate.splice)));
        allowed.map(to_candidate).filter(ours).collect()
    }

    /// False if this edit has been tried against this probe before.
    pub fn hand_out(&self, candidate: &Candidate) -> bool {
        let mut hasher = DefaultHasher::new();
        (candidate.spot.file, &candidate.splice, candidate.spot.failing[0]).hash(&mut hasher);
        self.handed_out.lock().expect("no holder panics").insert(hasher.finish())
    }

    /// Returns those of `ids` that passed before.
    pub fn remember_killers<'i>(&mut self, ids: impl Iterator<Item = &'i str>) -> Vec<Arc<TestResult>> {
        let (tests, first_passing) = (&self.diagnosis.tests, self.diagnosis.failing.len());
        let ids: HashSet<&str> = ids.take(3).collect();
        let killers: Vec<usize> =
            (first_passing..tests.len()).filter(|index| ids.contains(tests[*index].id.as_str())).collect();
        self.killers.extend(&killers);
        killers.into_iter().map(|index| Arc::clone(&tests[index])).collect()
    }

    /// Passing tests that may reach these spots, and that a plan had no room for. They are taken from each file in
    /// turn, since tests that stand together tend to ask the same.
    pub fn unasked_witnesses(&self, spots: &[&Spot]) -> Vec<Arc<TestResult>> {
        let diagnosis = self.diagnosis;
        let mut unasked = BTreeSet::new();
        for suspicion in diagnosis.suspicions(&diagnosis.failing) {
            let is_here = |spot: &&&Spot| (spot.file, spot.site) == (suspicion.file, suspicion.site);
            let Some(spot) = spots.iter().find(is_here) else { continue };
            let asked: HashSet<&str> = spot.plan.passing.iter().map(|test| &*test.id).collect();
            unasked.extend((diagnosis.failing.len()..diagnosis.tests.len()).filter(|index| {
                (suspicion.tests.contains(index) || !diagnosis.is_traced(*index))
                    && !asked.contains(&*diagnosis.tests[*index].id)
            }));
        }
        let mut taken: HashMap<_, usize> = HashMap::new();
        let mut turns: Vec<_> = (unasked.into_iter().map(|index| &diagnosis.tests[index]))
            .filter(|test| test.seconds < PASSING_SECONDS)
            .map(|test| (*taken.entry(&test.file).and_modify(|count| *count += 1).or_default(), test))
            .collect();
        turns.sort_by_key(|(turn, _)| *turn);
        let mut seconds = 0.0;
        let affordable = turns.into_iter().take(3 * MAX_PASSING).take_while(|(_, test)| {
            seconds += test.seconds;
            seconds < 2.0 * PASSING_SECONDS
        });
        affordable.map(|(_, test)| Arc::clone(test)).collect()
    }

    fn spot(&self, suspicion: &Suspicion, goal: &BTreeSet<usize>) -> Option<Spot> {
        let (diagnosis, first_passing) = (self.diagnosis, self.diagnosis.failing.len());
        let subject = &diagnosis.codebase.files[suspicion.file].subject;
        self.case.judge.may_write(&subject.path).ok()?;
        let cost = |index: &usize| {
            let test = &diagnosis.tests[*index];
            (test.load_error, test.cut_short, (test.seconds * 500.0) as u64, *index)
        };
        let probe = suspicion.tests.intersection(goal).copied().min_by_key(cost)?;
        let may_reach = |index: &usize| {
            *index != probe && (suspicion.tests.contains(index) || !diagnosis.is_traced(*index))
        };
        let failing: Vec<usize> = [probe].into_iter().chain((0..first_passing).filter(may_reach)).collect();
        let mut witnesses: Vec<usize> = suspicion.tests.range(first_passing..).copied().collect();
        let count = witnesses.len();
        witnesses.sort_by_key(cost);
        let mut seconds = 0.0;
        let affordable = witnesses.into_iter().take(MAX_PASSING).take_while(|index| {
            seconds += diagnosis.tests[*index].seconds;
            seconds < PASSING_SECONDS
        });
        let passing: Vec<usize> = self.killers.iter().copied().chain(affordable).collect();
        let tests =
            |indices: &[usize]| indices.iter().map(|index| Arc::clone(&diagnosis.tests[*index])).collect();
        let mut plans = self.plans.lock().expect("no holder panics");
        let new_plan = |(failing, passing): &(Vec<usize>, Vec<usize>)| {
            Arc::new(new_plan(tests(failing), tests(passing)))
        };
        Some(Spot {
            file: suspicion.file,
            site: suspicion.site,
            subject: Arc::clone(subject),
            region: suspicion.region,
            is_function_header: suspicion.is_function_header,
            plan: Arc::clone(plans.entry((failing.clone(), passing)).or_insert_with_key(new_plan)),
            failing,
            witnesses: if diagnosis.is_traced(probe) { count } else { 0 },
        })
    }

    fn fences(&self, subject: &Subject) -> Fences {
        if !self.case.bed.sandbox.safe_mode() {
            return Fences::default();
        }
        let effects =
            rules::guards::side_effects(&Document::new(&subject.path, subject.text.content.clone()));
        let lines = subject
            .text
            .content
            .lines()
            .zip(1..)
            .filter(|(_, at)| effects.iter().any(|range| range.contains(at)));
        let called = lines.flat_map(|(line, _)| {
            line.split_inclusive('(').filter(|part| part.ends_with('(')).filter_map(|part| words(part).last())
        });
        Fences { words: called.chain(ALARMING.split(' ')).map(Into::into).collect(), lines: effects }
    }
}

/// The first of `failing` is the probe.
pub(super) fn new_plan(failing: Vec<Arc<TestResult>>, passing: Vec<Arc<TestResult>>) -> Plan {
    let mut hasher = DefaultHasher::new();
    [&failing, &passing].map(|tests| tests.iter().map(|test| &test.id).collect::<Vec<_>>()).hash(&mut hasher);
    Plan { id: hasher.finish() as usize, failing, probes: 1, passing }
}

/// The same on every machine, whatever order its search goes in.
fn fingerprint(splice: &Splice) -> usize {
    splice.text.bytes().fold(splice.range.start % 65_521, |sum, byte| (sum * 31 + usize::from(byte)) % 65_521)
}
