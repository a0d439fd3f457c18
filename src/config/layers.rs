//! Reads each layer of settings and lays them over one another.

use std::path::PathBuf;
use std::{fs, io};

use serde_json::{Map, Value};

use super::settings::PROJECT_KEYS;
use super::{AGENT_PREFIX, Config, SandboxKind, Settings};
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::text;

pub(crate) const PROJECT_FILE: &str = "regreen.toml";

pub(crate) fn user_file(env: &Env) -> Option<PathBuf> {
    let folder = env.own_folder("XDG_CONFIG_HOME", ".config")?;
    Some(folder.join("config.toml"))
}

#[derive(Debug, Clone)]
pub(crate) struct Layers {
    user: Value,
    /// Variables, and flags over them.
    explicit: Value,
}

impl Layers {
    pub fn new(flags: &Settings, env: &Env) -> Result<Self> {
        let mut user = Value::Null;
        if let Some(path) = user_file(env) {
            match fs::read(&path) {
                Ok(bytes) => user = to_layer(&parse_file(&path.display().to_string(), &bytes)?),
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) => {}
                Err(error) => return Err(Error::io(format!("read {}", path.display()), &error)),
            }
        }
        let mut explicit = from_variables(env)?;
        lay_over(&mut explicit, to_layer(flags));
        Ok(Self { user, explicit })
    }

    /// `project_files` are the repository's `regreen.toml` files as path and bytes, outermost first.
    pub fn resolve(&self, project_files: &[(String, impl AsRef<[u8]>)]) -> Result<Config> {
        let mut merged = self.user.clone();
        for (path, bytes) in project_files {
            lay_over(&mut merged, project_layer(path, bytes.as_ref())?);
        }
        lay_over(&mut merged, self.explicit.clone());
        let invalid = |cause: String| Error::new(ErrorKind::Config, cause, "Correct that setting.");
        let settings: Settings =
            serde_json::from_value(merged).map_err(|error| invalid(error.to_string()))?;
        let counts = [
            ("jobs", settings.jobs),
            ("cpus", settings.cpus),
            ("pids", settings.pids),
            ("max_iterations", settings.max_iterations),
            ("max_steps", settings.max_steps),
        ];
        match counts.iter().find(|(_, count)| *count == Some(0)) {
            Some((key, _)) => Err(invalid(format!("`{key}` must be 1 or more"))),
            None => Ok(Config::new(&settings)),
        }
    }
}

fn project_layer(path: &str, bytes: &[u8]) -> Result<Value> {
    let mut settings = parse_file(path, bytes)?;
    // `auto` could undo a sandbox that the user asked for by name.
    settings.sandbox.take_if(|kind| *kind == SandboxKind::Auto);
    let layer = to_layer(&settings);
    match forbidden_in_project(&settings, &layer) {
        None => Ok(layer),
        Some(what) => Err(Error::new(
            ErrorKind::Config,
            format!("{path} sets {what}, and a repository may not"),
            "Give it as a flag, as a REGREEN_ variable, or in ~/.config/regreen/config.toml.",
        )),
    }
}

/// The first thing in a repository's file that only the user may set.
fn forbidden_in_project(settings: &Settings, layer: &Value) -> Option<String> {
    if let Some(key) = user_only_keys(layer, "").first() {
        return Some(format!("`{key}`"));
    }
    if settings.sandbox == Some(SandboxKind::Local) {
        return Some("`sandbox = \"local\"`".into());
    }
    if let Some(model) = &settings.model
        && model.trim().starts_with(AGENT_PREFIX)
    {
        return Some(format!("`model = \"{model}\"`, which runs a program"));
    }
    let inherited = settings.env.iter().find(|entry| !entry.contains('='))?;
    Some(format!(
        "`env = [\"{inherited}\"]`, which hands one of your own variables to the tests"
    ))
}

/// The keys of `table` that are not in [`PROJECT_KEYS`]. `prefix` is empty, or the table's name and a dot.
fn user_only_keys(table: &Value, prefix: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (name, value) in table.as_object().into_iter().flatten() {
        let key = format!("{prefix}{name}");
        let inner_prefix = format!("{key}.");
        if PROJECT_KEYS.iter().any(|it| it.starts_with(&inner_prefix)) {
            found.extend(user_only_keys(value, &inner_prefix));
        } else if !PROJECT_KEYS.contains(&key.as_str()) {
            found.push(key);
        }
    }
    found
}

fn parse_file(name: &str, bytes: &[u8]) -> Result<Settings> {
    let content = text::decode(bytes).ok_or_else(|| {
        Error::new(
            ErrorKind::Config,
            format!("{name} is not a text file"),
            "Save it as UTF-8 TOML.",
        )
    })?;
    toml::from_str(&content).map_err(|error| {
        let line = error
            .span()
            .map_or(1, |span| content[..span.start].matches('\n').count() + 1);
        let (problem, remedy) = explain(error.message().trim());
        Error::new(
            ErrorKind::Config,
            format!("{name}:{line}: {problem}"),
            remedy,
        )
    })
}

