//! Whether a change takes away the very thing that a test was about.

use std::collections::HashSet;

use super::{Case, embedded_tests};
use crate::checks::{Document, Versions};
use crate::git::path;
use crate::syntax::{
    Literal, Role, descendants, enclosing_function, is_function, listed, parameter_names, role_of, words,
};

const DEFINITIONS: &str = "function_* method_* class_* *_item type_spec const_spec var_spec field_declaration \
    enum_variant enum_declaration variable_declarator assignment";

/// The names and strings that a change removes from the product.
#[derive(Default)]
pub(super) struct Retired {
    names: HashSet<String>,
    parameters: HashSet<String>,
    texts: HashSet<String>,
    file_stems: Vec<String>,
}

impl Retired {
    pub fn by(files: &[Versions<'_>]) -> Self {
        let product = || files.iter().filter(|file| role_of(file.change.old_path()) != Role::Test);
        let (mut old, mut new) = (Self::default(), Self::default());
        for file in product() {
            file.old.iter().for_each(|document| old.add(document));
            file.new.iter().for_each(|document| new.add(document));
        }
        let stem =
            |file: &Versions<'_>| Some(path::file_name(&file.change.path).split('.').next()?.to_owned());
        Self {
            names: &old.names - &new.names,
            parameters: &old.parameters - &new.parameters,
            texts: &old.texts - &new.texts,
            file_stems: product().filter(|file| file.change.new.is_none()).filter_map(stem).collect(),
        }
    }

    fn add(&mut self, document: &Document) {
        let Some(source) = document.source() else { return };
        let tests = embedded_tests(document);
        self.names.extend(document.names().imports.iter().map(|import| import.local.clone()));
        for node in document
            .nodes()
            .filter(|node| !tests.iter().any(|it| it.byte_range().contains(&node.start_byte())))
        {
            if is_function(node) {
                self.parameters.extend(parameter_names(source, node).into_iter().map(String::from));
            }
            if let Some(Literal::Text(text)) = Literal::at(source, node) {
                self.texts.extend((text.len() >= 3).then_some(text));
            } else if listed(DEFINITIONS, node.kind())
                && let Some(name) = document.field(node, "name").or(document.field(node, "left"))
                && (name.contains('.') || enclosing_function(node).is_none())
            {
                self.names.extend(name.rsplit('.').next().map(String::from));
            }
        }
    }

    /// Whether the old version of a test, or its set-up, uses something that is now gone.
    pub fn is_subject_of(&self, case: &Case<'_>) -> bool {
        let document = case.document;
        let Some(source) = document.source() else { return false };
        let used: HashSet<&str> = words(document.text_of(case.node)).collect();
        let helps = |name: &str| used.contains(name) && name != case.name || listed("setUp* setup*", name);
        let helpers =
            document.nodes().filter(|it| is_function(*it) && document.field(*it, "name").is_some_and(helps));
        let is_retired = |node: crate::syntax::Node<'_>| match Literal::at(source, node) {
            Some(Literal::Text(text)) => {
                self.texts.contains(&text)
                    || self.file_stems.iter().any(|stem| text.contains(&format!("{stem}.")))
            }
            _ if node.kind() == "keyword_argument" => {
                document.field(node, "name").is_some_and(|it| self.parameters.contains(it))
            }
            _ => node.kind().ends_with("identifier") && self.names.contains(document.text_of(node)),
        };
        let file = path::file_name(&document.path).split('.').next().unwrap_or_default();
        let file = file.trim_start_matches("test_").trim_end_matches("_test");
        helpers.chain([case.node]).flat_map(descendants).any(is_retired)
            || self.file_stems.iter().any(|stem| stem == file)
    }
}
