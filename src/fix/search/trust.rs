//! Whether the evidence singles an edit out.
//!
//! Over half of the patches that pass a real suite are wrong, so passing is only the start.

use super::lead::Lead;
use crate::edits::Form;
use crate::text::count;
use crate::weights::rank;

/// With this many edits as likely that pass too, the choice among them is a guess, even if they behave alike here.
const MAX_PEERS: usize = 6;

/// The chosen edit, and the others that mend at least what it mends.
pub(super) struct Contest<'a> {
    pub lead: &'a Lead,
    pub others: &'a [&'a Lead],
}

impl Contest<'_> {
    /// Clauses that follow "but". With any, the edit is only suggested.
    pub fn doubts(&self) -> Vec<String> {
        let (lead, edit) = (self.lead, &self.lead.candidate);
        let mut doubts = Vec::new();
        let failing = &edit.location.deciding.failing;
        let only_checks_object = failing
            .iter()
            .all(|it| it.is_problem() && !it.may_hide_tests());
        if only_checks_object && edit.form != Form::AddImport && !edit.respells_a_name() {
            doubts.push("only a check speaks for it, and it may change what the code does".into());
        }
        if !edit.form.is_trusted() {
            let form = edit.form.describe();
            doubts.push(format!(
                "it {form}, which often passes tests by dodging the fault"
            ));
        }
        if edit.from_tests {
            doubts.push("it uses a value that only the tests have".into());
        } else if edit.form.is_trusted() && edit.prior < rank::MIN_PRIOR {
            doubts.push("it is an unusual edit, and may pass by luck".into());
        }
        if lead.changes_results() {
            doubts.push("it changes results that passing tests get and do not check".into());
        }
        if lead.raises() {
            doubts.push("it raises errors on inputs that used to work".into());
        }
        doubts.extend(self.doubt_from_others());
        doubts
    }

    /// Whole sentences.
    pub fn evidence(&self) -> Vec<String> {
        let (lead, edit) = (self.lead, &self.lead.candidate);
        let mut evidence = vec![format!(
            "The edit at {}:{} {} and mends {}.",
            edit.location.subject.path,
            edit.line(),
            edit.form.describe(),
            count(lead.mends.len(), "test")
        )];
        if lead.behaviour.examples > lead.mends.len() {
            let inputs = lead.behaviour.examples;
            evidence.push(format!(
                "At least {inputs} different calls in the failing tests need it."
            ));
        }
        if edit.location.covering_tests > 0 && edit.form != Form::AddImport {
            let tests = count(edit.location.covering_tests, "test");
            evidence.push(format!(
                "That line is also run by {tests} that passed before."
            ));
        }
        if lead.behaviour.is_observed() && !lead.changes_results() && !lead.raises() {
            evidence.push("Replayed on the suite's inputs and on variations of them, it changes no result of a passing test.".into());
        }
        if self.doubt_from_others().is_none() {
            evidence.push(
                "No other edit that passes is both nearly as likely and different in behaviour."
                    .into(),
            );
        }
        evidence
    }

    fn doubt_from_others(&self) -> Option<String> {
        let lead = self.lead;
        let (rivals, peers) = (self.rivals(), self.peers().count());
        let differently = if lead.behaviour.is_observed() {
            ", with other results on varied inputs"
        } else {
            ""
        };
        if rivals > 0 {
            let edits = count(rivals, "other edit");
            return Some(format!(
                "the tests also pass with {edits} as simple{differently}"
            ));
        }
        if peers >= MAX_PEERS {
            return Some(format!(
                "the tests ask so little that {peers} other edits as simple pass them"
            ));
        }
        if !lead.rests_on_one_example() {
            return None;
        }
        // What counts against another edit as the fix does not make it worse proof that the example is easy to fit.
        let is_in_reach = |other: &&&Lead| {
            other.candidate.merit() * rank::TRUSTED_MARGIN > lead.candidate.merit()
        };
        let in_reach = self.others.iter().filter(is_in_reach);
        match in_reach.filter(|other| self.is_opposed_by(other)).count() {
            0 if lead.candidate.form == Form::OffByOne => Some(
                "only one example asks for it, and moving a value by one fits many faults".into(),
            ),
            0 => None,
            fitting => {
                let edits = count(fitting, "other edit");
                Some(format!(
                    "only one example asks for it, which is also met by {edits}{differently}"
                ))
            }
        }
    }

    /// The others that are nearly as likely.
    fn peers(&self) -> impl Iterator<Item = &Lead> {
        let others = self.others.iter().copied();
        others.filter(|other| other.score() * rank::CLEAR_MARGIN > self.lead.score())
    }

    fn rivals(&self) -> usize {
        self.peers()
            .filter(|other| self.is_opposed_by(other))
            .count()
    }

    fn is_opposed_by(&self, other: &Lead) -> bool {
        !other.candidate.from_tests && !other.behaves_like(self.lead)
    }
}
