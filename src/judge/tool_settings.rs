//! The config of test runners, linters and CI, as a flat list of settings that two versions can be compared by.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::formats;
use crate::git::path;
use crate::lang::{
    Language, Node, Source, ancestors, configures_runner, matches_any, string_value,
};
use crate::rules::{Document, Versions};

/// Larger files are data, not config.
const MAX_BYTES: usize = 256 << 10;

#[rustfmt::skip]
const INI_FILES: &[&str] = &[
    "*.ini", "setup.cfg", ".flake8", ".coveragerc", ".pylintrc", "pylintrc", ".isort.cfg",
];
/// JSON that may have comments, and config that is a program.
#[rustfmt::skip]
const SCRIPT_FILES: &[&str] = &[
    "package.json", "tsconfig*.json", "jsconfig.json", "pyrightconfig.json", "biome.json*",
    ".eslintrc", ".eslintrc.json", ".eslintrc.js", ".eslintrc.cjs", "eslint.config.*", "xo.config.*",
    "jest.config.*", "vitest.config.*", "vite.config.*", ".nycrc", ".nycrc.json", ".c8rc.json",
];
#[rustfmt::skip]
const STRUCTURED_FILES: &[&str] = &[
    "pyproject.toml", "cargo.toml", "*ruff.toml", "*clippy.toml", "pytest.toml", "tox.toml",
    ".golangci.*", ".eslintrc.y*", ".pre-commit-config.yaml", "*codecov.yml", ".gitlab-ci.yml",
];
const IGNORE_FILES: &[&str] = &[".eslintignore", ".prettierignore"];

/// The parts of a manifest that set up the test runner.
#[rustfmt::skip]
const RUNNER_SECTIONS: &[&[&str]] = &[
    &["tool", "pytest"], &["tool:pytest"], &["jest"], &["mocha"], &["ava"], &["profile"],
];

/// One value. A list gives a setting for each of its items.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Setting {
    /// From the outermost table in.
    pub keys: Vec<String>,
    pub value: String,
}

/// Empty unless the file is one that configures tools, and can be read.
pub(super) fn read(document: &Document) -> BTreeSet<Setting> {
    let name = path::file_name(&document.path).to_lowercase();
    let is_workflow = document.path.starts_with(".github/workflows/");
    let (text, mut found) = (&document.text, BTreeSet::new());
    if text.len() > MAX_BYTES {
        return found;
    }
    if matches_any(INI_FILES, &name) {
        for (section, settings) in formats::ini(text) {
            for (key, lines) in settings {
                let items = lines.iter().flat_map(|line| line.split(',')).map(str::trim);
                found.extend(items.filter(|it| !it.is_empty()).map(|item| Setting {
                    keys: vec![section.clone(), key.clone()],
                    value: item.into(),
                }));
            }
        }
    } else if matches_any(SCRIPT_FILES, &name) {
        let code = match document.language {
            Some(_) => text.clone(),
            None => format!("({text}\n)"),
        };
        let source = Source::parse(Language::TypeScript, code);
        found.extend(
            source
                .nodes()
                .filter_map(|node| in_an_object(&source, node)),
        );
    } else if matches_any(STRUCTURED_FILES, &name) || is_workflow {
        let value = formats::parse(&name, text).unwrap_or_default();
        flatten(&value, &mut Vec::new(), &mut found);
    } else if IGNORE_FILES.contains(&&*name) {
        let patterns = text.lines().map(str::trim);
        let patterns = patterns.filter(|it| !it.is_empty() && !it.starts_with(['#', '!']));
        found.extend(patterns.map(|pattern| Setting {
            keys: vec!["ignore".into()],
            value: pattern.into(),
        }));
    }
    found
}

/// Whether the change edits the part of a manifest that sets up the test runner.
pub(super) fn edits_the_runner_s(file: &Versions<'_>) -> bool {
    let of_runner = |side: &Option<Document>| {
        let mut settings = side.as_ref().map(read).unwrap_or_default();
        settings.retain(|setting| {
            let is_under =
                |section: &&[&str]| setting.keys.iter().take(section.len()).eq(section.iter());
            RUNNER_SECTIONS.iter().any(is_under)
        });
        settings
    };
    configures_runner(&file.change.path)
        && file.old.is_some()
        && of_runner(&file.old) != of_runner(&file.new)
}

fn flatten(value: &Value, keys: &mut Vec<String>, found: &mut BTreeSet<Setting>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                keys.push(key.clone());
                flatten(field, keys, found);
                keys.pop();
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(item, keys, found)),
        Value::Null => {}
        scalar => {
            let value = scalar
                .as_str()
                .map_or_else(|| scalar.to_string(), String::from);
            let keys = keys.clone();
            found.insert(Setting { keys, value });
        }
    }
}

/// The setting that a literal is the value of.
fn in_an_object(source: &Source, node: Node<'_>) -> Option<Setting> {
    let text = |node: Node<'_>| {
        string_value(source, node)
            .unwrap_or(source.text_of(node))
            .to_owned()
    };
    let holder = source.parent(node)?;
    let is_a_value = holder.kind() == "array" || holder.child_by_field_name("value") == Some(node);
    if !is_a_value || !matches!(node.kind(), "string" | "number" | "true" | "false") {
        return None;
    }
    let keys = ancestors(node).filter_map(|it| it.child_by_field_name("key"));
    let mut keys: Vec<String> = keys.map(text).collect();
    keys.reverse();
    let value = text(node);
    (!keys.is_empty()).then_some(Setting { keys, value })
}
