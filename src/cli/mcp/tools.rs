//! Each tool is a command: its arguments are that command's flags, and its result is that command's report.

use std::any::TypeId;

use clap::{Arg, ArgAction, CommandFactory, Parser};
use serde_json::{Map, Value, json};

use super::narrowing;
use crate::cancel::Cancel;
use crate::cli::output::{Caller, Exit, Invoked};
use crate::cli::{Cli, dispatch};
use crate::events::Observer;

const TOOLS: [&str; 4] = ["review", "verify", "fix", "gate"];
/// The caller is a model. Only the user may widen the sandbox, raise the spending, publish or waive a rule.
#[rustfmt::skip]
const WITHHELD: &[&str] = &[
    "bind", "network", "env", "image", "max_cost", "post", "pr", "push", "open_pr", "shard", "waive",
    "waive_labels",
];
/// Arguments that name a file on the command line, and here may also hold its content.
const INLINE: [(&str, &str); 3] = [
    (
        "patch",
        "A patch to judge on top of the working tree: its text, or the name of its file",
    ),
    (
        "spec",
        "What the task asks for: its text, or the name of its file",
    ),
    (
        "input",
        "The task, {task_spec, changed_files, git_shas, task_id}, or the name of its file",
    ),
];

pub(super) fn exists(name: &Value) -> bool {
    TOOLS.iter().any(|tool| name == tool)
}

/// A client sends this list with every request to its model, so the reports' large schemas stay out of it.
pub(super) fn list() -> Vec<Value> {
    let program = Cli::command();
    let describe = |name: &&str| {
        let command = program
            .find_subcommand(name)
            .expect("each tool is a command");
        let properties: Map<_, _> = offered(command)
            .map(|arg| (arg.get_id().to_string(), property(arg)))
            .collect();
        json!({
            "name": name,
            "description": command.get_about().map(ToString::to_string),
            "inputSchema": { "type": "object", "properties": properties },
            "annotations": { "readOnlyHint": matches!(*name, "review" | "verify"), "destructiveHint": false },
        })
    };
    TOOLS.iter().map(describe).collect()
}

fn offered(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|arg| !WITHHELD.contains(&arg.get_id().as_str()))
}

/// The values that a model may give, where those are few.
fn choices(arg: &Arg) -> Vec<String> {
    let all = arg
        .get_possible_values()
        .into_iter()
        .map(|value| value.get_name().to_owned());
    match arg.get_id().as_str() {
        "implementer" => vec!["builtin".into(), "none".into()],
        "sandbox" => all
            .filter(|name| name != "local" && name != "auto")
            .collect(),
        _ => all.collect(),
    }
}

fn property(arg: &Arg) -> Value {
    let parses_to = |types: &[TypeId]| {
        types
            .iter()
            .any(|it| arg.get_value_parser().type_id() == *it)
    };
    let mut property = match arg.get_action() {
        ArgAction::SetTrue => json!({ "type": "boolean" }),
        ArgAction::Append => json!({ "type": "array", "items": { "type": "string" } }),
        _ if arg.get_id() == "input" => {
            json!({ "anyOf": [{ "type": "object" }, { "type": "string" }] })
        }
        _ if !choices(arg).is_empty() => json!({ "type": "string", "enum": choices(arg) }),
        _ if parses_to(&[TypeId::of::<usize>(), TypeId::of::<u32>()]) => {
            json!({ "type": "integer" })
        }
        _ if parses_to(&[TypeId::of::<f64>()]) => json!({ "type": "number" }),
        _ => json!({ "type": "string" }),
    };
    let inline = INLINE
        .iter()
        .find(|(id, _)| arg.get_id() == id)
        .map(|(_, help)| help.to_string());
    let mut description = inline.or_else(|| arg.get_help().map(ToString::to_string));
    // Every tool repeats the flags under a heading, and a model has little use for their defaults.
    if arg.get_help_heading().is_some() {
        description = description.and_then(|help| help.split(" [default").next().map(String::from));
    }
    if narrowing::narrows(arg.get_id().as_str()) {
        description = description.map(|help| format!("{help}. {}", narrowing::NOTICE));
    }
    property["description"] = description.into();
    property
}

