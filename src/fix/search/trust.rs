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
        let only_checks_object = failing.iter().all(|it| it.is_problem() && !it.may_hide_tests());
        if only_checks_object && edit.form != Form::AddImport && !edit.respells_a_name() {
            doubts.push("only a check speaks for it, and it may change what the code does".into());
        }
        if !edit.form.is_trusted() {
            let form = edit.form.describe();
            doubts.push(format!("it {form}, which often passes tests by dodging the fault"));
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
        if edit.location.covering_tests > 0 && edit.form != Form::AddImport {
            let tests = count(edit.location.covering_tests, "test");
            evidence.push(format!("That line is also run by {tests} that passed before."));
        }
        if lead.removes_a_flaw() {
            evidence.push("It also mends a flaw that needs no test to see, such as an unused value or a dead branch.".into());
        }
        if lead.behaviour.is_observed() && !lead.changes_results() && !lead.raises() {
            evidence.push("Replayed on the suite's inputs and on variations of them, it changes no result of a passing test.".into());
        }
        if self.rivals() == 0 {
            evidence.push("No other edit that passes is both nearly as likely and different in behaviour.".into());
        }
        evidence
    }

    fn doubt_from_others(&self) -> Option<String> {
        let (rivals, peers) = (self.rivals(), self.peers().count());
        if rivals > 0 {
            let differently = if self.lead.behaviour.is_observed() { ", with other results on varied inputs" } else { "" };
            return Some(format!("the tests also pass with {} as simple{differently}", count(rivals, "other edit")));
        }
        (peers >= MAX_PEERS).then(|| format!("the tests ask so little that {peers} other edits as simple pass them"))
    }

    /// The others that are nearly as likely.
    fn peers(&self) -> impl Iterator<Item = &Lead> {
        let others = self.others.iter().copied();
        others.filter(|other| other.score() * rank::CLEAR_MARGIN > self.lead.score())
    }

    fn rivals(&self) -> usize {
        let is_rival = |other: &&Lead| !other.candidate.from_tests && !other.behaves_like(self.lead);
        self.peers().filter(is_rival).count()
    }
}
