//! How imports are written. `fix` adds and moves them with this.

use super::modules::User;
use crate::lang::Node;

/// A `module` is the path of a file. Its *specifier* is how an import names it.
pub(crate) trait Imports: Sync {
    /// The specifier of `module` for `user`, in the manner of `example`. `None` if it cannot be told.
    fn specifier(
        &self,
        user: &User<'_>,
        module: &str,
        example: Option<Example<'_>>,
    ) -> Option<String>;

    /// One line that makes `members` of a module usable. Each comes with the name that the file gives it.
    fn statement(&self, user: &User<'_>, specifier: &str, members: &[(&str, &str)]) -> String;

    /// How code names a member once that line is there.
    fn reference(&self, _specifier: &str, member: &str) -> String {
        member.to_owned()
    }

    /// The specifier in a qualified name, whose parts are joined with `.`, as code spells it.
    fn spelled(&self, qualified: &str) -> String {
        qualified.to_owned()
    }

    /// Whether a top-level statement has to stay above the imports.
    fn stays_first(&self, statement: Node<'_>) -> bool;

    /// Whether a top-level statement lists what the file offers, each name as a string.
    fn lists_exports(&self, _statement: &str) -> bool {
        false
    }
}

/// An import that the file has.
#[derive(Clone, Copy)]
pub(crate) struct Example<'a> {
    pub specifier: &'a str,
    pub module: &'a str,
}

/// `a, b as c`, with `joint` between a member and its other name.
pub(in crate::lang) fn listed(members: &[(&str, &str)], joint: &str) -> String {
    let one = |(member, local): &(&str, &str)| match member == local {
        true => member.to_string(),
        false => format!("{member}{joint}{local}"),
    };
    Vec::from_iter(members.iter().map(one)).join(", ")
}

/// How many folders lie between `folder` and the nearest one that holds `file`, and the path from there.
pub(in crate::lang) fn route<'f>(folder: &str, file: &'f str) -> (usize, &'f str) {
    let mut above = crate::git::path::ancestors(folder).enumerate();
    above
        .find(|(_, shared)| crate::git::path::is_under(file, shared))
        .map_or((0, file), |(levels, shared)| {
            (levels, file[shared.len()..].trim_start_matches('/'))
        })
}
