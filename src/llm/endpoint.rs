//! Turns a model's name and the environment into an address, credentials and a wire format.

use std::sync::Mutex;

use super::catalog::{self, CATALOG};
use super::wire::{self, Extras, Query, Wire};
use crate::config::{ANTHROPIC_VERSION, Api, ModelConfig, Price};
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::http::host_of;

/// Each provider's key variables, the preferred one first, in the order in which providers are chosen.
const KEYS: [(&str, &[&str]); 5] = [
    ("openai", &["OPENAI_API_KEY"]),
    ("anthropic", &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]),
    ("gemini", &["GOOGLE_API_KEY", "GEMINI_API_KEY"]),
    ("azure", &["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"]),
    ("ollama", &[]),
];

pub(super) struct Endpoint {
    pub provider: &'static str,
    pub name: String,
    base_url: String,
    pub headers: Vec<(&'static str, String)>,
    pub key_variable: Option<&'static str>,
    pub wire: &'static dyn Wire,
    pub price: Option<Price>,
    pub takes_temperature: bool,
    /// Those that the server has not refused.
    extras: Mutex<Extras>,
}

/// The model and then its fallback, if it has one. Empty for `none`.
pub(super) fn configured(config: &ModelConfig, env: &Env) -> Result<Vec<Endpoint>> {
    let by_key = || {
        KEYS.iter()
            .find(|(_, keys)| keys.iter().any(|key| env.get(key).is_some()))
    };
    let model = config
        .name
        .as_deref()
        .map(str::trim)
        .or_else(|| Some(by_key()?.0))
        .unwrap_or("none");
    if model.eq_ignore_ascii_case("none") {
        return Ok(Vec::new());
    }
    let mut endpoints = vec![Endpoint::new(model, config, env)?];
    // Someone who names a model has not asked for another in its place.
    let default = CATALOG
        .defaults
        .get(model)
        .map(|[_, fallback]| format!("{model}/{fallback}"));
    if let Some(fallback) = config
        .fallback
        .clone()
        .or(default)
        .filter(|name| name != "none")
    {
        endpoints.push(Endpoint::new(&fallback, config, env)?);
    }
    Ok(endpoints)
}

impl Endpoint {
    fn new(model: &str, config: &ModelConfig, env: &Env) -> Result<Self> {
        let (provider, name) = model
            .split_once('/')
            .map_or((model, None), |(left, name)| (left, Some(name)));
        let known = KEYS
            .iter()
            .find(|(known, _)| provider.eq_ignore_ascii_case(known));
        let Some(&(provider, key_variables)) = known.filter(|_| name != Some("")) else {
            return Err(invalid(
                format!("`{model}` does not name a model"),
                "Write PROVIDER/NAME, where PROVIDER is openai, anthropic, gemini, azure or ollama, or write `none`.",
            ));
        };
        let name = name.unwrap_or(&CATALOG.defaults[provider][0]);
        let key = key_variables
            .iter()
            .find_map(|variable| Some((*variable, env.get(variable)?.trim())));
        let (base, is_vendor) = base_url(provider, env)?;
        if is_vendor && key.is_none() {
            let remedy = format!(
                "Set {}, or choose another --model.",
                key_variables.join(" or ")
            );
            return Err(invalid(
                format!("there is no key for {provider}/{name}"),
                remedy,
            ));
        }
        let wire: &dyn Wire = match (provider, config.api) {
            ("anthropic", _) => &wire::Messages,
            ("gemini", _) => &wire::Gemini,
            ("ollama", _) => &wire::Ollama,
            (_, Some(Api::Chat)) => &wire::Chat,
            (_, None) if !is_vendor => &wire::Chat,
            _ => &wire::Responses,
        };
        let mut headers: Vec<_> = key.map(credential).transpose()?.into_iter().collect();
        let version = config.anthropic_version.as_str();
        let own_headers = match provider {
            "anthropic" => vec![
                ("anthropic-version", Some(version)),
                ("anthropic-workspace-id", env.get("ANTHROPIC_WORKSPACE_ID")),
            ],
            "openai" => vec![
                ("openai-organization", env.get("OPENAI_ORG_ID")),
                ("openai-project", env.get("OPENAI_PROJECT_ID")),
            ],
            _ => Vec::new(),
        };
        headers.extend(
            own_headers
                .into_iter()
                .filter_map(|(header, value)| Some((header, value?.trim().to_owned()))),
        );
        Ok(Self {
            base_url: base,
            extras: Mutex::new(Extras {
                stream: config.stream,
                encrypted_reasoning: true,
            }),
            price: catalog::price_of(&format!("{provider}/{name}"), config),
            key_variable: key
                .map(|(variable, _)| variable)
                .or(key_variables.first().copied()),
            takes_temperature: provider != "anthropic" || version < ANTHROPIC_VERSION,
            name: name.to_owned(),
            provider,
            headers,
            wire,
        })
    }

    pub fn url(&self, query: &Query<'_>) -> String {
        let path = self.wire.path(query);
        // A gateway's address may end in a query of its own.
        match self.base_url.split_once('?') {
            Some((base, own)) if path.contains('?') => format!("{base}{path}&{own}"),
            Some((base, own)) => format!("{base}{path}?{own}"),
            None => format!("{}{path}", self.base_url),
        }
    }

    pub fn extras(&self) -> Extras {
        *self.extras.lock().expect("no holder panics")
    }

    /// Does without what `complaint` names from now on. False if that is none of the extras that were `sent`.
    pub fn drop_refused(&self, sent: Extras, complaint: &str) -> bool {
        let mut extras = self.extras.lock().expect("no holder panics");
        *extras = extras.without_refused(complaint);
        sent.without_refused(complaint) != sent
    }

