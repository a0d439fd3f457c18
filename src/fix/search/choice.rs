//! Chooses among the edits that pass: one for each fault, and the alternatives to it.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::lead::Lead;
use super::pool::Pool;
use super::queue::Candidate;
use super::trust::Contest;
use crate::error::Result;
use crate::testing::Behaviour;
use crate::weights::rank;

/// How many leads are run on varied inputs.
const OBSERVED: usize = 16;
const MAX_ALTERNATIVES: usize = 3;
const OBSERVING_ROUNDS: usize = 3;

pub(super) struct Selection {
    /// One edit for each independent fault.
    pub parts: Vec<Candidate>,
    pub likelihood: f32,
    /// Observed one edit at a time, so that of several parts is not known.
    pub behaviour: Behaviour,
    pub alternatives: Vec<Alternative>,
    /// Edits far less likely than a part would still count against it.
    pub needs_thorough_search: bool,
    pub evidence: Vec<String>,
    pub doubts: Vec<String>,
}

/// A selection with one part exchanged.
pub(super) struct Alternative {
    pub parts: Vec<Candidate>,
    pub likelihood: f32,
    pub behaviour: Behaviour,
}

/// An edit that is found again, against another first test, keeps its first priority.
pub(super) fn add(leads: &mut Vec<Lead>, found: Vec<Lead>) {
    for lead in found {
        if !leads
            .iter()
            .any(|known| known.candidate.is(&lead.candidate))
        {
            leads.push(lead);
        }
    }
}

pub(super) fn unmended(leads: &[Lead], failing: &BTreeSet<usize>) -> BTreeSet<usize> {
    let parts = cover(leads, failing);
    failing
        .iter()
        .copied()
        .filter(|test| !parts.iter().any(|part| part.mends.contains(test)))
        .collect()
}

/// Few leads that mend as much as can be mended: each time the one that adds most, the likeliest of equals.
fn cover<'l>(leads: &'l [Lead], failing: &BTreeSet<usize>) -> Vec<&'l Lead> {
    let (mut parts, mut open): (Vec<&Lead>, _) = (Vec::new(), failing.clone());
    loop {
        let gain = |lead: &Lead| lead.mends.intersection(&open).count();
        let fitting = leads
            .iter()
            .filter(|lead| gain(lead) > 0 && !parts.iter().any(|part| part.overlaps(lead)));
        let rank = |lead: &Lead| (gain(lead), !lead.candidate.from_tests);
        let Some(best) =
            fitting.max_by(|a, b| rank(a).cmp(&rank(b)).then(a.score().total_cmp(&b.score())))
        else {
            return parts;
        };
        open.retain(|test| !best.mends.contains(test));
        parts.push(best);
    }
}

/// Leaves `leads` in order, the best first.
pub(super) fn select(
    leads: &mut [Lead],
    pool: &mut Pool,
    failing: &BTreeSet<usize>,
) -> Result<Option<Selection>> {
    observe_contenders(leads, pool, failing)?;
    let parts = cover(leads, failing);
    if parts.is_empty() {
        return Ok(None);
    }
    let candidates = || {
        parts
            .iter()
            .map(|part| part.candidate.clone())
            .collect::<Vec<_>>()
    };
    let likelihood = parts.iter().map(|part| part.score()).product();
    let behaviour = |lead: &Lead| match parts.len() {
        1 => lead.behaviour.clone(),
        _ => Behaviour::default(),
    };
    let mut selection = Selection {
        parts: candidates(),
        likelihood,
        behaviour: behaviour(parts[0]),
        alternatives: Vec::new(),
        needs_thorough_search: parts.iter().any(|part| part.rests_on_one_example()),
        evidence: Vec::new(),
        doubts: Vec::new(),
    };
    for (index, part) in parts.iter().enumerate() {
        let others: Vec<&Lead> = leads
            .iter()
            .filter(|other| part.mends.is_subset(&other.mends) && !std::ptr::eq(*other, *part))
            .collect();
        let contest = Contest {
            lead: part,
            others: &others,
        };
        selection.evidence.extend(contest.evidence());
        selection.doubts.extend(contest.doubts());
        for other in worth_showing(part, &others) {
            let mut exchanged = candidates();
            exchanged[index] = other.candidate.clone();
            if parts
                .iter()
                .enumerate()
                .all(|(at, kept)| at == index || !kept.overlaps(other))
            {
                selection.alternatives.push(Alternative {
                    parts: exchanged,
                    likelihood: likelihood * other.score() / part.score(),
                    behaviour: behaviour(other),
                });
            }
        }
    }
    if splits_one_function(&parts) {
        selection.doubts.push("it makes several edits to one function, each mending other tests, where one fault may explain all".into());
    }
    selection.doubts.dedup();
    selection.alternatives.truncate(MAX_ALTERNATIVES);
    Ok(Some(selection))
}

