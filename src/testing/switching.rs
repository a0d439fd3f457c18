//! The worker that builds a batch of candidates once, behind a run-time switch, and then tries each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

use super::instrument::{Arm, ErrorSource, Schema};
use super::{DecidingTests, Group, Place, Request, Runner, Screening, Suite, Survivor, Worker};
use crate::error::Result;
use crate::git::Overlay;
use crate::lang::{Language, Source};
use crate::sandbox::Workspace;

/// Compilers report errors a stage at a time: names, types, borrows, lints.
const MAX_BUILDS: usize = 10;

/// A runner that can try the arms of what a workspace shows.
pub(crate) trait Switchable: Runner {
    fn batch_size(&self) -> usize;

    /// Whether a switch can decide on candidates with these tests.
    fn can_switch(&self, deciding: &DecidingTests) -> bool;

    fn try_arms(
        &self,
        workspace: &mut Workspace,
        trials: &[Trial],
        deadline: Instant,
    ) -> Result<Tried>;
}

pub(crate) struct Trial {
    /// The value of the switch.
    pub number: usize,
    /// The first number at the same place in the code.
    pub unit: usize,
    pub deciding: Arc<DecidingTests>,
}

pub(crate) enum Tried {
    /// Each error of the build, with all the places that it mentions.
    Unbuildable(Vec<Vec<Place>>),
    /// By number. A trial that the deadline cut off has none.
    Results(HashMap<usize, ArmResult>),
}

pub(crate) enum ArmResult {
    /// The switch cannot tell: the tests do not behave behind it as they do without.
    Declined,
    /// It mends a test, and the switch cannot tell whether it breaks another.
    Unconfirmed,
    Ran {
        mends: Vec<usize>,
        breaks: bool,
    },
}

pub(crate) struct SwitchingWorker<R> {
    runner: R,
    workspace: Workspace,
    base: Overlay,
}

struct ArmCandidate {
    group: usize,
    splice: usize,
    arm: Arm,
}

impl<R: Switchable> SwitchingWorker<R> {
    pub fn new(runner: R, workspace: Workspace) -> Self {
        Self {
            runner,
            base: workspace.shown().clone(),
            workspace,
        }
    }

    /// Shows the base with `candidates` behind switches.
    fn show(
        &mut self,
        batch: &[Group],
        sources: &HashMap<&str, Source>,
        candidates: &BTreeMap<usize, ArmCandidate>,
    ) -> Result<Vec<Schema>> {
        let mut by_file = BTreeMap::<&str, (&Group, Vec<(usize, &Arm)>)>::new();
        for (index, candidate) in candidates {
            let group = &batch[candidate.group];
            by_file
                .entry(&group.subject.path)
                .or_insert((group, Vec::new()))
                .1
                .push((*index, &candidate.arm));
        }
        let mut next_number = 1;
        let schema = |(path, (group, arms)): (&str, (&Group, _))| {
            Schema::new(&group.subject, &sources[path], arms, &mut next_number)
        };
        let schemas: Vec<Schema> = by_file
            .into_iter()
            .map(schema)
            .filter(|schema| schema.blob.is_some())
            .collect();
        let mut overlay = self.base.clone();
        overlay.extend(
            schemas
                .iter()
                .map(|schema| (schema.path.clone(), schema.blob.clone())),
        );
        self.workspace.show(&overlay)?;
        Ok(schemas)
    }
}

