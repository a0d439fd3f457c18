//! Finds the places that refer to one definition. What cannot be told is left out.

use std::collections::BTreeSet;

use super::Editing;
use crate::error::Result;
use crate::git::path;
use crate::lang::import_edits::ImportStatement;
use crate::lang::spec::files::FILES;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Import, Node, Source, ancestors, descendants, is_function, line_of, matches_any,
    parameter_names, uses_of,
};
use crate::rules::definitions::{Definition, definitions, owner_of};
use crate::rules::{Document, modules};
use crate::testing::Place;

const OWN_INSTANCE: &[&str] = &["self", "cls", "this", "Self", "super", "super()"];

pub(in crate::fix) struct Symbol {
    pub module: String,
    /// Its class, or empty.
    pub owner: String,
    pub name: String,
}

impl Symbol {
    pub(super) fn of(module: &str, definition: &Definition<'_>) -> Self {
        Self {
            module: module.into(),
            owner: definition.owner.into(),
            name: definition.name.into(),
        }
    }

    /// Whether `node` stands in a class that names the symbol's own among its bases.
    pub(super) fn is_inherited_at(&self, document: &Document, node: Node<'_>) -> bool {
        let bases = || {
            let class = ancestors(node).find(|it| it.kind().starts_with("class_de"))?;
            let [name, body] = ["name", "body"].map(|it| class.child_by_field_name(it));
            document.text.get(name?.end_byte()..body?.start_byte())
        };
        !self.owner.is_empty()
            && bases().is_some_and(|it| uses_of(&self.owner, it).next().is_some())
    }
}

/// How a use is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Import,
    Bare,
    /// After a module, a class or a value.
    Qualified,
}

pub(super) struct Use<'a> {
    pub name: Node<'a>,
    pub form: Form,
    /// Nothing but its name ties it to the symbol, and no compiler would notice a mistake.
    pub is_a_guess: bool,
}

/// The files that mention a symbol.
pub(super) struct Users<'a> {
    symbol: &'a Symbol,
    /// What it is called now, if it has been renamed.
    new_name: Option<&'a str>,
    pub documents: Vec<Document>,
    /// Its module, and the roots of packages that pass it on.
    offering: BTreeSet<String>,
    /// Nothing else in the project has its name.
    pub is_unique: bool,
}

impl<'a> Users<'a> {
    pub fn of(
        symbol: &'a Symbol,
        new_name: Option<&'a str>,
        editing: &Editing<'_>,
    ) -> Result<Self> {
        let documents = editing.files.mentioning(&symbol.name, &symbol.module)?;
        let has_namesake = |document: &Document| {
            let is_itself =
                |it: &Definition<'_>| document.path == symbol.module && it.owner == symbol.owner;
            definitions(document).iter().any(|it| {
                it.name == symbol.name
                    && !is_itself(it)
                    && !symbol.is_inherited_at(document, it.node)
            })
        };
        let mut users = Self {
            symbol,
            new_name,
            is_unique: !documents.iter().any(has_namesake),
            documents,
            offering: BTreeSet::from([symbol.module.clone()]),
        };
        while let Some(root) = users.another_offering_root(editing) {
            users.offering.insert(root);
        }
        Ok(users)
    }

    fn another_offering_root(&self, editing: &Editing<'_>) -> Option<String> {
        let passes_it_on = |document: &&Document| {
            matches_any(FILES.package_roots, path::file_name(&document.path))
                && !self.offering.contains(&document.path)
                && document
                    .names()
                    .imports
                    .iter()
                    .any(|it| self.is_brought_by(document, it, editing))
        };
        self.documents
            .iter()
            .find(passes_it_on)
            .map(|it| it.path.clone())
    }

    fn is_brought_by(&self, user: &Document, import: &Import, editing: &Editing<'_>) -> bool {
        import.local == self.symbol.name && self.is_meant_by(user, &import.target, editing)
    }

    /// Whether a qualified name in `user` stands for the symbol.
    pub fn is_meant_by(&self, user: &Document, qualified: &str, editing: &Editing<'_>) -> bool {
        self.offering.iter().any(|module| {
            modules::within(user, qualified, module, editing.paths) == Some(&self.symbol.name)
        })
    }