pub(super) fn call(server: &Invoked, params: &Value, cancel: Cancel, observer: Observer) -> Value {
    let name = params["name"].as_str().unwrap_or_default();
    let parsed = command_line(server, name, &params["arguments"]).and_then(|(words, input)| {
        let first_paragraph = |error: clap::Error| {
            error
                .to_string()
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        Ok((
            Cli::try_parse_from(&words).map_err(first_paragraph)?,
            input,
            narrowing::reason(&words),
        ))
    });
    let (cli, input, narrowing) = match parsed {
        Ok(parsed) => parsed,
        Err(mistake) => return failure(&mistake),
    };
    let invoked = server.on_behalf_of(Caller {
        cancel,
        observer,
        input,
        narrowing,
        reply: Default::default(),
    });
    let exit = dispatch(cli.command, &invoked);
    let mut report = invoked.into_reply();
    if let Some(warnings) = report.get_mut("warnings").and_then(Value::as_array_mut) {
        warnings.retain(|warning| warning["routine"] != true);
    }
    json!({
        "content": [{ "type": "text", "text": report.to_string() }],
        "structuredContent": report,
        // A negative verdict is a result. A job that reached none must not be mistaken for one.
        "isError": !matches!(exit, Exit::Good | Exit::Negative),
    })
}

pub(super) fn failure(message: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": message }], "isError": true })
}

/// The words of the command, and what stands in for its standard input.
fn command_line(
    server: &Invoked,
    name: &str,
    arguments: &Value,
) -> Result<(Vec<String>, Vec<u8>), String> {
    let program = Cli::command();
    let command = program.find_subcommand(name).expect("the tool exists");
    let (mut words, mut positional, mut input) = (
        vec!["regreen".to_owned(), name.to_owned()],
        Vec::new(),
        Vec::new(),
    );
    if !arguments.is_object() && !arguments.is_null() {
        return Err("`arguments` must be an object.".into());
    }
    let text_of = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    for (key, value) in arguments
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
    {
        let id = key.trim_start_matches('-').replace('-', "_");
        let Some(arg) = offered(command).find(|arg| arg.get_id() == &id) else {
            return Err(match WITHHELD.contains(&id.as_str()) {
                true => format!(
                    "Only the user may set `{key}`, in their own config or on the command line."
                ),
                false => format!("`{name}` has no argument `{key}`."),
            });
        };
        let mut values = value.as_array().map_or_else(
            || vec![text_of(value)],
            |all| all.iter().map(text_of).collect(),
        );
        let (allowed, is_switch) = (choices(arg), matches!(arg.get_action(), ArgAction::SetTrue));
        if is_switch && !value.is_boolean() {
            return Err(format!("`{key}` must be true or false."));
        }
        if !allowed.is_empty() && !values.iter().all(|value| allowed.contains(value)) {
            return Err(format!("`{key}` must be one of: {}.", allowed.join(", ")));
        }
        if values
            .iter()
            .any(|value| reaches_too_far(server, &id, value))
        {
            return Err(format!("Only the user may give `{key}` that value."));
        }
        if let [content] = &mut values[..]
            && INLINE.iter().any(|(inline, _)| *inline == id)
            && (value.is_object()
                || content.contains(char::is_whitespace) && !server.path(&*content).exists())
        {
            input = std::mem::replace(content, "-".into()).into_bytes();
        }
        match arg.get_long() {
            Some(flag) if is_switch => {
                words.extend((values == ["true"]).then(|| format!("--{flag}")))
            }
            Some(flag) => words.extend(values.iter().map(|value| format!("--{flag}={value}"))),
            None => positional.extend(values),
        }
    }
    Ok((
        words
            .into_iter()
            .chain(["--".into()])
            .chain(positional)
            .collect(),
        input,
    ))
}

/// A model that is a program outside the sandbox, or a project outside the server's folder.
fn reaches_too_far(server: &Invoked, argument: &str, value: &str) -> bool {
    let real = |path: &str| server.path(path).canonicalize().ok();
    match argument {
        "model" | "fallback_model" => value.trim().starts_with(crate::config::AGENT_PREFIX),
        "path" => real(value)
            .zip(real("."))
            .is_some_and(|(project, own)| !project.starts_with(own)),
        _ => false,
    }
}
