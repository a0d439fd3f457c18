//! Turns a suspect statement into candidates, with the tests that will decide on them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock};

use super::history;
use super::queue::Candidate;
use super::surroundings::Surroundings;
use crate::edits::{Edit, Editor, Site, words};
use crate::fix::RepairCase;
use crate::fix::diagnosis::{Diagnosis, Suspicion};
use crate::report::Shard;
use crate::rules::{self, Document};
use crate::testing::{DecidingTests, Splice, Subject, TestResult};
use crate::weights::rank;

/// How much of the passing tests' time one candidate may use. The judge runs the rest.
const PASSING_SECONDS: f64 = 0.5;
const MAX_PASSING: usize = 400;
/// In safe mode no edit brings one of these in, whatever it may mean in that place.
#[rustfmt::skip]
const ALARMING: &[&str] = &[
    "remove", "unlink", "rmtree", "rmdir", "rename", "replace", "truncate", "system", "popen",
    "spawn", "exec", "eval", "kill", "connect",
];

/// A statement, and the tests that decide on its edits.
pub(super) struct Location {
    pub file: usize,
    pub site: usize,
    pub subject: Arc<Subject>,
    pub region: usize,
    pub is_function_header: bool,
    pub surroundings: Surroundings,
    pub deciding: Arc<DecidingTests>,
    /// The deciding tests that fail, as indices into the diagnosis's list.
    pub failing: Vec<usize>,
    /// How many passing tests are known to reach it.
    pub covering_tests: usize,
}

/// What safe mode forbids in a file.
#[derive(Default)]
struct Forbidden {
    lines: Vec<RangeInclusive<usize>>,
    words: HashSet<String>,
}

impl Forbidden {
    fn covers(&self, lines: &RangeInclusive<usize>) -> bool {
        self.lines
            .iter()
            .any(|it| it.start() <= lines.end() && lines.start() <= it.end())
    }

    fn is_named_in(&self, code: &str) -> bool {
        !self.words.is_empty() && words(code).any(|word| self.words.contains(word))
    }
}

pub(super) struct Generator<'a> {
    case: &'a RepairCase<'a>,
    diagnosis: &'a Diagnosis,
    editors: &'a [OnceLock<Option<Editor<'a>>>],
    forbidden: Vec<OnceLock<Forbidden>>,
    pub shard: Option<Shard>,
    deciding_sets: Mutex<HashMap<(Vec<usize>, Vec<usize>), Arc<DecidingTests>>>,
    /// Passing tests that a proposed patch broke. Every later set of deciding tests starts with them.
    killers: BTreeSet<usize>,
    /// Each candidate that has been handed out, with its first test.
    handed_out: Mutex<HashSet<u64>>,
}

