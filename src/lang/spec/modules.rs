//! What a file offers to other files, and how they reach it. Review finds broken callers with this.

use std::collections::{BTreeMap, HashSet};

use super::files::FILES;
use super::signature::Signature;
use crate::lang::{Call, Node, Source, ancestors, is_function, named_children, uses_of, words};

/// A `module` is the path of a file that offers names, and `files` are all the repository's paths.
pub(crate) trait Modules: Sync {
    /// Adds what one item of a file, or one member of a class, defines.
    fn define<'a>(&self, source: &'a Source, item: Node<'a>, found: &mut Outline<'a>);

    /// What a call of `function` passes. A method's receiver is not among it.
    fn signature_of(&self, source: &Source, function: Node<'_>) -> Option<Signature>;

    /// Whether a call can pass an argument under its parameter's name.
    fn has_keyword_arguments(&self) -> bool {
        false
    }

    /// The rest of a qualified `name` after the part that means `module`, if one does. An empty rest is
    /// the module itself.
    fn name_within<'n>(&self, user: &User<'_>, name: &'n str, module: &str) -> Option<&'n str>;

    /// Whether another of `files` is imported by the name that `module` had.
    fn has_successor(&self, module: &str, files: &HashSet<&str>) -> bool;

    /// Whether an import of `module` fails once that file is gone.
    fn import_needs_file(&self, module: &str) -> bool;

    /// Whether other files are not meant to use a definition. `owner` is its class, or empty.
    fn is_private(&self, source: &Source, definition: Node<'_>, name: &str, owner: &str) -> bool;

    /// Whether a top-level name that the file no longer defines may be imported, generated or defined
    /// under a condition. `now` is what it does define.
    fn may_still_offer(&self, source: &Source, name: &str, _now: &Definitions) -> bool {
        let passes_on =
            |local: &str| local == name || local == "*" && !source.text.contains("use super::*");
        source
            .names()
            .imports
            .iter()
            .any(|import| passes_on(&import.local))
            || ["__getattr__", "globals()"]
                .iter()
                .any(|it| source.text.contains(it))
            || uses_of(name, &source.text).next().is_some()
                && source.nodes().any(|it| may_bind(source, it, name))
    }

    /// The keys in [`Definitions`] that a call of `name` may run, the likeliest first.
    fn keys_of_callee(&self, name: String, on_instance: bool) -> Vec<String> {
        if on_instance { Vec::new() } else { vec![name] }
    }

    /// Whether a call of a name that its module has lost may now mean a local variable.
    fn may_be_local(&self, _source: &Source, _call: &Call<'_>, _name: &str) -> bool {
        false
    }

    /// The name of the module that `item` makes a part of its own, where that takes no import.
    fn declared_module<'a>(&self, _source: &'a Source, _item: Node<'a>) -> Option<&'a str> {
        None
    }

    /// Whether the file only declares types for another.
    fn is_stub(&self, _module: &str) -> bool {
        false
    }

    /// Whether all the files of a folder make up one module.
    fn spans_folder(&self) -> bool {
        false
    }

    /// Whether a function that is only added can change what an old name accepts.
    fn has_overloads(&self) -> bool {
        false
    }

    /// Whether a class that inherits members says so in its own file.
    fn shows_inheritance(&self) -> bool {
        false
    }
}

/// A file that may use a module.
pub(crate) struct User<'a> {
    pub path: &'a str,
    pub source: &'a Source,
    /// All the repository's paths.
    pub files: &'a HashSet<&'a str>,
}

/// By name, or `Class.method`. A name has one signature for each overload, and none if it cannot be told.
pub(crate) type Definitions = BTreeMap<String, Vec<Signature>>;

/// Collects a file's definitions.
pub(crate) struct Outline<'a> {
    definitions: Definitions,
    /// The class of the item at hand.
    pub class: Option<&'a str>,
    pending: Vec<(Node<'a>, Option<&'a str>)>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a Source) -> Definitions {
        let pending = named_children(source.root())
            .into_iter()
            .map(|item| (item, None))
            .collect();
        let mut outline = Self {
            definitions: Definitions::new(),
            class: None,
            pending,
        };
        while let Some((item, class)) = outline.pending.pop() {
            outline.class = class;
            source
                .language
                .spec()
                .modules
                .define(source, item, &mut outline);
        }
        outline.definitions
    }

    /// Adds nothing without a name.
    pub fn add(&mut self, name: Option<&str>, signature: Option<Signature>) {
        let Some(name) = name else { return };
        let key = self
            .class
            .map_or_else(|| name.to_owned(), |class| format!("{class}.{name}"));
        self.definitions.entry(key).or_default().extend(signature);
    }

    /// Adds the plain names that the parts of a statement declare or assign to.
    pub fn add_variables(&mut self, source: &Source, statement: Node<'_>) {
        for part in named_children(statement) {
            let target = part
                .child_by_field_name("left")
                .or(part.child_by_field_name("name"));
            self.add(
                target
                    .filter(|it| it.named_child_count() == 0)
                    .map(|it| source.text_of(it)),
                None,
            );
        }
    }

    /// Has each member in the body of `item` defined under `class`.
    pub fn add_members(&mut self, item: Node<'a>, class: Option<&'a str>) {
        let members = item
            .child_by_field_name("body")
            .map(named_children)
            .unwrap_or_default();
        self.pending
            .extend(members.into_iter().map(|member| (member, class)));
    }
}

fn may_bind(source: &Source, node: Node<'_>, name: &str) -> bool {
    let names_it = |field| {
        source
            .field(node, field)
            .is_some_and(|it| words(it).any(|word| word == name))
    };
    !matches!(node.kind(), "keyword_argument" | "scoped_identifier")
        && (names_it("name") || names_it("left") || node.kind() == "macro_invocation")
        && !ancestors(node).any(is_function)
}

/// What follows the longest dotted start of `name` that `means_module` accepts.
pub(in crate::lang) fn rest_after(name: &str, means_module: impl Fn(&str) -> bool) -> Option<&str> {
    let cuts = name
        .match_indices('.')
        .map(|(at, _)| at)
        .chain([name.len()]);
    let found = cuts.rev().find(|&at| at > 0 && means_module(&name[..at]))?;
    Some(name[found..].trim_start_matches('.'))
}

/// Whether `module` is still there with one of these extensions, as a plain file or as a folder's index.
pub(in crate::lang) fn exists_in_another_form(
    module: &str,
    extensions: &[&str],
    files: &HashSet<&str>,
) -> bool {
    let stem = stem_of(module);
    let folder = stem
        .rsplit_once('/')
        .filter(|(_, name)| FILES.index_stems.contains(name));
    let stem = folder.map_or(stem, |(folder, _)| folder);
    let exists = |stem: &str| {
        extensions
            .iter()
            .any(|it| files.contains(&*format!("{stem}.{it}")))
    };
    exists(stem)
        || FILES
            .index_stems
            .iter()
            .any(|index| exists(&format!("{stem}/{index}")))
}

/// The path without its extension.
pub(crate) fn stem_of(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, end)| !end.contains('/'))
        .map_or(path, |(stem, _)| stem)
}

/// Whether `path` ends with the whole parts of `end`.
pub(in crate::lang) fn is_suffix(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|root| root.is_empty() || root.ends_with('/'))
}
