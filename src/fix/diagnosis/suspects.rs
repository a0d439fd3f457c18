//! Ranks statements by how likely each is to hold the fault.
//!
//! The base is Ochiai's score over lines and branches. The trace, the test's own words and the change
//! then raise it, and constants and function headers take after the code that uses them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::spectrum::SiteId;
use super::{Diagnosis, traces};
use crate::edits::{Hints, Site, words};
use crate::report::Suspect;

use crate::text::clip;
use crate::weights::{line, suspicion};

const SHORTLIST: usize = 10;
/// Lines this near a listed suspect are read together with it, and are not listed again.
const NEARBY: usize = 2;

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

    fn score_by_coverage(&mut self) {
        let (diagnosis, failing) = (self.diagnosis, self.failing.clone());
        let ochiai = |tests: &BTreeSet<usize>| {
            let failed = tests.intersection(&failing).count() as f32;
            let passed = tests.range(diagnosis.failing.len()..).count() as f32;
            // One fault is run by every test that it fails, so missing some costs more than Ochiai has it.
            let share = failed / failing.len() as f32;
            if failed == 0.0 {
                0.0
            } else {
                share * (failed / (failed + passed)).sqrt()
            }
        };
        for (id, visits) in &diagnosis.spectrum.sites {
            let by_line = ochiai(&visits.tests);
            if by_line > 0.0 {
                let by_branch = visits.exits.values().map(ochiai).fold(by_line, f32::max);
                let lateness =
                    visits.lateness.values().sum::<f32>() / visits.lateness.len().max(1) as f32;
                let score = (suspicion::LINE_COVERAGE * by_line
                    + suspicion::BRANCH_COVERAGE * by_branch)
                    * (1.0 + suspicion::RUN_LATE * lateness);
                let suspicion = self.suspect(*id, score, visits.tests.iter().copied());
                suspicion.line_weights = visits
                    .lines
                    .iter()
                    .map(|line| (*line, line::RUN_BY_FAILING_TEST))
                    .collect();
            }
        }
    }

    /// Statements in the trace; and where no test has coverage, every statement.
    fn add_what_coverage_missed(&mut self) {
        let (diagnosis, is_blind) = (self.diagnosis, self.found.is_empty());
        let passing = diagnosis.failing.len()..diagnosis.tests.len();
        let untraced: Vec<usize> = self
            .failing
            .difference(&diagnosis.spectrum.traced)
            .copied()
            .collect();
        for id in self.ids() {
            let (path, lines) = (
                &diagnosis.codebase.files[id.0].subject.path,
                self.sites[id.0][id.1].lines.clone(),
            );
            let names_it = |test: &usize| {
                diagnosis.tests[*test]
                    .frames
                    .iter()
                    .any(|at| at.file == *path && lines.contains(&at.line))
            };
            let tests: Vec<usize> = self.failing.iter().copied().filter(names_it).collect();
            if is_blind
                && (diagnosis.spectrum.loading.is_empty()
                    || diagnosis.spectrum.loading.contains(&id))
                && !untraced.is_empty()
            {
                let score = if tests.is_empty() {
                    suspicion::WITHOUT_COVERAGE
                } else {
                    suspicion::ONLY_IN_TRACE
                };
                self.suspect(id, score, untraced.iter().copied().chain(passing.clone()));
            } else if !tests.is_empty() && !self.found.contains_key(&id) {
                self.suspect(id, suspicion::ONLY_IN_TRACE, tests);
            }
        }
    }

    fn weigh_clues(&mut self) {
        let diagnosis = self.diagnosis;
        let tests: Vec<_> = self
            .failing
            .iter()
            .take(20)
            .map(|index| &*diagnosis.tests[*index])
            .collect();
        let squeezed = |text: &str| text.to_lowercase().replace('_', "");
        let titles: Vec<String> = tests
            .iter()
            .map(|test| squeezed(test.id.split_once("::").map_or(&test.id, |id| id.1)))
            .collect();
        let code: HashSet<&str> = tests
            .iter()
            .flat_map(|test| words(diagnosis.codebase.test_code(test)))
            .collect();
        let last_lines = tests
            .iter()
            .filter_map(|test| diagnosis.codebase.test_code(test).lines().next());
        let failing_line: HashSet<&str> = last_lines.flat_map(words).collect();
        let traces: Vec<Vec<(usize, usize)>> = (tests.iter())
            .map(|test| {
                test.frames
                    .iter()
                    .filter_map(|at| Some((diagnosis.codebase.index_of(&at.file)?, at.line)))
                    .collect()
            })
            .collect();
        for id in self.found.keys().copied().collect::<Vec<_>>() {
            let (site, source, text) = (
                &self.sites[id.0][id.1],
                &diagnosis.codebase.files[id.0].source,
                self.text(id),
            );
            let owners: Vec<&str> = site.owner_names(source).collect();
            let is_titled = |name: &str| {
                name.len() > 2 && titles.iter().any(|title| title.contains(&squeezed(name)))
            };
            let within = |lines: &RangeInclusive<usize>, at: &(usize, usize)| {
                at.0 == id.0 && lines.contains(&at.1)
            };
            let function = site
                .owner(source)
                .map_or_else(|| site.lines.clone(), |(_, lines)| lines);
            let raised_here = traces
                .iter()
                .filter_map(|trace| trace.last())
                .find(|at| within(&site.lines, at));
            let quotes = |piece: &String| piece.len() > 2 && text.contains(piece.as_str());
            let clues = [
                (raised_here.is_some(), suspicion::RAISED_HERE),
                (
                    traces.iter().flatten().any(|at| within(&site.lines, at)),
                    suspicion::IN_TRACE,
                ),
                (
                    traces.iter().flatten().any(|at| within(&function, at)),
                    suspicion::FUNCTION_IN_TRACE,
                ),
                (
                    owners.first().is_some_and(|name| is_titled(name)),
                    suspicion::FUNCTION_IN_TEST_NAME,
                ),
                (
                    owners.iter().skip(1).any(|name| is_titled(name)),
                    suspicion::CLASS_IN_TEST_NAME,
                ),
                (
                    owners.iter().any(|name| code.contains(name)),
                    suspicion::OWNER_IN_TEST_CODE,
                ),
                (
                    owners
                        .first()
                        .is_some_and(|name| failing_line.contains(name)),
                    suspicion::FUNCTION_ON_FAILING_LINE,
                ),
                (
                    words(text)
                        .any(|word| word.len() > 3 && is_titled(word) && !owners.contains(&word)),
                    suspicion::WORD_IN_TEST_NAME,
                ),
                (
                    diagnosis.hints.strings.iter().any(quotes),
                    suspicion::STRING_OF_FAILURE,
                ),
                // There is little in `try:` or `x = y` to get wrong.
                (
                    words(text).count() < 2 && !text.contains(|c: char| c.is_ascii_digit()),
                    suspicion::SINGLE_WORD,
                ),
                (
                    !text.contains(['(', '[', '<', '>', '+', '-', '*', '/', '%'])
                        && !text.ends_with(':'),
                    suspicion::NO_OPERATION,
                ),
            ];
            let suspicion = self.found.get_mut(&id).expect("it was just listed");
            suspicion.score *= clues
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, factor)| factor)
                .product::<f32>();
            if let Some((_, line)) = raised_here {
                suspicion.line = *line;
                suspicion.line_weights.insert(*line, line::RAISED_HERE);
            }
        }
    }

    /// A wrong value shows where it is used, so a statement that sets one moves half way towards its users.
    fn follow_values_back(&mut self) {
        let mut users: HashMap<(usize, &str), Vec<(usize, f32)>> = HashMap::new();
        for (id, suspicion) in &self.found {
            for word in words(self.text(*id)) {
                users
                    .entry((id.0, word))
                    .or_default()
                    .push((suspicion.line, suspicion.score));
            }
        }
        for (id, suspicion) in &mut self.found {
            let (site, source) = (
                &self.sites[id.0][id.1],
                &self.diagnosis.codebase.files[id.0].source,
            );
            let (Some(target), Some((_, function))) = (site.target(source), site.owner(source))
            else {
                continue;
            };
            // A field is read by other methods too.
            let reach = if target.contains('.') {
                0..=usize::MAX
            } else {
                site.lines.end() + 1..=*function.end()
            };
            let names = words(target).filter(|name| !["self", "this", "mut"].contains(name));
            let uses = names.filter_map(|name| users.get(&(id.0, name))).flatten();
            let highest = uses
                .filter(|(line, _)| reach.contains(line))
                .map(|(_, score)| *score)
                .fold(0.0, f32::max);
            suspicion.score = suspicion.score.max((suspicion.score * highest).sqrt());
        }
    }

    /// Default values and decorators are only run at import.
    fn add_headers(&mut self) {
        let mut bodies: HashMap<(usize, usize), (f32, BTreeSet<usize>)> = HashMap::new();
        for suspicion in self.found.values() {
            let body = bodies
                .entry((suspicion.file, suspicion.region))
                .or_default();
            body.0 = body.0.max(suspicion.score);
            body.1.extend(&suspicion.tests);
        }
        for id in self.ids() {
            let (site, source) = (
                &self.sites[id.0][id.1],
                &self.diagnosis.codebase.files[id.0].source,
            );
            // `None` only says that an argument may be left out.
            let has_values = self
                .text(id)
                .split('=')
                .skip(1)
                .any(|value| !value.trim_start().starts_with("None"))
                || self.text(id).starts_with('@') && self.text(id).contains('(');
            let owner = site
                .owner(source)
                .filter(|_| site.is_function_header && self.text(id).contains(['=', '@']));
            let share = if has_values {
                suspicion::HEADER_WITH_VALUES
            } else {
                suspicion::HEADER_WITHOUT_VALUES
            };
            if let Some((score, tests)) =
                owner.and_then(|(_, lines)| bodies.get(&(id.0, *lines.start())))
            {
                self.suspect(id, share * score, tests.iter().copied());
            }
        }
    }

    fn add_constants(&mut self) {
        let diagnosis = self.diagnosis;
        let mut users: HashMap<&str, Vec<SiteId>> = HashMap::new();
        for id in self.found.keys() {
            words(self.text(*id)).for_each(|word| users.entry(word).or_default().push(*id));
        }
        for id in self.ids() {
            let (site, source) = (
                self.sites[id.0][id.1].clone(),
                &diagnosis.codebase.files[id.0].source,
            );
            let Some(name) = site.defined_name(source) else {
                continue;
            };
            let users = users
                .get(name)
                .into_iter()
                .flatten()
                .filter(|user| **user != id);
            let (mut score, mut tests) = (0.0f32, BTreeSet::new());
            for user in users.map(|user| &self.found[user]) {
                // A short name in another file is likelier a local one of the same spelling.
                let is_same =
                    user.file == id.0 || name.len() > 5 || name.starts_with(char::is_uppercase);
                let share = if is_same {
                    suspicion::CONSTANT_OF_SUSPECT
                } else {
                    suspicion::NAMESAKE_OF_CONSTANT
                };
                score = score.max(user.score * share);
                tests.extend(&user.tests);
            }
            if score == 0.0 && diagnosis.hints.nearby_names.contains(name) {
                let passing = diagnosis.failing.len()..diagnosis.tests.len();
                score = suspicion::CONSTANT_IN_TEST_CODE;
                tests = self.failing.iter().copied().chain(passing).collect();
            }
            // An alias or a placeholder has no value of its own to get wrong.
            let is_literal = |word: &str| matches!(&*word.to_lowercase(), "true" | "false");
            let text = self.text(id);
            if !text.contains(|c: char| c.is_ascii_digit() || "\"'`[{(/+-*".contains(c))
                && !words(text).any(is_literal)
            {
                score *= suspicion::ALIAS;
            }
            if score > 0.0 {
                let weights = quoted_lines(text, *site.lines.start(), name, &diagnosis.hints);
                let suspicion = self.suspect(id, score, tests);
                let heaviest = weights
                    .iter()
                    .max_by(|a, b| a.1.total_cmp(b.1).then(b.0.cmp(a.0)));
                suspicion.line = heaviest.map_or(suspicion.line, |(line, _)| *line);
                suspicion.line_weights = weights;
            }
        }
    }

    fn weigh_the_change(&mut self) {
        let diagnosis = self.diagnosis;
        let Some(branch) = &diagnosis.branch else {
            return;
        };
        let top = self
            .found
            .values()
            .map(|suspicion| suspicion.score)
            .fold(suspicion::MIN_CULPRIT_BONUS, f32::max);
        for id in self.ids() {
            let (path, lines) = (
                &diagnosis.codebase.files[id.0].subject.path,
                self.sites[id.0][id.1].lines.clone(),
            );
            let Some(change) = branch.file(path) else {
                continue;
            };
            let mut culprits = diagnosis
                .blame
                .iter()
                .flat_map(|blame| &blame.culprits)
                .filter(|culprit| culprit.file == *path);
            let culprit = culprits.find(|culprit| {
                culprit.line_start <= *lines.end() && *lines.start() <= culprit.line_end
            });
            if let Some(suspicion) = self.found.get_mut(&id) {
                let written: Vec<usize> = lines.filter(|line| change.adds_line(*line)).collect();
                suspicion.score *= if written.is_empty() {
                    1.0
                } else {
                    suspicion::CHANGED
                };
                if culprit.is_some() {
                    suspicion.score = suspicion::IN_CULPRIT_HUNK * suspicion.score + top;
                    if let Some(first) = written.first()
                        && !written.contains(&suspicion.line)
                    {
                        suspicion.line = *first;
                    }
                }
                for line in written {
                    *suspicion.line_weights.entry(line).or_insert(1.0) *= line::CHANGED;
                }
            }
        }
    }
}

