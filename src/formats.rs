//! Reads the formats that projects keep their config in.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

/// The lines of each setting, by its name.
pub(crate) type Section = BTreeMap<String, Vec<String>>;

/// JSON or TOML by the file's extension, and otherwise YAML. An error is a clause that names the file.
pub(crate) fn parse(file: &str, text: &str) -> Result<Value, String> {
    let invalid = |format: &str, problem: &str| {
        format!(
            "{file} is not valid {format}: {}",
            problem.lines().next().unwrap_or_default()
        )
    };
    if file.ends_with(".json") {
        serde_json::from_str(text).map_err(|error| invalid("JSON", &error.to_string()))
    } else if file.ends_with(".toml") {
        toml::from_str(text).map_err(|error| invalid("TOML", error.message()))
    } else {
        // Without strict booleans, a workflow's key `on` would be `true`.
        let options = serde_saphyr::options! {
            strict_booleans: true,
            with_snippet: false,
            duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        };
        serde_saphyr::from_str_with_options(text, options)
            .map_err(|error| invalid("YAML", &error.to_string()))
    }
}

/// A Markdown file's YAML front matter, and what follows it.
pub(crate) fn split_front_matter(markdown: &str) -> (&str, &str) {
    let mut events =
        Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    match events.next() {
        Some((Event::Start(Tag::MetadataBlock(_)), block)) => {
            let yaml = markdown[block.clone()].trim().trim_matches(['-', '.']);
            (yaml, &markdown[block.end..])
        }
        _ => ("", markdown),
    }
}

/// INI as Python's tools read it, where an indented line continues a value.
pub(crate) fn ini(text: &str) -> BTreeMap<String, Section> {
    let mut sections: BTreeMap<String, Section> = BTreeMap::new();
    let (mut section, mut key) = (String::new(), String::new());
    for line in text.replace("\\\n", " ").lines() {
        let content = line.split(" #").next().unwrap_or(line).trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        let value = if line.starts_with([' ', '\t']) {
            content
        } else if let Some(name) = content
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            section = name.into();
            sections.entry(section.clone()).or_default();
            continue;
        } else {
            let (name, value) = content.split_once(['=', ':']).unwrap_or((content, ""));
            key = name.trim().into();
            value.trim()
        };
        let lines = sections
            .entry(section.clone())
            .or_default()
            .entry(key.clone())
            .or_default();
        lines.extend((!value.is_empty()).then(|| value.to_owned()));
    }
    sections
}
