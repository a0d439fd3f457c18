//! Points the users of a moved definition, or of a moved file, at its new place.

use super::Editing;
use super::uses::{Form, Symbol, Use, Users, is_taken, qualifier_of};
use crate::error::Result;
use crate::git::path;
use crate::lang::import_edits::{self, Group, ImportStatement};
use crate::lang::spec::imports::{Example, Imports};
use crate::lang::spec::modules::User;
use crate::lang::{Import, Node, Source, uses_of, words};
use crate::rules::{Document, modules};
use crate::testing::Splice;

pub(in crate::fix) struct Move {
    /// Paths of files.
    pub from: String,
    pub to: String,
    /// With none, the whole file has moved.
    pub name: Option<String>,
}

/// The edits of one file.
struct Rewriter<'a> {
    moved: &'a Move,
    document: &'a Document,
    user: User<'a>,
    style: &'static dyn Imports,
    splices: Vec<Splice>,
}

impl Move {
    pub(super) fn finish(&self, editing: &mut Editing<'_>) -> Result<()> {
        if modules::spans_folder(&self.from) && path::parent(&self.from) == path::parent(&self.to) {
            return Ok(());
        }
        let Some(name) = &self.name else {
            return self.finish_for_file(editing);
        };
        let symbol = Symbol {
            module: self.from.clone(),
            owner: String::new(),
            name: name.clone(),
        };
        let users = Users::of(&symbol, None, editing)?;
        // Where the old module has imported it back, its users may never notice.
        let is_passed_on = users.documents.iter().any(|it| {
            it.path == self.from
                && it
                    .names()
                    .imports
                    .iter()
                    .any(|import| import.local == *name)
        });
        let fails = |user: &Document, editing: &Editing<'_>| {
            editing.failing.iter().any(|it| it.file == user.path)
        };
        if is_passed_on && !users.documents.iter().any(|it| fails(it, editing)) {
            return Ok(());
        }
        for document in users.documents.iter().filter(|it| it.path != self.to) {
            let Some(mut rewriter) = Rewriter::new(self, document, editing) else {
                continue;
            };
            let has_import = rewriter.redirect_imports();
            let mut uses = users.uses_in(document, editing);
            uses.retain(|it| rewriter.needs_import(it.name, it.form, has_import));
            let is_hidden = |it: &Use<'_>| {
                [&self.from, &self.to]
                    .iter()
                    .all(|home| is_taken(document, it.name, name, home, editing))
            };
            if uses.iter().any(is_hidden) {
                editing.doubt(format!("{} has a `{name}` of its own", document.path));
                continue;
            }
            rewriter.import_for(&uses, name);
            let splices = rewriter.splices;
            editing.splice(&document.path, &splices)?;
        }
        Ok(())
    }

    fn finish_for_file(&self, editing: &mut Editing<'_>) -> Result<()> {
        let Some(handle) = words(modules::handle(&self.from)).next() else {
            return Ok(());
        };
        for document in editing.files.mentioning(handle, &self.from)? {
            let Some(mut rewriter) = Rewriter::new(self, &document, editing) else {
                continue;
            };
            rewriter.redirect_imports();
            rewriter.rename_module();
            let splices = rewriter.splices;
            editing.splice(&document.path, &splices)?;
        }
        Ok(())
    }
}

impl<'a> Rewriter<'a> {
    fn new(moved: &'a Move, document: &'a Document, editing: &Editing<'a>) -> Option<Self> {
        let source = document.source()?;
        Some(Self {
            moved,
            document,
            user: User {
                path: &document.path,
                source,
                files: editing.paths,
            },
            style: source.language.spec().imports,
            splices: Vec::new(),
        })
    }

