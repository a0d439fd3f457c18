//! Ranks statements by how likely each is to hold the fault.
//!
//! The base is Ochiai's score over lines and branches. The trace, the test's own words and the change
//! then raise it, and constants and function headers take after the code that uses them.

mod change;
mod clues;
mod coverage;
mod propagation;
mod shortlist;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use self::shortlist::SHORTLIST;
pub(in crate::fix) use self::shortlist::shortlist;
use super::Diagnosis;
use super::spectrum::SiteId;
use crate::edits::Site;
use crate::weights::suspicion;

#[derive(Debug, Clone, Default)]
pub(in crate::fix) struct Suspicion {
    pub file: usize,
    /// An index into the file's sites.
    pub site: usize,
    /// The likeliest of the statement's lines.
    pub line: usize,
    /// The first line of the function that it is in, or its own.
    pub region: usize,
    pub is_function_header: bool,
    pub score: f32,
    /// The tests that reach it, failing and passing, as indices into the diagnosis's list.
    pub tests: BTreeSet<usize>,
    /// How much likelier each line of a long statement is than one that is not here.
    pub line_weights: HashMap<usize, f32>,
}

struct Ranking<'a> {
    diagnosis: &'a Diagnosis,
    failing: BTreeSet<usize>,
    sites: Vec<Vec<Site<'a>>>,
    found: BTreeMap<SiteId, Suspicion>,
}

impl Diagnosis {
    /// Every statement that could explain these failing tests, the likeliest first.
    pub fn suspicions(&self, failing: &BTreeSet<usize>) -> Vec<Suspicion> {
        let traced: BTreeSet<usize> = failing
            .intersection(&self.spectrum.traced)
            .copied()
            .collect();
        let sites = self
            .codebase
            .files
            .iter()
            .map(|file| Site::all(&file.source))
            .collect();
        let mut ranking = Ranking {
            diagnosis: self,
            failing: traced,
            sites,
            found: BTreeMap::new(),
        };
        ranking.score_by_coverage();
        ranking.failing.clone_from(failing);
        ranking.add_what_coverage_missed();
        ranking.weigh_clues();
        ranking.follow_values_back();
        ranking.add_headers();
        // A constant may be built from another.
        for _ in 0..2 {
            ranking.add_constants();
        }
        ranking.weigh_the_change();
        let mut all: Vec<Suspicion> = ranking.found.into_values().collect();
        all.retain(|it| {
            !self.codebase.files[it.file]
                .test_lines
                .iter()
                .any(|test| test.contains(&it.line))
        });
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all
    }

    /// Like [`Self::suspicions`] for all the failures, but each independent fault gets a high place.
    pub fn suspicions_of_each_fault(&self) -> Vec<Suspicion> {
        let mut all = self.suspicions(&self.failing);
        let mut rest: BTreeSet<usize> = self
            .failing
            .intersection(&self.spectrum.traced)
            .copied()
            .collect();
        if all
            .iter()
            .take(3 * SHORTLIST)
            .any(|suspicion| rest.is_subset(&suspicion.tests))
        {
            return all;
        }
        let mut latest = all.first().cloned();
        let top = latest.as_ref().map_or(1.0, |first| first.score);
        for _ in 0..3 {
            rest.retain(|test| {
                latest
                    .as_ref()
                    .is_some_and(|found| !found.tests.contains(test))
            });
            let more = if rest.is_empty() {
                Vec::new()
            } else {
                self.suspicions(&rest)
            };
            latest = more.first().cloned();
            let scale =
                suspicion::FURTHER_FAULT * top / latest.as_ref().map_or(1.0, |first| first.score);
            all.extend(more.into_iter().map(|other| Suspicion {
                score: other.score * scale,
                ..other
            }));
        }
        all
    }
}

impl<'a> Ranking<'a> {
    fn text(&self, (file, site): SiteId) -> &'a str {
        &self.diagnosis.codebase.files[file].source.text[self.sites[file][site].head.clone()]
    }

    fn ids(&self) -> Vec<SiteId> {
        self.sites
            .iter()
            .enumerate()
            .flat_map(|(file, sites)| (0..sites.len()).map(move |site| (file, site)))
            .collect()
    }

    /// Raises a site's score to at least `score`.
    fn suspect(
        &mut self,
        id: SiteId,
        score: f32,
        tests: impl IntoIterator<Item = usize>,
    ) -> &mut Suspicion {
        let site = &self.sites[id.0][id.1];
        let line = *site.lines.start();
        let region = site
            .owner(&self.diagnosis.codebase.files[id.0].source)
            .map_or(line, |(_, lines)| *lines.start());
        let entry = self.found.entry(id).or_insert(Suspicion {
            file: id.0,
            site: id.1,
            line,
            region,
            is_function_header: site.is_function_header,
            ..Suspicion::default()
        });
        entry.score = entry.score.max(score);
        entry.tests.extend(tests);
        entry
    }
}
