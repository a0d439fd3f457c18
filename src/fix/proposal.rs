//! A patch that an engine puts forward, with the judge's word on it.

use std::fmt;

use crate::git::ChangeSet;
use crate::judge::{Accepted, Judgement};
use crate::report::{Difference, Engine, FixStatus, Verdict};

pub(super) struct Proposal {
    pub engine: Engine,
    pub change: ChangeSet,
    pub verdict: Verdict,
    pub accepted: Option<Accepted>,
    /// It mends only some of the targets.
    pub partial: bool,
    pub mended: usize,
    pub alternatives: Vec<ChangeSet>,
    pub likelihoods: Vec<f64>,
    pub differences: Vec<Difference>,
    /// Whole sentences.
    pub evidence: Vec<String>,
    /// A proposal with any is only suggested.
    pub doubts: Vec<Doubt>,
}

/// Shown as a clause that follows "not applied because".
#[derive(Clone, PartialEq)]
pub(super) enum Doubt {
    TakesBack,
    UpdatesTests,
    Other(String),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TakesBack => {
                "it takes back a part of your change, so the test may be what is out of date"
            }
            Self::UpdatesTests => "only you can say that the tests are what should change",
            Self::Other(clause) => clause,
        })
    }
}

impl Proposal {
    /// The verdict alone, if the judge found something against the patch.
    pub fn new(
        engine: Engine,
        change: ChangeSet,
        judgement: Judgement,
    ) -> Result<Self, Box<Verdict>> {
        let Judgement {
            verdict,
            accepted,
            mended,
            partial,
            unproven,
            ..
        } = judgement;
        if accepted.is_none() && !partial && !unproven {
            return Err(Box::new(verdict));
        }
        let (alternatives, likelihoods, differences, evidence) = Default::default();
        let doubts = unproven.then(|| {
            "the test command reports no single tests, and an exit code proves little".into()
        });
        let (mended, doubts) = (mended.len(), doubts.into_iter().map(Doubt::Other).collect());
        Ok(Self {
            engine,
            change,
            verdict,
            accepted,
            partial,
            mended,
            alternatives,
            likelihoods,
            differences,
            evidence,
            doubts,
        })
    }

    /// The earlier of two that are equally good.
    pub fn better(earlier: Option<Self>, later: Option<Self>) -> Option<Self> {
        later
            .into_iter()
            .chain(earlier)
            .max_by_key(|it| (it.status() == FixStatus::Fixed, !it.partial, it.mended))
    }

    pub fn status(&self) -> FixStatus {
        match (self.partial, self.doubts.is_empty()) {
            _ if self.doubts.contains(&Doubt::UpdatesTests) => FixStatus::Outdated,
            (true, _) => FixStatus::Incomplete,
            (false, true) => FixStatus::Fixed,
            (false, false) => FixStatus::Suggested,
        }
    }
}
