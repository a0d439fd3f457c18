//! One `package.json`.

use std::rc::Rc;

use serde_json::Value;

use super::nearest_with;
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::plan::tree::{Tree, resolve};

const DEPENDENCY_TABLES: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];
/// What Node tries after an entry point's name.
const ENTRY_ENDINGS: [&str; 3] = ["", ".js", "/index.js"];

#[derive(Debug, Clone)]
pub(in crate::plan) struct Package {
    pub folder: String,
    pub manifest: Rc<Value>,
}

impl Package {
    pub fn read(tree: &Tree, folder: &str) -> Result<Self> {
        let manifest = tree
            .try_document(folder, "package.json")
            .map_err(|problem| Error::new(ErrorKind::Environment, problem, "Correct it."))?;
        Ok(Self {
            folder: folder.into(),
            manifest,
        })
    }

    /// The package whose scripts a manager runs when it is started in `folder`.
    pub fn around(tree: &Tree, folder: &str) -> Option<Self> {
        Self::read(tree, nearest_with(tree, folder, "package.json")?).ok()
    }

    pub fn file(&self) -> String {
        path::join(&self.folder, "package.json")
    }

    pub fn name(&self) -> Option<&str> {
        self.manifest["name"].as_str()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// In the order in which they are written.
    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        let scripts = self.manifest["scripts"].as_object().into_iter().flatten();
        scripts
            .filter(|(_, line)| line.is_string())
            .map(|(name, _)| name.as_str())
    }

    pub fn depends_on(&self, name: &str) -> bool {
        DEPENDENCY_TABLES
            .iter()
            .any(|table| self.manifest[table].get(name).is_some())
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let tables = DEPENDENCY_TABLES
            .iter()
            .filter_map(|table| self.manifest[table].as_object());
        tables.flat_map(|table| table.keys()).map(String::as_str)
    }

    /// What a manager tells a script about its package.
    pub fn variables(&self) -> Vec<(String, String)> {
        let mut fields = vec![
            ("npm_package_name".to_owned(), &self.manifest["name"]),
            ("npm_package_version".to_owned(), &self.manifest["version"]),
            ("npm_package_config".to_owned(), &self.manifest["config"]),
        ];
        let mut variables = Vec::new();
        while let Some((name, value)) = fields.pop() {
            match value {
                Value::Object(table) => {
                    fields.extend(table.iter().map(|(key, it)| (format!("{name}_{key}"), it)))
                }
                Value::String(text) => variables.push((name, text.clone())),
                Value::Number(_) | Value::Bool(_) => variables.push((name, value.to_string())),
                Value::Null | Value::Array(_) => {}
            }
        }
        variables.reverse();
        variables
    }

    /// The files that importing it loads and that the repository does not hold, so that a build must write them.
    pub fn built_entries(&self, tree: &Tree) -> Vec<String> {
        let mut entries = Vec::new();
        let mut fields = vec![&self.manifest["main"], &self.manifest["exports"]];
        while let Some(field) = fields.pop() {
            match field {
                Value::String(entry) if !entry.contains('*') && !entry.ends_with('/') => {
                    entries.push(&**entry)
                }
                Value::Object(conditions) => fields.extend(conditions.values()),
                _ => {}
            }
        }
        if entries.is_empty() && tree.has(&self.folder, "index.ts") {
            entries.push("index.js");
        }
        let mut built = Vec::new();
        for entry in entries
            .into_iter()
            .filter_map(|entry| resolve(&self.folder, entry))
        {
            let is_held = ENTRY_ENDINGS
                .iter()
                .any(|ending| tree.has("", &format!("{entry}{ending}")));
            if !is_held && !tree.has_folder(&entry) && !built.contains(&entry) {
                built.push(entry);
            }
        }
        built
    }
}
