//! Gives each use of a renamed definition its new name.

use std::ops::Range;

use super::Editing;
use super::uses::{Symbol, Users};
use crate::error::Result;
use crate::fix::tokens::is_prose;
use crate::lang::{ancestors, string_value, uses_of};
use crate::rules::Document;
use crate::testing::Splice;

pub(in crate::fix) struct Rename {
    /// Under its old name.
    pub symbol: Symbol,
    pub to: String,
}

impl Rename {
    pub(super) fn finish(&self, editing: &mut Editing<'_>) -> Result<()> {
        let users = Users::of(&self.symbol, Some(&self.to), editing)?;
        for user in &users.documents {
            let in_code = users
                .uses_in(user, editing)
                .into_iter()
                .map(|(node, _)| node.byte_range());
            let ranges = in_code.chain(self.mentions_in_text(&users, user, editing));
            let splices = Vec::from_iter(ranges.map(|range| Splice {
                range,
                text: self.to.clone(),
            }));
            editing.splice(&user.path, &splices)?;
        }
        Ok(())
    }

    /// In strings that name it, as a list of exports or the target of a mock does, and in examples in
    /// documentation.
    fn mentions_in_text(
        &self,
        users: &Users<'_>,
        user: &Document,
        editing: &Editing<'_>,
    ) -> Vec<Range<usize>> {
        let (name, Some(source)) = (&self.symbol.name, user.source()) else {
            return Vec::new();
        };
        let mut ranges = Vec::new();
        for node in source.nodes() {
            let text = source.text_of(node);
            let is_listed = || {
                let statement = ancestors(node)
                    .take_while(|it| it.parent().is_some())
                    .last();
                let imports = source.language.spec().imports;
                users.is_offered_by(user)
                    && statement.is_some_and(|it| imports.lists_exports(source.text_of(it)))
            };
            let names_it = string_value(source, node).is_some_and(|value| match value == name {
                true => is_listed(),
                false => value.ends_with(name.as_str()) && users.is_meant_by(user, value, editing),
            });
            let is_documentation =
                is_prose(node) && users.is_unique && self.symbol.owner.is_empty();
            if !names_it && !is_documentation {
                continue;
            }
            let is_code = |at: &usize| {
                let (before, after) = (&text[..*at], &text[at + name.len()..]);
                after.starts_with('(') || before.ends_with("::") || before.ends_with("import ")
            };
            let starts = uses_of(name, text).filter(|at| names_it || is_code(at));
            ranges.extend(
                starts
                    .map(|at| node.start_byte() + at)
                    .map(|at| at..at + name.len()),
            );
        }
        ranges
    }
}