/// A weight for each line of the constant `name` that holds a string or a name which the failures show.
fn quoted_lines(code: &str, first_line: usize, name: &str, hints: &Hints) -> HashMap<usize, f32> {
    let mut weights = HashMap::new();
    for (row, line) in code.lines().zip(first_line..) {
        let strings = hints
            .strings
            .iter()
            .filter(|it| it.len() > 1 && row.contains(it.as_str()));
        let names = words(row)
            .filter(|word| word.len() > 1 && *word != name && hints.names.contains(*word));
        let quotes = strings.count() + names.count();
        if quotes > 0 {
            weights.insert(line, 1.0 + line::QUOTED_BY_FAILURE * quotes as f32);
        }
    }
    weights
}

/// The suspects to show: the likeliest lines, spread out so that one function does not fill the list.
pub(in crate::fix) fn shortlist(
    diagnosis: &Diagnosis,
    mut suspicions: Vec<Suspicion>,
) -> Vec<Suspect> {
    if suspicions.is_empty() {
        return traces::suspects(diagnosis, SHORTLIST);
    }
    let mut shown: Vec<Suspect> = Vec::new();
    let top = suspicions
        .iter()
        .map(|suspicion| suspicion.score)
        .fold(f32::MIN_POSITIVE, f32::max);
    while shown.len() < SHORTLIST {
        let Some(best) = suspicions
            .iter()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score))
            .cloned()
        else {
            break;
        };
        suspicions
            .retain(|other| other.file != best.file || other.line.abs_diff(best.line) > NEARBY);
        for other in suspicions
            .iter_mut()
            .filter(|other| (other.file, other.region) == (best.file, best.region))
        {
            other.score *= if other.line.abs_diff(best.line) <= 2 * NEARBY {
                suspicion::NEAR_LISTED_SUSPECT
            } else {
                suspicion::IN_FUNCTION_OF_LISTED_SUSPECT
            };
        }
        let file = &diagnosis.codebase.files[best.file];
        shown.push(Suspect {
            file: file.subject.path.clone(),
            line: best.line,
            score: (f64::from(best.score / top) * 1000.0).round() / 1000.0,
            code: clip(
                file.source
                    .text
                    .lines()
                    .nth(best.line - 1)
                    .unwrap_or_default()
                    .trim(),
                160,
            )
            .into_owned(),
        });
    }
    shown
}