impl<R: Switchable> Worker for SwitchingWorker<R> {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        self.workspace.show(&self.base)?;
        self.runner.run(&mut self.workspace, request)
    }

    fn batch_size(&self) -> usize {
        self.runner.batch_size()
    }

    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening> {
        let (mut screening, mut sources, mut candidates) =
            (Screening::default(), HashMap::new(), BTreeMap::new());
        for (
            group,
            Group {
                subject,
                deciding,
                splices,
            },
        ) in batch.iter().enumerate()
        {
            let ours = |language: &Language| {
                self.runner
                    .language()
                    .is_some_and(|own| own == *language || own.is_script() && language.is_script())
            };
            let language = Language::of(&subject.path)
                .filter(ours)
                .filter(|_| self.runner.can_switch(deciding));
            let source = language.map(|language| {
                &*sources
                    .entry(subject.path.as_str())
                    .or_insert_with(|| Source::parse(language, &subject.text.content))
            });
            for (splice, edit) in splices.iter().enumerate() {
                match source.and_then(|source| Arm::new(&subject.path, source, edit)) {
                    Some(arm) => drop(
                        candidates.insert(candidates.len(), ArmCandidate { group, splice, arm }),
                    ),
                    None => screening.declined.push((group, splice)),
                }
            }
        }
        for _ in 0..MAX_BUILDS {
            if candidates.is_empty() || Instant::now() >= deadline {
                return Ok(screening);
            }
            let schemas = self.show(batch, &sources, &candidates)?;
            let numbers: BTreeMap<_, _> = schemas
                .iter()
                .flat_map(|schema| schema.numbers.clone())
                .collect();
            let trial = |(index, &(number, unit))| Trial {
                number,
                unit,
                deciding: batch[candidates[index].group].deciding.clone(),
            };
            let trials: Vec<Trial> = numbers.iter().map(trial).collect();
            match self
                .runner
                .try_arms(&mut self.workspace, &trials, deadline)?
            {
                Tried::Results(mut verdicts) => {
                    for (index, candidate) in candidates {
                        let verdict = numbers
                            .get(&index)
                            .map_or(Some(ArmResult::Declined), |(number, _)| {
                                verdicts.remove(number)
                            });
                        verdict
                            .into_iter()
                            .for_each(|verdict| record(&mut screening, &candidate, verdict));
                    }
                    return Ok(screening);
                }
                Tried::Unbuildable(errors) => {
                    let (at_fault, unswitchable) = sort_out(&schemas, &errors);
                    if at_fault.is_empty() && unswitchable.is_empty() {
                        break;
                    }
                    candidates.retain(|index, _| !at_fault.contains(index));
                    let removed = unswitchable
                        .iter()
                        .filter_map(|index| candidates.remove(index));
                    screening
                        .declined
                        .extend(removed.map(|candidate| (candidate.group, candidate.splice)));
                }
            }
        }
        screening.declined.extend(
            candidates
                .values()
                .map(|candidate| (candidate.group, candidate.splice)),
        );
        Ok(screening)
    }
}

fn record(
    screening: &mut Screening,
    &ArmCandidate { group, splice, .. }: &ArmCandidate,
    verdict: ArmResult,
) {
    let (mends, breaks) = match verdict {
        ArmResult::Declined => return screening.declined.push((group, splice)),
        ArmResult::Unconfirmed => return screening.unconfirmed.push((group, splice)),
        ArmResult::Ran { mends, breaks } => (mends, breaks),
    };
    screening.tried += 1;
    if !mends.is_empty() {
        let found = if breaks {
            &mut screening.near_misses
        } else {
            &mut screening.survivors
        };
        found.push(Survivor {
            group,
            splice,
            mends,
        });
    }
}

/// The candidates that do not compile; or, if none is to blame, those whose switch itself does not.
fn sort_out(schemas: &[Schema], errors: &[Vec<Place>]) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut at_fault, mut unswitchable) = (BTreeSet::new(), BTreeSet::new());
    for places in errors {
        let blames = || {
            places
                .iter()
                .flat_map(|place| schemas.iter().filter_map(|schema| schema.blame(place)))
        };
        match blames()
            .find(|blame| matches!(blame, ErrorSource::Arm(_)))
            .or_else(|| blames().next())
        {
            Some(ErrorSource::Arm(index)) => drop(at_fault.insert(index)),
            Some(ErrorSource::Unit(indices)) => unswitchable.extend(indices),
            None => {}
        }
    }
    if !at_fault.is_empty() {
        unswitchable.clear();
    } else if unswitchable.is_empty() {
        // The errors lie in plain code. Suspect the nearest switch above each.
        let above = |place: &Place| {
            let lines = (1..place.line).rev().map(|line| Place {
                line,
                ..place.clone()
            });
            lines
                .into_iter()
                .find_map(|place| schemas.iter().find_map(|schema| schema.unit_at(&place)))
        };
        unswitchable.extend(
            errors
                .iter()
                .filter_map(|places| above(places.first()?))
                .flatten(),
        );
    }
    (at_fault, unswitchable)
}