/// Turns serde's list of every field into the one that was probably meant.
fn explain(message: &str) -> (String, String) {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted
        .next()
        .filter(|_| message.starts_with("unknown field"))
    {
        None => (
            message.to_owned(),
            "Correct that line; the file is TOML.".into(),
        ),
        Some(key) => {
            let scored =
                quoted.map(|known| (strsim::jaro_winkler(&key.to_lowercase(), known), known));
            let remedy = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((likeness, known)) if likeness > 0.8 => format!("Did you mean `{known}`?"),
                _ => "Remove it; `regreen schema config` lists the keys.".into(),
            };
            (format!("unknown key `{key}`"), remedy)
        }
    }
}

/// Each top-level key as `REGREEN_<KEY>`. Lists are separated by commas.
fn from_variables(env: &Env) -> Result<Value> {
    let Ok(Value::Object(defaults)) = serde_json::to_value(Settings::default()) else {
        unreachable!("settings are a struct");
    };
    let mut layer = Map::new();
    for (key, default) in defaults {
        let name = format!("REGREEN_{}", key.to_uppercase());
        let Some(text) = env.get(&name) else { continue };
        let fits =
            |value: &Value| serde_json::from_value::<Settings>(serde_json::json!({ &key: value }));
        let as_text = if default.is_array() {
            text.split(',').map(str::trim).collect()
        } else {
            Value::from(text)
        };
        let mut others = serde_json::from_str(text)
            .into_iter()
            .chain(truth(text).map(Value::Bool));
        let value = match fits(&as_text) {
            Ok(_) => as_text,
            Err(error) => others.find(|value| fits(value).is_ok()).ok_or_else(|| {
                Error::new(
                    ErrorKind::Config,
                    format!("{name}: {error}"),
                    "Correct or unset that variable.",
                )
            })?,
        };
        layer.insert(key, value);
    }
    Ok(Value::Object(layer))
}

fn truth(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The settings that are set, as a JSON object.
fn to_layer(settings: &Settings) -> Value {
    fn keep_what_is_set(value: &mut Value) -> bool {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| keep_what_is_set(field));
                !fields.is_empty()
            }
            Value::Array(items) => !items.is_empty(),
            other => !other.is_null(),
        }
    }
    let mut layer = serde_json::to_value(settings).unwrap_or_default();
    keep_what_is_set(&mut layer);
    layer
}

fn lay_over(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) => {
            for (key, value) in upper {
                lay_over(lower.entry(key).or_insert(Value::Null), value);
            }
        }
        (lower, upper) => *lower = upper,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn resolve(flags: &Settings, variables: &[(&str, &str)], project: &str) -> Result<Config> {
        Layers::new(flags, &variables.iter().copied().collect())?
            .resolve(&[(PROJECT_FILE.into(), project)])
    }

    #[test]
    fn a_flag_beats_a_variable_which_beats_the_project_file() {
        let flags = Settings {
            jobs: Some(1),
            ..Settings::default()
        };
        let variables = [
            ("REGREEN_JOBS", "2"),
            ("REGREEN_PIDS", "20"),
            ("REGREEN_NETWORK", "1"),
        ];
        let found = resolve(&flags, &variables, "jobs = 3\npids = 30\ntimeout = \"2m\"").unwrap();
        let limits = found.sandbox.limits;
        assert_eq!(
            (found.tests.jobs, limits.pids, found.sandbox.network),
            (1, 20, true)
        );
        assert_eq!(limits.timeout, Duration::from_secs(120));
    }

    #[test]
    fn a_mistyped_key_is_named_with_its_line_and_the_likely_one() {
        let error = resolve(
            &Settings::default(),
            &[],
            "\u{feff}jobs = 1\r\ntimout = 5\r\n",
        )
        .unwrap_err();
        assert_eq!(
            error.to_string(),
            "regreen.toml:2: unknown key `timout`. Did you mean `timeout`?"
        );
    }

    #[test]
    fn a_key_is_the_users_alone_unless_it_is_listed() {
        let mut every_key = serde_json::to_value(Settings::default()).unwrap();
        every_key["judge"]["unlisted"] = Value::Null;
        assert_eq!(
            user_only_keys(&every_key, ""),
            [
                "base",
                "bind",
                "network",
                "max_cost",
                "max_tokens",
                "prices",
                "agent_command",
                "implementer",
                "memory_command",
                "judge.unlisted"
            ]
        );
    }

    #[test]
    fn a_repository_cannot_weaken_the_sandbox() {
        for line in [
            "network = true",
            "bind = ['/']",
            "sandbox = 'local'",
            "env = ['AWS_SECRET']",
            "base = 'HEAD'",
        ] {
            let error = resolve(&Settings::default(), &[], line).unwrap_err();
            assert!(
                error.cause().contains("a repository may not"),
                "{line}: {error}"
            );
        }
    }
}
