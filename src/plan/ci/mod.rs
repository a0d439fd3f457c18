//! The commands of CI jobs. They are only searched: what is not known to be a test or a check never runs.

mod actions;
mod expression;
mod github;
mod gitlab;

use serde_json::Value;

use super::scope::Command;
use super::tree::Tree;

/// The commands of one job, in order, with scripts and targets followed.
type Job = Vec<Command>;

const SERVICES: [fn(&Tree) -> Vec<Job>; 2] = [github::jobs, gitlab::jobs];

/// The jobs that judge a pushed change.
pub(super) fn jobs(tree: &Tree) -> Vec<Job> {
    let mut jobs: Vec<Job> = SERVICES.iter().flat_map(|service| service(tree)).collect();
    for job in &mut jobs {
        drop_nightly_commands(job);
        job.iter_mut().for_each(drop_unknown_variables);
    }
    jobs
}

/// Rust's nightly formatter and linter disagree with the stable ones that a developer has.
fn drop_nightly_commands(job: &mut Job) {
    let mut is_nightly = false;
    job.retain(|command| {
        let names_nightly = |word: &str| word.trim_start_matches('+').starts_with("nightly");
        match command.arguments()[..] {
            ["rustup", "default", toolchain] | ["rustup", "override", "set", toolchain] => {
                is_nightly = names_nightly(toolchain);
                false
            }
            ["cargo", toolchain, ..] if toolchain.starts_with('+') => !names_nightly(toolchain),
            ["cargo" | "rustfmt", ..] => !command
                .scope
                .literal("RUSTUP_TOOLCHAIN")
                .map_or(is_nightly, |it| names_nightly(&it)),
            _ => true,
        }
    });
}

/// Such a variable would run a command, or read one that only CI sets.
fn drop_unknown_variables(command: &mut Command) {
    for variable in std::mem::take(&mut command.scope.variables) {
        if command.scope.defines_all_in(&variable) {
            command.scope.variables.push(variable);
        }
    }
}

/// The text of a string, a number or a boolean.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
