//! GitHub Actions workflows.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::expression::{fill_in, fill_in_script, holds};
use super::{Job, actions, entries, items};
use crate::git::path;
use crate::plan::expansion::expand;
use crate::plan::scope::Scope;
use crate::plan::tree::{Tree, resolve, strings};

const FOLDER: &str = ".github/workflows";
const MAX_MATRIX_ROWS: usize = 64;

type Row = Map<String, Value>;

/// A step's shell text, and where it runs.
type Script = (String, Scope);

pub(super) fn jobs(tree: &Tree) -> Vec<Job> {
    let is_workflow = |file: &&str| {
        path::parent(file) == FOLDER && (file.ends_with(".yml") || file.ends_with(".yaml"))
    };
    let files: Vec<&str> = tree.files_under(FOLDER).filter(is_workflow).collect();
    let mut judging: BTreeSet<&str> = BTreeSet::new();
    for file in &files {
        let workflow = tree.document("", file);
        if runs_on_changes(&workflow["on"]) {
            judging.insert(file);
            let called = entries(&workflow["jobs"])
                .filter_map(|(_, job)| job["uses"].as_str()?.strip_prefix("./"));
            judging.extend(called.filter_map(|name| files.iter().find(|file| **file == name)));
        }
    }
    judging
        .into_iter()
        .flat_map(|file| jobs_in(tree, file))
        .collect()
}

fn runs_on_changes(triggers: &Value) -> bool {
    let mut events = strings(triggers);
    events.extend(entries(triggers).map(|(event, _)| event.as_str()));
    let push = &triggers["push"];
    let only_for_tags = push.get("tags").is_some() && push.get("branches").is_none();
    events.contains(&"pull_request") || (events.contains(&"push") && !only_for_tags)
}

fn jobs_in(tree: &Tree, file: &str) -> Vec<Job> {
    let workflow = tree.document("", file);
    let mut jobs = Vec::new();
    for (name, job) in entries(&workflow["jobs"]) {
        // Most rows differ only in the versions that they install.
        let mut seen = BTreeSet::new();
        for row in matrix_rows(&job["strategy"]["matrix"]) {
            let scope = Scope::new("", format!("{file}, job `{name}`")).searching();
            let scripts = scripts_of(&workflow, job, row, &scope);
            let outline = |(text, scope): &Script| {
                (text.clone(), scope.folder.clone(), scope.variables.clone())
            };
            if seen.insert(scripts.iter().map(outline).collect::<Vec<_>>()) {
                jobs.push(
                    scripts
                        .iter()
                        .flat_map(|(text, scope)| expand(tree, text, scope))
                        .collect(),
                );
            }
        }
    }
    jobs
}

/// One null for a matrix that is computed.
fn matrix_rows(matrix: &Value) -> Vec<Value> {
    let mut rows = vec![Row::new()];
    let axes: Vec<_> = entries(matrix)
        .filter(|(key, _)| !["include", "exclude"].contains(&key.as_str()))
        .collect();
    if matrix.is_string() || matrix["include"].is_string() {
        return vec![Value::Null];
    }
    for (key, choices) in &axes {
        // An axis that is computed keeps its expression, and so stays unknown.
        let choices = choices
            .as_array()
            .map_or(std::slice::from_ref(*choices), Vec::as_slice);
        let with = |row: &Row, choice: &Value| {
            row.clone()
                .into_iter()
                .chain([((*key).clone(), choice.clone())])
                .collect()
        };
        rows = rows
            .iter()
            .flat_map(|row| choices.iter().map(|it| with(row, it)))
            .take(MAX_MATRIX_ROWS)
            .collect();
    }
    let agrees = |row: &Row, (key, value): (&String, &Value)| row.get(key) == Some(value);
    rows.retain(|row| {
        !items(&matrix["exclude"])
            .iter()
            .any(|it| entries(it).all(|entry| agrees(row, entry)))
    });
    if axes.is_empty() && matrix.get("include").is_some() {
        rows.clear();
    }
    // An inclusion extends the rows whose axes it agrees with, or else is a row of its own.
    let original = rows.len();
    for inclusion in items(&matrix["include"])
        .iter()
        .filter_map(Value::as_object)
        .take(MAX_MATRIX_ROWS)
    {
        let on_axes = || {
            inclusion
                .iter()
                .filter(|(key, _)| matrix.get(key).is_some())
        };
        let mut extended = rows[..original]
            .iter_mut()
            .filter(|row| on_axes().all(|it| agrees(row, it)))
            .peekable();
        if extended.peek().is_some() {
            extended.for_each(|row| row.extend(inclusion.clone()));
        } else {
            rows.push(inclusion.clone());
        }
    }
    rows.into_iter().map(Value::Object).collect()
}

fn scripts_of(workflow: &Value, job: &Value, row: Value, scope: &Scope) -> Vec<Script> {
    let mut contexts = json!({ "matrix": row, "env": {} });
    let is_on_windows =
        fill_in(&job["runs-on"], &contexts).is_some_and(|name| name.contains("windows"));
    if is_on_windows || !counts(job, &contexts) {
        return Vec::new();
    }
    add_variables(&mut contexts, &workflow["env"]);
    add_variables(&mut contexts, &job["env"]);
    let script_of = |step: &Value| {
        let mut contexts = contexts.clone();
        add_variables(&mut contexts, &step["env"]);
        let mut scope = scope.clone();
        for (name, value) in entries(&contexts["env"]) {
            scope.set(name, value.as_str()?);
        }
        if let Some(action) = step["uses"].as_str() {
            let input = |key: &str| {
                Some(
                    fill_in_script(&super::scalar(&step["with"][key])?, &contexts)
                        .replace('\n', " "),
                )
            };
            return Some((actions::line_of(action, input)?, scope));
        }
        let places = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
        let setting = |key: &str| places.iter().find_map(|place| place.get(key));
        let shell = setting("shell").and_then(Value::as_str).unwrap_or("bash");
        if let Some(folder) = setting("working-directory") {
            scope.folder = resolve("", &fill_in(folder, &contexts)?)?;
        }
        let is_posix = matches!(shell.split(' ').next(), Some("bash" | "sh"));
        Some((
            fill_in_script(step["run"].as_str().filter(|_| is_posix)?, &contexts),
            scope,
        ))
    };
    items(&job["steps"])
        .iter()
        .filter(|step| counts(step, &contexts))
        .filter_map(script_of)
        .collect()
}

/// Whether a job or a step may run, and its failure fails the workflow.
fn counts(part: &Value, contexts: &Value) -> bool {
    let tolerance = &part["continue-on-error"];
    holds(&part["if"], contexts) != Some(false)
        && (tolerance.is_null() || holds(tolerance, contexts) == Some(false))
}

/// Secrets and other values that only CI has are left out.
fn add_variables(contexts: &mut Value, table: &Value) {
    for (name, value) in entries(table) {
        if let Some(value) = fill_in(value, contexts) {
            contexts["env"][name] = value.into();
        }
    }
}