    fn source(&self) -> &'a Source {
        self.user.source
    }

    fn within<'n>(&self, qualified: &'n str) -> Option<&'n str> {
        modules::within(self.document, qualified, &self.moved.from, self.user.files)
    }

    /// How an import names the old module, and how it has to name the new one.
    fn specifiers(&self, import: &Import) -> Option<(String, String)> {
        let rest = self.within(&import.target)?;
        let module = import.target.strip_suffix(rest)?;
        let is_only_dots = module.chars().all(|it| it == '.');
        let old = self.style.spelled(if is_only_dots {
            module
        } else {
            module.trim_end_matches('.')
        });
        let example = Example {
            specifier: &old,
            module: &self.moved.from,
        };
        let new = self
            .style
            .specifier(&self.user, &self.moved.to, Some(example))?;
        Some((old, new))
    }

    /// Returns whether the file imports what has moved.
    fn redirect_imports(&mut self) -> bool {
        let mut has_import = false;
        for statement in ImportStatement::all(self.source()) {
            let has_moved = |import: &&Import| match (self.within(&import.target), &self.moved.name)
            {
                (Some(rest), Some(name)) => rest == name,
                (rest, _) => rest.is_some() && self.moved.name.is_none(),
            };
            let moved: Vec<&Import> = statement.imports.iter().filter(has_moved).collect();
            if let Some((old, new)) = moved.first().and_then(|it| self.specifiers(it)) {
                self.redirect(&statement, &moved, &old, &new);
                has_import = true;
            }
        }
        has_import
    }

    fn redirect(
        &mut self,
        statement: &ImportStatement<'_>,
        moved: &[&Import],
        old: &str,
        new: &str,
    ) {
        let (source, start) = (self.source(), statement.node.start_byte());
        let written = source
            .text_of(statement.node)
            .rfind(old)
            .map(|at| start + at);
        if let Some(at) = written.filter(|_| moved.len() == statement.imports.len()) {
            let first = source
                .text_of(statement.node)
                .find(old)
                .map(|at| start + at);
            // A quoted specifier ends its statement, and any other starts it.
            let at = if source.text[..at].ends_with(['"', '\'']) {
                at
            } else {
                first.unwrap_or(at)
            };
            self.replace(at..at + old.len(), new);
            return;
        }
        let is_a_member =
            |it: &&Import| self.within(&it.target).is_some_and(|rest| !rest.is_empty());
        let members = moved.iter().copied().filter(is_a_member);
        let members: Vec<(&str, &str)> = members
            .filter_map(|it| Some((it.member.as_deref()?, &*it.local)))
            .collect();
        if members.len() == moved.len() {
            for range in statement.removal(source, moved) {
                self.replace(range, "");
            }
            self.add_import(new, &members);
        }
    }

    /// A file that stays in its folder gets its new name wherever code spells the old one as a module.
    fn rename_module(&mut self) {
        let Move { from, to, .. } = self.moved;
        let (source, old, new) = (self.source(), modules::handle(from), modules::handle(to));
        if path::parent(from) != path::parent(to) || source.language.is_script() {
            return;
        }
        let imports_it = source
            .names()
            .imports
            .iter()
            .any(|it| it.local == old && self.within(&it.target) == Some(""));
        let means_it = |node: Node<'_>| {
            let whole = qualifier_of(node).and(node.parent()).unwrap_or(node);
            let declares_it = node.parent().is_some_and(|item| {
                let spec = source.language.spec();
                spec.modules.declared_module(source, item).is_some() && self.within(old) == Some("")
            });
            let is_a_qualifier = whole
                .next_sibling()
                .is_some_and(|it| matches!(it.kind(), "." | "::"));
            let meanings = source.names().resolve(source, whole);
            declares_it
                || (is_a_qualifier || imports_it)
                    && meanings.iter().any(|it| self.within(it) == Some(""))
        };
        let mentions = uses_of(old, &source.text)
            .filter_map(|at| source.root().descendant_for_byte_range(at, at + old.len()));
        let ranges: Vec<_> = mentions
            .filter(|it| source.text_of(*it) == old && means_it(*it))
            .map(|it| it.byte_range())
            .collect();
        for range in ranges {
            self.replace(range, new);
        }
    }

    /// Whether a use still looks for the definition in the old module, with no import of its own to redirect.
    fn needs_import(&self, node: Node<'_>, form: Form, has_import: bool) -> bool {
        let source = self.source();
        let name = source.text_of(node);
        match form {
            Form::Import => false,
            Form::Bare => !has_import && source.names().imports.iter().all(|it| it.local != name),
            Form::Qualified => node.parent().is_some_and(|whole| {
                let meanings = source.names().resolve(source, whole);
                meanings.iter().any(|it| self.within(it) == Some(name))
            }),
        }
    }

    fn import_for(&mut self, uses: &[Use<'_>], name: &str) {
        let imports = &self.source().names().imports;
        let as_before = imports
            .iter()
            .find_map(|it| self.specifiers(it))
            .map(|(_, new)| new);
        let specifier =
            as_before.or_else(|| self.style.specifier(&self.user, &self.moved.to, None));
        let Some(specifier) = specifier.filter(|_| !uses.is_empty()) else {
            return;
        };
        let reference = self.style.reference(&specifier, name);
        for Use {
            name: node, form, ..
        } in uses
        {
            let whole = node
                .parent()
                .filter(|_| *form == Form::Qualified)
                .unwrap_or(*node);
            self.replace(whole.byte_range(), &reference);
        }
        let is_imported =
            |it: &Import| it.local == name || reference != name && it.target == specifier;
        if !imports.iter().any(is_imported) {
            self.add_import(&specifier, &[(name, name)]);
        }
    }

    fn add_import(&mut self, specifier: &str, members: &[(&str, &str)]) {
        let line = self.style.statement(&self.user, specifier, members);
        let (at, text) = import_edits::addition(self.source(), &line, Group::Last);
        self.replace(at..at, &text);
    }

    fn replace(&mut self, range: std::ops::Range<usize>, text: &str) {
        self.splices.push(Splice {
            range,
            text: text.into(),
        });
    }
}
