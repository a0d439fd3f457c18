//! The rows of tables, in code and in data files.

use super::{Decision, DecisionReader, Guard};
use crate::judge::answers::constant::binding;
use crate::lang::{Literal, Node, ancestors, line_of, matches_any, named_children, words};
use crate::rules::Document;
use crate::rules::testing::{data_rows, table_rows};

const TAKES_IN_TURN: &[&str] = &["next", "pop", "popleft", "shift", "cycle", "fetch_add"];

pub(super) fn of_data(document: &Document) -> Vec<Decision> {
    let rows = data_rows(&document.text).into_iter();
    rows.map(|row| Decision {
        in_table: true,
        ..Decision::new(
            1,
            "data".into(),
            Guard::Equals(row.inputs),
            Some(row.expected),
        )
    })
    .collect()
}

impl<'a> DecisionReader<'a> {
    pub(super) fn table(&mut self, table: Node<'a>) {
        let group = format!("table {}", table.start_byte());
        let rows = table_rows(self.document, table);
        for cells in &rows {
            if let [keys @ .., value] = &cells[..] {
                self.row(&group, *value, keys, *value);
            }
        }
        let is_argument = ancestors(table)
            .take(2)
            .any(|it| it.kind() == "macro_invocation")
            && !self.source.text_of(table).starts_with('[');
        if rows.is_empty() && !is_argument {
            let guard = if self.is_taken_in_turn(table) {
                Guard::InTurn
            } else {
                Guard::Other
            };
            for item in named_children(table) {
                let decision = Decision::new(
                    line_of(item),
                    group.clone(),
                    guard.clone(),
                    self.constants.spellings(self.source, item),
                );
                self.found.push(Decision {
                    in_table: true,
                    ..decision
                });
            }
        }
    }

    fn is_taken_in_turn(&self, list: Node<'_>) -> bool {
        let Some((name, value)) = ancestors(list).take(4).find_map(binding) else {
            return false;
        };
        let name = self
            .source
            .text_of(name)
            .rsplit('.')
            .next()
            .unwrap_or_default();
        let in_turn = |line: &str| {
            words(line).any(|word| {
                matches_any(TAKES_IN_TURN, word)
                    || matches_any(&["*call*", "*count*", "*turn"], &word.to_lowercase())
                        && word != "return"
            }) || line.contains("++]")
        };
        words(self.source.text_of(value)).any(|word| matches_any(&["iter", "cycle"], word))
            || self.source.text.match_indices(name).any(|(at, _)| {
                let line = self.source.text[..at].rfind('\n').map_or(0, |it| it + 1);
                in_turn(self.source.text[line..].lines().next().unwrap_or_default())
            })
    }

    pub(super) fn row(&mut self, group: &str, place: Node<'_>, keys: &[Node<'_>], value: Node<'_>) {
        let key = |node: &Node<'_>| match node.kind() {
            "property_identifier" => Some(vec![Literal::Text(self.source.text_of(*node).into())]),
            _ => self.constants.literals(self.source, *node),
        };
        let keys = keys
            .iter()
            .map(key)
            .collect::<Option<Vec<_>>>()
            .map(|keys| keys.concat());
        let guard = keys
            .filter(|keys| !keys.is_empty())
            .map_or(Guard::Other, Guard::Equals);
        self.found.push(Decision {
            in_table: true,
            ..Decision::new(
                line_of(place),
                group.into(),
                guard,
                self.constants.spellings(self.source, value),
            )
        });
    }
}