impl<'a> Generator<'a> {
    pub fn new(
        case: &'a RepairCase,
        diagnosis: &'a Diagnosis,
        editors: &'a [OnceLock<Option<Editor<'a>>>],
        shard: Option<Shard>,
    ) -> Self {
        let forbidden = editors.iter().map(|_| OnceLock::new()).collect();
        let (deciding_sets, killers, handed_out) = Default::default();
        Self {
            case,
            diagnosis,
            editors,
            forbidden,
            shard,
            deciding_sets,
            killers,
            handed_out,
        }
    }

    /// `weight` is the chance that the fault is in this statement.
    pub fn candidates(
        &self,
        suspicion: &Suspicion,
        weight: f32,
        goal: &BTreeSet<usize>,
    ) -> Vec<Candidate> {
        let file = &self.diagnosis.codebase.files[suspicion.file];
        let editor = self.editors[suspicion.file]
            .get_or_init(|| Editor::new(&file.source, &self.diagnosis.hints));
        let Some(editor) = editor else {
            return Vec::new();
        };
        let site = editor.site(suspicion.site);
        let Some(location) = self.location(suspicion, site, goal) else {
            return Vec::new();
        };
        let forbidden =
            self.forbidden[suspicion.file].get_or_init(|| self.forbidden(&file.subject));
        if forbidden.covers(&site.lines) {
            return Vec::new();
        }
        let heaviest = suspicion.line_weights.values().copied().fold(1.0, f32::max);
        let mut edits = history::reversals(self.case.history, &file.subject, site);
        edits.extend(editor.edits(site, &|line| {
            suspicion.line_weights.get(&line).unwrap_or(&1.0) / heaviest
        }));
        let location = Arc::new(location);
        let to_candidate = |Edit {
                                range,
                                text,
                                form,
                                prior,
                                from_tests,
                            }| {
            // A literal from the tests is a last resort.
            let priority = weight * prior * if from_tests { rank::FROM_TESTS } else { 1.0 };
            Candidate {
                location: Arc::clone(&location),
                splice: Splice { range, text },
                form,
                prior,
                priority,
                from_tests,
            }
        };
        let allowed = edits
            .into_iter()
            .filter(|edit| !forbidden.is_named_in(&edit.text));
        let ours = |candidate: &Candidate| {
            self.shard
                .is_none_or(|shard| shard.owns(fingerprint(&candidate.splice)))
        };
        allowed.map(to_candidate).filter(ours).collect()
    }

    /// False if this edit has been tried against this first test before.
    pub fn hand_out(&self, candidate: &Candidate) -> bool {
        let mut hasher = DefaultHasher::new();
        (
            candidate.location.file,
            &candidate.splice,
            candidate.location.failing[0],
        )
            .hash(&mut hasher);
        self.handed_out
            .lock()
            .expect("no holder panics")
            .insert(hasher.finish())
    }

    /// Returns those of `ids` that passed before.
    pub fn remember_killers<'i>(
        &mut self,
        ids: impl Iterator<Item = &'i str>,
    ) -> Vec<Arc<TestResult>> {
        let (tests, first_passing) = (&self.diagnosis.tests, self.diagnosis.failing.len());
        let ids: HashSet<&str> = ids.take(3).collect();
        let killers: Vec<usize> = (first_passing..tests.len())
            .filter(|index| ids.contains(tests[*index].id.as_str()))
            .collect();
        self.killers.extend(&killers);
        killers
            .into_iter()
            .map(|index| Arc::clone(&tests[index]))
            .collect()
    }

    /// Passing tests that may reach these locations, and that the deciding tests had no room for. They are taken from each file in
    /// turn, since tests that stand together tend to ask the same.
    pub fn unasked_covering_tests(&self, locations: &[&Location]) -> Vec<Arc<TestResult>> {
        let diagnosis = self.diagnosis;
        let mut unasked = BTreeSet::new();
        for suspicion in diagnosis.suspicions(&diagnosis.failing) {
            let is_here = |location: &&&Location| {
                (location.file, location.site) == (suspicion.file, suspicion.site)
            };
            let Some(location) = locations.iter().find(is_here) else {
                continue;
            };
            let asked: HashSet<&str> = location
                .deciding
                .passing
                .iter()
                .map(|test| &*test.id)
                .collect();
            unasked.extend(
                (diagnosis.failing.len()..diagnosis.tests.len()).filter(|index| {
                    (suspicion.tests.contains(index) || !diagnosis.is_traced(*index))
                        && !asked.contains(&*diagnosis.tests[*index].id)
                }),
            );
        }
        let mut taken: HashMap<_, usize> = HashMap::new();
        let mut turns: Vec<_> = (unasked.into_iter().map(|index| &diagnosis.tests[index]))
            .filter(|test| test.seconds < PASSING_SECONDS)
            .map(|test| {
                (
                    *taken
                        .entry(&test.file)
                        .and_modify(|count| *count += 1)
                        .or_default(),
                    test,
                )
            })
            .collect();
        turns.sort_by_key(|(turn, _)| *turn);
        let mut seconds = 0.0;
        let affordable = turns
            .into_iter()
            .take(3 * MAX_PASSING)
            .take_while(|(_, test)| {
                seconds += test.seconds;
                seconds < 2.0 * PASSING_SECONDS
            });
        affordable.map(|(_, test)| Arc::clone(test)).collect()
    }

    fn location(
        &self,
        suspicion: &Suspicion,
        site: &Site,
        goal: &BTreeSet<usize>,
    ) -> Option<Location> {
        let (diagnosis, first_passing) = (self.diagnosis, self.diagnosis.failing.len());
        let subject = &diagnosis.codebase.files[suspicion.file].subject;
        self.case.judge.may_write(&subject.path).ok()?;
        let cost = |index: &usize| {
            let test = &diagnosis.tests[*index];
            (
                !test.is_test(),
                test.cut_short,
                (test.seconds * 500.0) as u64,
                *index,
            )
        };
        let first_test = suspicion
            .tests
            .intersection(goal)
            .copied()
            .min_by_key(cost)?;
        let may_reach = |index: &usize| {
            *index != first_test
                && (suspicion.tests.contains(index) || !diagnosis.is_traced(*index))
        };
        let failing: Vec<usize> = [first_test]
            .into_iter()
            .chain((0..first_passing).filter(may_reach))
            .collect();
        let mut covering_tests: Vec<usize> =
            suspicion.tests.range(first_passing..).copied().collect();
        let count = covering_tests.len();
        covering_tests.sort_by_key(cost);
        let mut seconds = 0.0;
        let affordable = covering_tests
            .into_iter()
            .take(MAX_PASSING)
            .take_while(|index| {
                seconds += diagnosis.tests[*index].seconds;
                seconds < PASSING_SECONDS
            });
        let passing: Vec<usize> = self.killers.iter().copied().chain(affordable).collect();
        let tests = |indices: &[usize]| {
            indices
                .iter()
                .map(|index| Arc::clone(&diagnosis.tests[*index]))
                .collect()
        };
        let mut deciding_sets = self.deciding_sets.lock().expect("no holder panics");
        let deciding_tests = |(failing, passing): &(Vec<usize>, Vec<usize>)| {
            Arc::new(deciding_tests(tests(failing), tests(passing)))
        };
        Some(Location {
            file: suspicion.file,
            site: suspicion.site,
            subject: Arc::clone(subject),
            region: suspicion.region,
            is_function_header: suspicion.is_function_header,
            surroundings: Surroundings::of(site),
            deciding: Arc::clone(
                deciding_sets
                    .entry((failing.clone(), passing))
                    .or_insert_with_key(deciding_tests),
            ),
            failing,
            covering_tests: if diagnosis.is_traced(first_test) {
                count
            } else {
                0
            },
        })
    }

    fn forbidden(&self, subject: &Subject) -> Forbidden {
        if !self.case.bed.sandbox.safe_mode() {
            return Forbidden::default();
        }
        let effects = rules::guards::side_effects(&Document::new(
            &subject.path,
            subject.text.content.clone(),
        ));
        let mut names: HashSet<String> = ALARMING.iter().map(ToString::to_string).collect();
        for (line, number) in subject.text.content.lines().zip(1..) {
            if effects.iter().any(|range| range.contains(&number)) {
                names.extend(called_names(line).map(String::from));
            }
        }
        Forbidden {
            words: names,
            lines: effects,
        }
    }
}

/// The first of `failing` runs first, and most candidates get no further.
pub(super) fn deciding_tests(
    failing: Vec<Arc<TestResult>>,
    passing: Vec<Arc<TestResult>>,
) -> DecidingTests {
    let mut hasher = DefaultHasher::new();
    [&failing, &passing]
        .map(|tests| tests.iter().map(|test| &test.id).collect::<Vec<_>>())
        .hash(&mut hasher);
    DecidingTests {
        id: hasher.finish() as usize,
        failing,
        first_tried: 1,
        passing,
    }
}

fn called_names(code: &str) -> impl Iterator<Item = &str> {
    code.split_inclusive('(')
        .filter(|part| part.ends_with('('))
        .filter_map(|part| words(part).last())
}

/// The same on every machine, whatever order its search goes in.
fn fingerprint(splice: &Splice) -> usize {
    splice
        .text
        .bytes()
        .fold(splice.range.start % 65_521, |sum, byte| {
            (sum * 31 + usize::from(byte)) % 65_521
        })
}
