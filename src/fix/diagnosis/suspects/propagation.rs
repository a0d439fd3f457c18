//! Passes suspicion from the code that uses a value to the assignment, header or constant that gives it.

use std::collections::{BTreeSet, HashMap};

use super::{Ranking, SiteId};
use crate::edits::{Hints, words};
use crate::weights::{line, suspicion};

impl Ranking<'_> {
    /// A wrong value shows where it is used, so a statement that sets one moves half way towards its users.
    pub(super) fn follow_values_back(&mut self) {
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
    pub(super) fn add_headers(&mut self) {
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

    pub(super) fn add_constants(&mut self) {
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
