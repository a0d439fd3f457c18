//! Tokens that announce themselves with a prefix.

use std::ops::RangeInclusive;

use super::{Secret, SecretKind, looks_random};

struct TokenFormat {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// What may follow the prefix besides letters and digits, and how much.
    punctuation: &'static str,
    length: RangeInclusive<usize>,
}

const fn format(
    kind: &'static str,
    prefixes: &'static [&'static str],
    punctuation: &'static str,
    length: RangeInclusive<usize>,
) -> TokenFormat {
    TokenFormat {
        kind,
        prefixes,
        punctuation,
        length,
    }
}

const FORMATS: &[TokenFormat] = &[
    format(
        "GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        "",
        36..=255,
    ),
    format("GitHub token", &["github_pat_"], "_", 60..=255),
    format(
        "GitLab token",
        &["glpat-", "gldt-", "glrt-", "glptt-"],
        "_-.",
        20..=255,
    ),
    format("AWS access key", &["AKIA", "ASIA"], "", 16..=16),
    format("Anthropic key", &["sk-ant-"], "_-", 32..=255),
    format(
        "OpenAI key",
        &["sk-proj-", "sk-svcacct-", "sk-admin-"],
        "_-",
        32..=255,
    ),
    format("OpenRouter key", &["sk-or-v1-"], "", 32..=128),
    format("model provider key", &["sk-"], "", 32..=64),
    format("Groq key", &["gsk_"], "", 48..=64),
    format("Google API key", &["AIza"], "_-", 35..=35),
    format("Google OAuth secret", &["GOCSPX-"], "_-", 28..=28),
    format(
        "Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-"],
        "-",
        24..=255,
    ),
    format(
        "Slack webhook",
        &["hooks.slack.com/services/"],
        "/",
        40..=80,
    ),
    format("Stripe key", &["sk_live_", "rk_live_"], "", 24..=255),
    format("webhook secret", &["whsec_"], "", 32..=128),
    format("SendGrid key", &["SG."], "_-.", 66..=66),
    format("npm token", &["npm_"], "", 36..=36),
    format("PyPI token", &["pypi-AgE"], "_-", 50..=1000),
    format("Hugging Face token", &["hf_"], "", 34..=40),
    format("Docker Hub token", &["dckr_pat_"], "_-", 27..=64),
    format("DigitalOcean token", &["dop_v1_", "doo_v1_"], "", 64..=64),
    format(
        "Shopify token",
        &["shpat_", "shpss_", "shpca_"],
        "",
        32..=32,
    ),
    format("Databricks token", &["dapi"], "", 32..=32),
    format("Vault token", &["hvs."], "_-", 60..=255),
    format("age key", &["AGE-SECRET-KEY-1"], "", 58..=58),
];

/// No token above is shorter, so that ordinary words are passed over at once.
const SHORTEST: usize = 20;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
    let mut start = 0;
    for run in bytes.split(|byte| !in_token(byte)) {
        let mut at = start;
        start += run.len() + 1;
        while at + SHORTEST < start {
            // A token may follow an escape such as `\n`, but not the middle of a word.
            let begins = at == 0
                || !bytes[at - 1].is_ascii_alphanumeric()
                || at > 1 && bytes[at - 2] == b'\\';
            match begins.then(|| token_at(text, at)).flatten() {
                Some(secret) => {
                    at = secret.range.end;
                    found.push(secret);
                }
                None => at += 1,
            }
        }
    }
}

fn token_at(text: &str, at: usize) -> Option<Secret> {
    FORMATS.iter().find_map(|format| {
        let rest = format
            .prefixes
            .iter()
            .find_map(|prefix| text[at..].strip_prefix(prefix))?;
        let allowed = |byte: &u8| {
            byte.is_ascii_alphanumeric() || format.punctuation.as_bytes().contains(byte)
        };
        let length = rest
            .bytes()
            .take(format.length.end() + 2)
            .take_while(allowed)
            .count();
        let body = rest[..length].trim_end_matches('.');
        let end = text.len() - rest.len() + body.len();
        let shouts =
            format.length != (16..=16) || !body.bytes().any(|byte| byte.is_ascii_lowercase());
        (format.length.contains(&body.len()) && shouts && looks_random(body)).then_some(Secret {
            range: at..end,
            kind: SecretKind::Named(format.kind),
            certain: true,
        })
    })
}