    pub fn is_offered_by(&self, user: &Document) -> bool {
        self.offering.contains(&user.path)
    }

    /// Each mention of the symbol's name in the code of `user` that refers to it.
    pub fn uses_in<'d>(&self, user: &'d Document, editing: &Editing<'_>) -> Vec<Use<'d>> {
        let Some(source) = user.source() else {
            return Vec::new();
        };
        let statements = ImportStatement::all(source);
        let is_mention = |it: &Node<'_>| {
            it.kind().contains("identifier")
                && it.child_count() == 0
                && source.text_of(*it) == self.symbol.name
        };
        let is_top_level = self.symbol.owner.is_empty();
        let mut uses = Vec::new();
        for node in source.nodes().filter(is_mention) {
            let fails_here = editing.failing.contains(&Place {
                file: user.path.clone(),
                line: line_of(node),
            });
            let is_evident = fails_here && self.is_unique;
            let holder = statements
                .iter()
                .find(|it| it.node.byte_range().contains(&node.start_byte()));
            let mut is_a_guess = false;
            let (form, refers) = match (holder, qualifier_of(node)) {
                (Some(statement), _) => {
                    let mut imports = statement.imports.iter();
                    let picks_it = |it: &Import| {
                        it.member.as_ref() == Some(&self.symbol.name)
                            && (is_evident || self.is_meant_by(user, &it.target, editing))
                    };
                    let is_its_member = !names_a_module(node) && imports.any(picks_it);
                    (Form::Import, is_top_level && is_its_member)
                }
                (None, Some(qualifier)) => {
                    let is_resolved =
                        is_evident || self.is_qualified_use(user, node, qualifier, editing);
                    let is_likely = !is_resolved && self.is_likely_use(source, node, qualifier);
                    is_a_guess = is_likely && !self.is_related_to(user, editing);
                    (Form::Qualified, is_resolved || is_likely)
                }
                (None, None) => {
                    let is_free = !is_label(node) && !is_local(source, node);
                    let is_in_reach = is_top_level && self.is_in_scope_of(user, editing);
                    (Form::Bare, is_free && (is_evident || is_in_reach))
                }
            };
            uses.extend(refers.then_some(Use {
                name: node,
                form,
                is_a_guess,
            }));
        }
        uses
    }

    fn is_qualified_use(
        &self,
        user: &Document,
        name: Node<'_>,
        qualifier: Node<'_>,
        editing: &Editing<'_>,
    ) -> bool {
        let (Symbol { owner, module, .. }, Some(source)) = (self.symbol, user.source()) else {
            return false;
        };
        let meanings = source.names().resolve(source, qualifier);
        if owner.is_empty() {
            let means_it = |it: &String| {
                self.is_meant_by(user, &format!("{it}.{}", self.symbol.name), editing)
            };
            return meanings.iter().any(means_it);
        }
        let is_in_its_class = user.path == *module && owner_of(user, name) == Some(owner);
        let is_own_instance = OWN_INSTANCE.contains(&source.text_of(qualifier))
            && (is_in_its_class || self.symbol.is_inherited_at(user, name));
        let is_of_its_class =
            |it: &String| it.trim_end_matches("()").rsplit('.').next() == Some(owner);
        is_own_instance || meanings.iter().any(is_of_its_class)
    }

    /// For a qualifier that cannot be resolved: nothing else has the name, and no import explains it.
    fn is_likely_use(&self, source: &Source, name: Node<'_>, qualifier: Node<'_>) -> bool {
        let names = source.names();
        let comes_from_an_import = names.resolve(source, qualifier).iter().any(|meaning| {
            names
                .imports
                .iter()
                .any(|it| meaning.starts_with(&it.target))
        });
        let is_a_path = source.text[..name.start_byte()].ends_with("::");
        let may_be_one = match self.symbol.owner.is_empty() {
            true => is_a_path,
            false => !comes_from_an_import,
        };
        may_be_one && self.is_unique && self.is_distinctive()
    }

    /// Whether a compiler checks `user`, it knows of the symbol's class or module, or a test fails in it.
    fn is_related_to(&self, user: &Document, editing: &Editing<'_>) -> bool {
        let mentions = |word: &str| !word.is_empty() && uses_of(word, &user.text).next().is_some();
        user.spec().is_some_and(|it| it.enforces_types)
            || mentions(&self.symbol.owner)
            || mentions(modules::handle(&self.symbol.module))
            || editing.failing.iter().any(|it| it.file == user.path)
    }

    /// Whether its name has several words, so that a library is unlikely to have it too.
    fn is_distinctive(&self) -> bool {
        let name = self.symbol.name.trim_matches('_');
        name.contains('_') || name.chars().skip(1).any(char::is_uppercase)
    }

    /// Whether its bare name means the symbol in `user`.
    fn is_in_scope_of(&self, user: &Document, editing: &Editing<'_>) -> bool {
        let (name, imports) = (&self.symbol.name, &user.names().imports);
        if let Some(import) = imports.iter().find(|it| it.local == *name) {
            let place = Place {
                file: user.path.clone(),
                line: import.line,
            };
            return self.is_brought_by(user, import, editing)
                || self.is_unique && editing.failing.contains(&place);
        }
        let defines_its_own = definitions(user)
            .iter()
            .any(|it| it.name == *name && it.owner.is_empty());
        let is_brought_in = |it: &Import| {
            Some(it.local.as_str()) == self.new_name
                || it.local == "*"
                    && (self.is_unique
                        || self.is_meant_by(user, &format!("{}.{name}", it.target), editing))
        };
        user.path == self.symbol.module
            || !defines_its_own
                && (self.is_meant_by(user, name, editing) || imports.iter().any(is_brought_in))
    }
}

