//! tox's config, from whichever file holds it, as sections of settings.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::formats;
use crate::git::path;
use crate::plan::tree::Tree;
use crate::plan::words::quote;

/// A setting's lines, by its name without underscores: tox takes both `set_env` and `setenv`.
type Section = BTreeMap<String, Vec<String>>;

pub(super) struct Config {
    pub file: String,
    /// By their names in `tox.ini`: `tox`, `testenv`, `testenv:lint`.
    pub sections: BTreeMap<String, Section>,
}

impl Config {
    pub fn read(tree: &Tree, folder: &str) -> Option<Self> {
        let config = |name: &str, sections| {
            Some(Self {
                file: path::join(folder, name),
                sections,
            })
        };
        if let Some(text) = tree.text(folder, "tox.ini") {
            return config("tox.ini", from_ini(&text));
        }
        if let Some(text) = tree
            .text(folder, "setup.cfg")
            .filter(|text| text.contains("[tox:tox]"))
        {
            return config("setup.cfg", from_ini(&text.replace("[tox:tox]", "[tox]")));
        }
        if let Some(table) = tree.document(folder, "pyproject.toml")["tool"].get("tox") {
            let legacy = table["legacy_tox_ini"].as_str();
            return config(
                "pyproject.toml",
                legacy.map_or_else(|| from_toml(table), from_ini),
            );
        }
        let table = tree.document(folder, "tox.toml");
        if table.is_null() {
            None
        } else {
            config("tox.toml", from_toml(&table))
        }
    }

    pub fn lines(&self, section: &str, key: &str) -> Option<&[String]> {
        self.sections
            .get(section)?
            .get(&key.replace('_', ""))
            .map(Vec::as_slice)
    }
}

fn from_ini(text: &str) -> BTreeMap<String, Section> {
    let without_underscores = |(key, lines): (String, _)| (key.replace('_', ""), lines);
    let sections = formats::ini(text).into_iter();
    sections
        .map(|(name, settings)| {
            (
                name,
                settings.into_iter().map(without_underscores).collect(),
            )
        })
        .collect()
}

fn from_toml(table: &Value) -> BTreeMap<String, Section> {
    let mut sections = BTreeMap::new();
    sections.insert("tox".to_owned(), section_from_toml(table));
    sections.insert(
        "testenv".to_owned(),
        section_from_toml(&table["env_run_base"]),
    );
    for (name, environment) in table["env"].as_object().into_iter().flatten() {
        sections.insert(format!("testenv:{name}"), section_from_toml(environment));
    }
    sections
}

fn section_from_toml(table: &Value) -> Section {
    let settings = table.as_object().into_iter().flatten();
    settings
        .map(|(key, value)| (key.replace('_', ""), lines_from_toml(value)))
        .collect()
}

fn lines_from_toml(setting: &Value) -> Vec<String> {
    let line = |item: &Value| match item {
        Value::Array(command) => command_from_toml(command),
        other => text_from_toml(other),
    };
    match setting {
        Value::Array(items) => items.iter().map(line).collect(),
        Value::Object(table) if !table.contains_key("replace") => table
            .iter()
            .map(|(name, value)| format!("{name}={}", text_from_toml(value)))
            .collect(),
        other => vec![text_from_toml(other)],
    }
}

fn command_from_toml(words: &[Value]) -> String {
    let word = |word: &Value| match word.as_str() {
        Some(text) if !text.starts_with("{posargs") => quote(text),
        _ => text_from_toml(word),
    };
    words.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// A replacement table becomes the substitution that means the same.
fn text_from_toml(value: &Value) -> String {
    let field = |name: &str| value[name].as_str().unwrap_or_default();
    match (value, field("replace")) {
        (Value::String(text), _) => text.clone(),
        (Value::Bool(_) | Value::Number(_), _) => value.to_string(),
        (_, "posargs") => {
            format!(
                "{{posargs:{}}}",
                value["default"]
                    .as_array()
                    .map(|it| command_from_toml(it))
                    .unwrap_or_default()
            )
        }
        (_, "env") => format!("{{env:{}:{}}}", field("name"), field("default")),
        (_, "ref") if !field("key").is_empty() => {
            format!("{{[testenv:{}]{}}}", field("env"), field("key"))
        }
        _ => "{unsupported}".into(),
    }
}
