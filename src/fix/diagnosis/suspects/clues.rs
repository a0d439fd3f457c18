//! Weighs each statement by what the failing tests' traces, names and code say of it.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::Ranking;
use crate::edits::words;
use crate::weights::{line, suspicion};

impl Ranking<'_> {
    pub(super) fn weigh_clues(&mut self) {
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
        let mut ignores_an_argument = HashMap::new();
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
            let is_mentioned =
                |name: &&str| code.contains(name) || diagnosis.hints.names.contains(*name);
            let ignores_an_argument = *ignores_an_argument
                .entry((id.0, *function.start(), site.is_function_header))
                .or_insert_with(|| site.unused_parameters(source).iter().any(is_mentioned));
            let clues = [
                (ignores_an_argument, suspicion::IGNORES_AN_ARGUMENT),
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
}