/// What stands before the `.` or `::` in front of a name.
pub(super) fn qualifier_of(name: Node<'_>) -> Option<Node<'_>> {
    let joint = name.prev_sibling()?;
    matches!(joint.kind(), "." | "::" | "optional_chain").then(|| joint.prev_sibling())?
}

/// Whether a name in an import is a part of the module's own name.
fn names_a_module(name: Node<'_>) -> bool {
    let is_module_of = |statement: Node<'_>| {
        let module = statement.child_by_field_name("module_name");
        module.is_some_and(|it| it.byte_range().contains(&name.start_byte()))
    };
    name.next_sibling().is_some_and(|it| it.kind() == "::") || ancestors(name).any(is_module_of)
}

/// Whether `name` already stands for something else at this place.
pub(super) fn is_taken(
    user: &Document,
    at: Node<'_>,
    name: &str,
    home: &str,
    editing: &Editing<'_>,
) -> bool {
    let is_foreign = |it: &Import| {
        it.local == name && modules::within(user, &it.target, home, editing.paths).is_none()
    };
    let is_defined = || {
        definitions(user)
            .iter()
            .any(|it| it.name == name && it.owner.is_empty())
    };
    user.source()
        .is_some_and(|source| has_variable(source, at, name))
        || user.path != home && is_defined()
        || user.names().imports.iter().any(|it| {
            is_foreign(it)
                && editing
                    .branch
                    .file(&user.path)
                    .is_none_or(|file| !file.adds_line(it.line))
        })
}

/// Whether the name is given to something else here: a definition, an argument, a key or a field.
fn is_label(name: Node<'_>) -> bool {
    name.parent().is_some_and(|parent| {
        let is_in = |field: &str| parent.child_by_field_name(field) == Some(name);
        !KINDS.calls.contains(&parent.kind())
            && !parent.kind().ends_with("_expression")
            && !parent.kind().ends_with("_specifier")
            && (is_in("name") || is_in("key") || is_in("field"))
    })
}

/// Whether a function around it has a parameter or a variable of that name.
fn is_local(source: &Source, name: Node<'_>) -> bool {
    has_variable(source, name, source.text_of(name))
}

pub(super) fn has_variable(source: &Source, at: Node<'_>, name: &str) -> bool {
    let bindings = source.language.spec().bindings;
    let binds_it = |node: Node<'_>| {
        let target = bindings.binding(node).map(|(target, _)| target);
        target.is_some_and(|it| source.text_of(it) == name)
    };
    ancestors(at).filter(|it| is_function(*it)).any(|function| {
        parameter_names(source, function).contains(&name) || descendants(function).any(binds_it)
    })
}
