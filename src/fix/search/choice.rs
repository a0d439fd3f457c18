//! Chooses among the edits that pass, and decides whether the evidence singles the choice out.
//!
//! Over half of the patches that pass a real suite are wrong, so passing is only the start.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::pool::Pool;
use super::queue::Candidate;
use crate::edits::Form;
use crate::error::Result;
use crate::testing::Behaviour;
use crate::text::count;
use crate::weights::rank;

/// How many leads are run on varied inputs.
const OBSERVED: usize = 16;
/// With this many edits as likely that pass too, the choice among them is a guess, even if they behave alike here.
const MAX_PEERS: usize = 6;
const OBSERVING_ROUNDS: usize = 3;

/// An edit that mends failing tests, and breaks none of those that it was tried on.
pub(super) struct Lead {
    pub candidate: Candidate,
    /// Indices into the diagnosis's list.
    pub mends: BTreeSet<usize>,
    behaviour: Behaviour,
}

pub(super) struct Selection {
    /// One edit for each independent fault.
    pub parts: Vec<Candidate>,
    pub likelihood: f32,
    /// The same with one part exchanged, each with its likelihood.
    pub alternatives: Vec<(Vec<Candidate>, f32)>,
    pub evidence: Vec<String>,
    pub doubts: Vec<String>,
}

impl Lead {
    pub fn new(mends: BTreeSet<usize>, candidate: Candidate) -> Self {
        Self {
            candidate,
            mends,
            behaviour: Behaviour::default(),
        }
    }

    fn changes_results(&self) -> bool {
        self.behaviour.changed_results > 0.0
    }

    fn raises(&self) -> bool {
        self.behaviour.new_errors > rank::TOLERATED_ERRORS
    }

    fn score(&self) -> f32 {
        let penalties = [
            (self.changes_results(), rank::CHANGES_RESULTS),
            (self.raises(), rank::RAISES_ERRORS),
            (!self.candidate.form.is_trusted(), rank::UNTRUSTED_FORM),
        ];
        // A right fix changes what the failing tests do, and mostly leaves the passing ones on their way.
        self.candidate.merit() / (1.0 + rank::DETOUR_COST * self.behaviour.changed_paths as f32)
            * penalties
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, factor)| factor)
                .product::<f32>()
    }

    fn behaves_like(&self, other: &Self) -> bool {
        self.behaviour.signature.is_some() && self.behaviour.signature == other.behaviour.signature
    }

    fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.candidate, &other.candidate);
        a.location.file == b.location.file
            && a.splice.range.start <= b.splice.range.end
            && b.splice.range.start <= a.splice.range.end
    }

    pub fn to_json(&self) -> Value {
        let (
            Candidate {
                location,
                splice,
                form,
                prior,
                priority,
                from_tests,
            },
            seen,
        ) = (&self.candidate, &self.behaviour);
        json!({
            "file": location.subject.path, "line": self.candidate.line(), "old": location.subject.text.content[splice.range.clone()], "new": splice.text,
            "form": format!("{form:?}"), "prior": prior, "priority": priority, "from_tests": from_tests, "mends": self.mends.len(),
            "witnesses": location.covering_tests, "signature": seen.signature, "changed_results": seen.changed_results,
            "changed_paths": seen.changed_paths, "new_errors": seen.new_errors, "drift": seen.drift,
        })
    }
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
    let mut selection = Selection {
        parts: candidates(),
        likelihood,
        alternatives: Vec::new(),
        evidence: Vec::new(),
        doubts: Vec::new(),
    };
    for (index, part) in parts.iter().enumerate() {
        let others: Vec<&Lead> = leads
            .iter()
            .filter(|other| part.mends.is_subset(&other.mends) && !std::ptr::eq(*other, *part))
            .collect();
        weigh(part, &others, &mut selection);
        let (alike, different): (Vec<&Lead>, Vec<&Lead>) = others
            .into_iter()
            .partition(|other| other.behaves_like(part));
        for other in different.into_iter().chain(alike).take(4) {
            let mut exchanged = candidates();
            exchanged[index] = other.candidate.clone();
            if parts
                .iter()
                .enumerate()
                .all(|(at, kept)| at == index || !kept.overlaps(other))
            {
                selection
                    .alternatives
                    .push((exchanged, likelihood * other.score() / part.score()));
            }
        }
    }
    if splits_one_function(&parts) {
        selection.doubts.push("it makes several edits to one function, each mending other tests, where one fault may explain all".into());
    }
    selection.doubts.dedup();
    Ok(Some(selection))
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
        if chosen.is_empty()
            || round > 0 && chosen.iter().all(|lead| lead.behaviour.signature.is_some())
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

/// `others` mend at least what `lead` mends.
fn weigh(lead: &Lead, others: &[&Lead], selection: &mut Selection) {
    let Candidate {
        location,
        form,
        prior,
        from_tests,
        ..
    } = &lead.candidate;
    let is_rival = |other: &&&Lead| {
        !other.candidate.from_tests
            && !other.behaves_like(lead)
            && other.score() * rank::CLEAR_MARGIN > lead.score()
    };
    let rivals = others.iter().filter(is_rival).count();
    let peers = others
        .iter()
        .filter(|other| other.score() * rank::CLEAR_MARGIN > lead.score())
        .count();
    let differently = if lead.behaviour.signature.is_some() {
        ", with other results on varied inputs"
    } else {
        ""
    };
    let failing = &location.deciding.failing;
    let only_checks_object = failing
        .iter()
        .all(|it| it.is_problem() && !it.may_hide_tests());
    let doubts = [
        (
            only_checks_object && *form != Form::AddImport && !lead.candidate.respells_a_name(),
            "only a check speaks for it, and it may change what the code does".into(),
        ),
        (
            !form.is_trusted(),
            format!(
                "it {}, which often passes tests by dodging the fault",
                form.describe()
            ),
        ),
        (
            *from_tests,
            "it uses a value that only the tests have".into(),
        ),
        (
            form.is_trusted() && !from_tests && *prior < rank::MIN_PRIOR,
            "it is an unusual edit, and may pass by luck".into(),
        ),
        (
            lead.changes_results(),
            "it changes results that passing tests get and do not check".into(),
        ),
        (
            lead.raises(),
            "it raises errors on inputs that used to work".into(),
        ),
        (
            rivals > 0,
            format!(
                "the tests also pass with {} as simple{differently}",
                count(rivals, "other edit")
            ),
        ),
        (
            rivals == 0 && peers >= MAX_PEERS,
            format!("the tests ask so little that {peers} other edits as simple pass them"),
        ),
    ];
    selection.doubts.extend(
        doubts
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, doubt)| doubt),
    );
    let at = format!("{}:{}", location.subject.path, lead.candidate.line());
    selection.evidence.push(format!(
        "The edit at {at} {} and mends {}.",
        form.describe(),
        count(lead.mends.len(), "test")
    ));
    if location.covering_tests > 0 && *form != Form::AddImport {
        selection.evidence.push(format!(
            "That line is also run by {} that passed before.",
            count(location.covering_tests, "test")
        ));
    }
    if lead.behaviour.signature.is_some() && !lead.changes_results() && !lead.raises() {
        selection.evidence.push("Replayed on the suite's inputs and on variations of them, it changes no result of a passing test.".into());
    }
    if rivals == 0 {
        selection.evidence.push(
            "No other edit that passes is both nearly as likely and different in behaviour.".into(),
        );
    }
}