    pub fn label(&self) -> String {
        format!("{}/{}", self.provider, self.name)
    }

    pub fn host(&self) -> String {
        host_of(&self.base_url).unwrap_or_default()
    }
}

fn credential((variable, key): (&str, &str)) -> Result<(&'static str, String)> {
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(invalid(
            format!("{variable} holds a character that no key has"),
            "Set it to the key alone.",
        ));
    }
    Ok(match variable {
        "ANTHROPIC_API_KEY" => ("x-api-key", key.into()),
        "AZURE_OPENAI_API_KEY" => ("api-key", key.into()),
        "GOOGLE_API_KEY" | "GEMINI_API_KEY" => ("x-goog-api-key", key.into()),
        _ => ("authorization", format!("Bearer {key}")),
    })
}

/// The address that the wire's path is added to, and whether it is the vendor's own, which needs a key.
fn base_url(provider: &str, env: &Env) -> Result<(String, bool)> {
    let (variable, default, suffix) = match provider {
        "openai" => ("OPENAI_BASE_URL", "https://api.openai.com/v1", ""),
        "anthropic" => ("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "/v1"),
        "gemini" => (
            "GOOGLE_GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com",
            "/v1beta",
        ),
        "azure" => ("AZURE_OPENAI_ENDPOINT", "", "/openai/v1"),
        _ => ("OLLAMA_HOST", "127.0.0.1", ""),
    };
    let mut base = env
        .get(variable)
        .unwrap_or(default)
        .trim()
        .trim_end_matches('/')
        .to_owned();
    if provider == "ollama" && !base.contains("://") {
        let has_port = base
            .rsplit_once(':')
            .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let host = if base.starts_with(':') {
            "127.0.0.1"
        } else {
            ""
        };
        base = format!(
            "http://{host}{base}{}",
            if has_port { "" } else { ":11434" }
        );
    }
    let host = host_of(&base).ok_or_else(|| {
        invalid(
            format!("{variable} is not set to an address"),
            "Set it to one that starts with https:// or http://.",
        )
    })?;
    let is_vendor = match provider {
        "azure" => true,
        "ollama" => false,
        // OpenAI's regional hosts are its own too.
        _ => host_of(default).is_some_and(|own| host == own || host.ends_with(&format!(".{own}"))),
    };
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let path = path.trim_end_matches('/');
    Ok((
        format!(
            "{}{suffix}{query}",
            path.strip_suffix(suffix).unwrap_or(path)
        ),
        is_vendor,
    ))
}

fn invalid(cause: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorKind::Config, cause, remedy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn chosen(model: Option<&str>, variables: &[(&str, &str)]) -> Result<Vec<String>> {
        let config = ModelConfig {
            name: model.map(Into::into),
            ..Config::default().model
        };
        let endpoints = configured(&config, &variables.iter().copied().collect())?;
        let describe = |endpoint: &Endpoint| {
            let query = Query {
                model: &endpoint.name,
                extras: endpoint.extras(),
                ..Query::default()
            };
            format!("{} {}", endpoint.label(), endpoint.url(&query))
        };
        Ok(endpoints.iter().map(describe).collect())
    }

    #[test]
    fn the_key_in_the_environment_picks_the_provider_with_its_fallback() {
        assert!(chosen(None, &[]).unwrap().is_empty());
        assert_eq!(
            chosen(None, &[("ANTHROPIC_API_KEY", "k")]).unwrap(),
            [
                "anthropic/claude-sonnet-5-6 https://api.anthropic.com/v1/messages",
                "anthropic/claude-haiku-5-5 https://api.anthropic.com/v1/messages"
            ]
        );
    }

    #[test]
    fn addresses_are_taken_as_people_write_them() {
        let azure = [
            ("AZURE_OPENAI_ENDPOINT", "https://x.test/openai/v1/"),
            ("AZURE_OPENAI_API_KEY", "k"),
        ];
        let cases: [(&str, &[(&str, &str)], &str); 6] = [
            (
                "openai/m",
                &[("OPENAI_API_KEY", "k")],
                "https://api.openai.com/v1/responses",
            ),
            (
                "openai/org/m",
                &[("OPENAI_BASE_URL", "http://x.test/v1/?a=1")],
                "http://x.test/v1/chat/completions?a=1",
            ),
            ("azure/m", &azure, "https://x.test/openai/v1/responses"),
            (
                "gemini/m",
                &[("GOOGLE_GEMINI_BASE_URL", "http://x.test?a=1")],
                "http://x.test/v1beta/models/m:streamGenerateContent?alt=sse&a=1",
            ),
            (
                "ollama/m:7b",
                &[("OLLAMA_HOST", "x.test")],
                "http://x.test:11434/api/chat",
            ),
            (
                "ollama/m",
                &[("OLLAMA_HOST", ":81")],
                "http://127.0.0.1:81/api/chat",
            ),
        ];
        for (model, variables, url) in cases {
            assert_eq!(
                chosen(Some(model), variables).unwrap(),
                [format!("{model} {url}")]
            );
        }
    }

    #[test]
    fn what_is_missing_or_mistyped_is_named() {
        let said = |model, variables| chosen(Some(model), variables).unwrap_err().to_string();
        assert!(said("gpt-6", &[]).contains("PROVIDER/NAME"));
        assert!(said("openai/m", &[]).contains("Set OPENAI_API_KEY"));
        assert!(said("azure/m", &[]).contains("AZURE_OPENAI_ENDPOINT"));
        assert!(said("openai/m", &[("OPENAI_BASE_URL", "x.test/v1")]).contains("OPENAI_BASE_URL"));
    }
}