/// One edit for each other way to behave, and then those that are nearly as likely.
fn worth_showing<'l>(chosen: &Lead, others: &[&'l Lead]) -> Vec<&'l Lead> {
    let (mut distinct, mut alike): (Vec<&Lead>, Vec<&Lead>) = Default::default();
    for other in others.iter().take(OBSERVED) {
        // Where calls can be replayed, one of them has to show the difference.
        let differs_from = |lead: &Lead| match lead.behaviour.is_observed() {
            true => other.behaviour.differs_from(&lead.behaviour),
            false => !other.behaves_like(lead),
        };
        if differs_from(chosen) && distinct.iter().all(|it| differs_from(it)) {
            distinct.push(other);
        } else if other.score() * rank::CLEAR_MARGIN > chosen.score() {
            alike.push(other);
        }
    }
    distinct.into_iter().chain(alike).collect()
}

fn by_merit(a: &Lead, b: &Lead) -> Ordering {
    b.mends
        .len()
        .cmp(&a.mends.len())
        .then(b.score().total_cmp(&a.score()))
}

/// Runs the leads that could be chosen on varied inputs, and sorts all by what that shows.
fn observe_contenders(
    leads: &mut [Lead],
    pool: &mut Pool,
    failing: &BTreeSet<usize>,
) -> Result<()> {
    leads
        .iter_mut()
        .for_each(|lead| lead.behaviour = Behaviour::default());
    leads.sort_by(by_merit);
    // What is seen of the first leads can let others pass them, which then have to be seen too.
    for round in 0..OBSERVING_ROUNDS {
        let chosen = cover(leads, failing);
        if chosen.is_empty() || round > 0 && chosen.iter().all(|lead| lead.behaviour.is_observed())
        {
            break;
        }
        let mut observed = BTreeSet::new();
        for part in &chosen {
            let contenders = (0..leads.len()).filter(|at| part.mends.is_subset(&leads[*at].mends));
            observed.extend(contenders.take(OBSERVED.div_ceil(chosen.len())));
        }
        let candidates: Vec<_> = observed.iter().map(|at| &leads[*at].candidate).collect();
        let Some(behaviours) = pool.observe(&candidates)? else {
            break;
        };
        for (at, behaviour) in observed.iter().zip(behaviours) {
            leads[*at].behaviour = behaviour;
        }
        leads.sort_by(by_merit);
    }
    Ok(())
}

/// Whether two parts edit one function, and one of them is an unusual edit.
fn splits_one_function(parts: &[&Lead]) -> bool {
    let are_split = |a: &Candidate, b: &Candidate| {
        (a.location.file, a.location.region) == (b.location.file, b.location.region)
            && a.prior.min(b.prior) < rank::SECOND_EDIT_MARGIN * rank::MIN_PRIOR
    };
    parts.iter().enumerate().any(|(at, a)| {
        parts[..at]
            .iter()
            .any(|b| are_split(&a.candidate, &b.candidate))
    })
}
