//! Gives each use of a renamed definition its new name.

use std::ops::Range;

use super::Editing;
use super::uses::{Form, Symbol, Users, is_taken};
use crate::error::Result;
use crate::fix::tokens::is_prose;
use crate::lang::{Node, ancestors, string_value, uses_of};
use crate::rules::Document;
use crate::rules::definitions::definitions;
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
            let mut splices = Vec::new();
            for found in users.uses_in(user, editing) {
                if found.is_a_guess {
                    editing.doubt(format!(
                        "only its name ties a use in {} to `{}`",
                        user.path, self.to
                    ));
                }
                if found.form == Form::Bare
                    && is_taken(user, found.name, &self.to, &self.symbol.module, editing)
                {
                    editing.doubt(format!("{} has a `{}` of its own", user.path, self.to));
                }
                splices.push(Splice {
                    range: found.name.byte_range(),
                    text: self.spelling_at(user, found.name),
                });
            }
            let in_text = self.mentions_in_text(&users, user, editing);
            splices.extend(
                self.overrides_in(user)
                    .into_iter()
                    .chain(in_text)
                    .map(|range| Splice {
                        range,
                        text: self.to.clone(),
                    }),
            );
            editing.splice(&user.path, &splices)?;
        }
        Ok(())
    }

    /// The names of the methods that override it.
    fn overrides_in(&self, user: &Document) -> Vec<Range<usize>> {
        let mut found = definitions(user);
        found
            .retain(|it| it.name == self.symbol.name && self.symbol.is_inherited_at(user, it.node));
        let names = found
            .iter()
            .filter_map(|it| it.node.child_by_field_name("name"));
        names.map(|it| it.byte_range()).collect()
    }

    /// In `{ limit }` the name is a key too, and that stays unless the object is the file's exports.
    fn spelling_at(&self, user: &Document, name: Node<'_>) -> String {
        let is_exported = || {
            ancestors(name)
                .nth(1)
                .is_some_and(|it| user.text_of(it).starts_with("module.exports"))
        };
        match name.kind() == "shorthand_property_identifier" && !is_exported() {
            true => format!("{}: {}", self.symbol.name, self.to),
            false => self.to.clone(),
        }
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
