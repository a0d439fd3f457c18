//! GitLab's `.gitlab-ci.yml`, with the local files that it includes.

use serde_json::{Map, Value};

use super::{Job, entries, items, scalar};
use crate::plan::expansion::expand;
use crate::plan::scope::Scope;
use crate::plan::tree::{Tree, resolve, strings};

const FILE: &str = ".gitlab-ci.yml";
/// GitLab's own limit on `extends` is 11, and on `!reference` 10.
const MAX_NESTING: usize = 11;
const MAX_LOOKUPS: usize = 1000;

struct Pipeline {
    /// Jobs, templates and global keys.
    entries: Map<String, Value>,
}

pub(super) fn jobs(tree: &Tree) -> Vec<Job> {
    let pipeline = Pipeline::read(tree);
    let names = pipeline
        .entries
        .keys()
        .filter(|name| !name.starts_with('.') && *name != "default");
    names
        .filter_map(|name| pipeline.commands_of(tree, name))
        .collect()
}

impl Pipeline {
    fn read(tree: &Tree) -> Self {
        let main = tree.document("", FILE);
        let includes = main["include"]
            .as_array()
            .map_or(std::slice::from_ref(&main["include"]), Vec::as_slice);
        let mut merged = Value::Object(Map::new());
        for include in includes {
            let name = include["local"]
                .as_str()
                .or(include.as_str())
                .unwrap_or(FILE);
            if let Some(file) =
                resolve("", name.trim_start_matches('/')).filter(|file| file != FILE)
            {
                merge(&mut merged, &tree.document("", &file));
            }
        }
        merge(&mut merged, &main);
        Self {
            entries: merged.as_object().cloned().unwrap_or_default(),
        }
    }

    fn global(&self, key: &str) -> &Value {
        let default = self.entries.get("default").and_then(|table| table.get(key));
        default.or(self.entries.get(key)).unwrap_or(&Value::Null)
    }

    fn commands_of(&self, tree: &Tree, name: &str) -> Option<Job> {
        let mut lookups = 0;
        let job = self.extended(name, 0, &mut lookups);
        if !counts(&job) {
            return None;
        }
        let mut scope = Scope::new("", format!("{FILE}, job `{name}`")).searching();
        for (variable, value) in entries(self.global("variables")).chain(entries(&job["variables"]))
        {
            if let Some(value) =
                scalar(value.get("value").unwrap_or(value)).filter(|it| !it.contains('$'))
            {
                scope.set(variable, &value);
            }
        }
        let setting = |key: &str| job.get(key).unwrap_or_else(|| self.global(key));
        let image = setting("image");
        if image["name"]
            .as_str()
            .or(image.as_str())
            .is_some_and(|name| name.contains("nightly"))
        {
            scope.set("RUSTUP_TOOLCHAIN", "nightly");
        }
        // They run in one shell, so a `cd` holds for the lines after it.
        let mut lines = self.lines(setting("before_script"), 0, &mut lookups);
        lines.extend(self.lines(job.get("script")?, 0, &mut lookups));
        Some(expand(tree, &lines.join("\n"), &scope))
    }

    /// An entry laid over those that it `extends`.
    fn extended(&self, name: &str, depth: usize, lookups: &mut usize) -> Value {
        *lookups += 1;
        let is_within_limits = depth <= MAX_NESTING && *lookups <= MAX_LOOKUPS;
        let Some(own) = self.entries.get(name).filter(|_| is_within_limits) else {
            return Value::Null;
        };
        let mut merged = Value::Null;
        for parent in strings(&own["extends"]) {
            merge(&mut merged, &self.extended(parent, depth + 1, lookups));
        }
        merge(&mut merged, own);
        merged
    }

    fn lines(&self, script: &Value, depth: usize, lookups: &mut usize) -> Vec<String> {
        if depth > MAX_NESTING {
            return Vec::new();
        }
        // The tag of `!reference [.setup, script]` is lost in parsing, but no script starts with an entry's name.
        if let [name, ref keys @ ..] = strings(script)[..]
            && keys
                .first()
                .is_some_and(|key| self.entries.get(name).is_some() && key.ends_with("script"))
        {
            let entry = self.extended(name, 0, lookups);
            return self.lines(
                keys.iter().fold(&entry, |value, key| &value[key]),
                depth + 1,
                lookups,
            );
        }
        match script {
            Value::Array(parts) => parts
                .iter()
                .flat_map(|part| self.lines(part, depth + 1, lookups))
                .collect(),
            line => scalar(line).into_iter().collect(),
        }
    }
}

/// Whether the job runs by itself for a change, and its failure fails the pipeline.
fn counts(job: &Value) -> bool {
    let is_passed_over = |part: &Value| {
        part["allow_failure"] == true
            || part["allow_failure"].is_object()
            || part["when"] == "manual"
            || part["when"] == "never"
    };
    let (only, rules) = (strings(&job["only"]), items(&job["rules"]));
    let is_for_other_events = !only.is_empty()
        && only
            .iter()
            .all(|event| ["tags", "schedules"].contains(event));
    !is_passed_over(job)
        && !is_for_other_events
        && (rules.is_empty() || !rules.iter().all(is_passed_over))
}

/// Tables are merged key by key, and anything else is replaced.
fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}
