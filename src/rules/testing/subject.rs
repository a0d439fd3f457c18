//! Whether a change takes away the very thing that a test was about.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::iter::successors;

use super::{Case, embedded_tests};
use crate::git::path;
use crate::lang::{Literal, Role, descendants, is_function, matches_any, parameter_names, words};
use crate::rules::{Document, Versions};

#[rustfmt::skip]
const DEFINITIONS: &[&str] = &[
    "function_*", "method_*", "class_*", "*_item", "type_spec", "const_spec", "var_spec",
    "field_declaration", "enum_variant", "enum_declaration", "variable_declarator", "assignment",
];

/// The names and strings of a file's product code.
#[derive(Default)]
pub(crate) struct Inventory {
    names: HashSet<String>,
    parameters: HashSet<String>,
    texts: HashSet<String>,
}

impl Inventory {
    pub(in crate::rules) fn of(document: &Document) -> Self {
        let mut found = Self::default();
        let Some(source) = document.source() else {
            return found;
        };
        let tests = embedded_tests(document);
        let bindings = source.language.spec().bindings;
        // Most kinds define nothing, and that is decided once for each.
        let mut defines = HashMap::new();
        for node in source.nodes().filter(|node| {
            !tests
                .iter()
                .any(|it| it.byte_range().contains(&node.start_byte()))
        }) {
            found.names.extend(
                bindings
                    .imports(source, node)
                    .into_iter()
                    .flatten()
                    .map(|import| import.local),
            );
            if is_function(node) {
                found
                    .parameters
                    .extend(parameter_names(source, node).into_iter().map(String::from));
            }
            if let Some(Literal::Text(text)) = Literal::at(source, node) {
                found.texts.extend((text.len() >= 3).then_some(text));
            } else if *defines
                .entry(node.kind_id())
                .or_insert_with(|| matches_any(DEFINITIONS, node.kind()))
                && let Some(name) = document
                    .field(node, "name")
                    .or(document.field(node, "left"))
                && (name.contains('.')
                    || !successors(source.parent(node), |it| source.parent(*it)).any(is_function))
            {
                found
                    .names
                    .extend(name.rsplit('.').next().map(String::from));
            }
        }
        found
    }
}

/// What a change removes from the product.
pub(crate) struct Retired<'a> {
    names: HashSet<&'a str>,
    parameters: HashSet<&'a str>,
    texts: HashSet<&'a str>,
    file_stems: Vec<&'a str>,
}

impl<'a> Retired<'a> {
    pub fn by(files: &'a [Versions<'_>]) -> Self {
        let was_a_test = |file: &&Versions<'_>| {
            file.old.as_ref().map_or(file.role(), |old| old.role) == Role::Test
        };
        let product = || files.iter().filter(move |file| !was_a_test(file));
        let lost = |part: fn(&Inventory) -> &HashSet<String>| {
            let of = |side: &'a Option<Document>| {
                side.iter()
                    .flat_map(move |it| part(it.inventory()))
                    .map(String::as_str)
            };
            let kept = LazyCell::new(|| {
                HashSet::<&str>::from_iter(product().flat_map(|file| of(&file.new)))
            });
            product()
                .flat_map(|file| of(&file.old))
                .filter(|it| !kept.contains(it))
                .collect()
        };
        let deleted = product().filter(|file| file.change.new.is_none());
        Self {
            names: lost(|it| &it.names),
            parameters: lost(|it| &it.parameters),
            texts: lost(|it| &it.texts),
            file_stems: deleted
                .filter_map(|file| path::file_name(&file.change.path).split('.').next())
                .collect(),
        }
    }

    /// Whether a function, a type, a parameter or a module of this name is gone.
    pub fn includes(&self, name: &str) -> bool {
        self.names.contains(name)
            || self.parameters.contains(name)
            || self.file_stems.contains(&name)
    }

    /// Whether the old version of a test, or its set-up, uses something that is now gone.
    pub fn is_subject_of(&self, case: &Case<'_>) -> bool {
        let document = case.document;
        let Some(source) = document.source() else {
            return false;
        };
        let used: HashSet<&str> = words(document.text_of(case.node)).collect();
        let helps = |name: &str| {
            used.contains(name) && name != case.name || matches_any(&["setUp*", "setup*"], name)
        };
        let helpers = document
            .nodes()
            .filter(|it| is_function(*it) && document.field(*it, "name").is_some_and(helps));
        let is_retired = |node: crate::lang::Node<'_>| match Literal::at(source, node) {
            Some(Literal::Text(text)) => {
                self.texts.contains(&*text)
                    || self
                        .file_stems
                        .iter()
                        .any(|stem| text.contains(&format!("{stem}.")))
            }
            _ if node.kind() == "keyword_argument" => document
                .field(node, "name")
                .is_some_and(|it| self.parameters.contains(it)),
            _ => node.kind().ends_with("identifier") && self.names.contains(document.text_of(node)),
        };
        let file = path::file_name(&document.path)
            .split('.')
            .next()
            .unwrap_or_default();
        let file = file.trim_start_matches("test_").trim_end_matches("_test");
        helpers
            .chain([case.node])
            .flat_map(descendants)
            .any(is_retired)
            || self.file_stems.contains(&file)
    }
}
