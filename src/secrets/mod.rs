//! Finds secrets, and masks them at both exits: to a model, and to reports and logs.

mod context;
mod formats;
mod patch;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::environment::Env;
use crate::git::{FileChange, Repo};
use crate::lang::holds_secrets;

pub(crate) const MASK: &str = "[masked]";

#[derive(Debug, Clone)]
pub(crate) struct Secret {
    pub range: Range<usize>,
    pub kind: SecretKind,
    /// Known by its own format, not guessed from a name beside it.
    pub certain: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SecretKind {
    PrivateKey,
    /// Such as "GitHub token".
    Named(&'static str),
}

impl SecretKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::PrivateKey => "private key",
            Self::Named(name) => name,
        }
    }
}

/// The secrets in `text`, in order and without overlap. Placeholders are not secrets.
pub(crate) fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for search in [
        formats::find,
        context::private_keys,
        context::url_passwords,
        context::assignments,
    ] {
        search(text, &mut found);
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if next.certain && !kept.certain {
                (kept.kind, kept.certain) = (next.kind, true);
            }
        }
        overlaps
    });
    found
}

/// False for what people type in place of a secret: `xxxx`, `EXAMPLE`, `your-key-here`.
fn looks_random(value: &str) -> bool {
    const STAND_INS: [&str; 10] = [
        "example",
        "xxxxx",
        "your_",
        "your-",
        "changeme",
        "placeholder",
        "dummy",
        "redacted",
        "password",
        "sample",
    ];
    let lower = value.to_ascii_lowercase();
    let distinct = value
        .bytes()
        .fold(0u128, |seen, byte| seen | 1 << (byte & 127))
        .count_ones() as usize;
    distinct >= (value.len() / 2).min(9) && !STAND_INS.iter().any(|word| lower.contains(word))
}

fn names_a_credential(variable: &str) -> bool {
    const WORDS: [&str; 4] = ["KEY", "PASS", "PAT", "PWD"];
    const ENDINGS: [&str; 5] = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "APIKEY"];
    let is_telling =
        |word: &str| WORDS.contains(&word) || ENDINGS.iter().any(|it| word.ends_with(it));
    variable != "PWD" && variable.to_uppercase().split('_').any(is_telling)
}

#[derive(Clone, Default)]
pub(crate) struct Masker {
    /// Values of the environment's credential variables.
    known: Arc<[String]>,
    repo: Option<Arc<Repo>>,
    encrypted_files: Arc<OnceLock<HashSet<String>>>,
}

impl Masker {
    /// `assignments` are the `NAME=VALUE`s that tests get besides.
    pub fn new(env: &Env, assignments: &[String], repo: &Arc<Repo>) -> Self {
        let own = env
            .iter()
            .filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        let given = assignments.iter().filter_map(|it| it.split_once('='));
        let known = own
            .chain(given)
            .filter(|(name, value)| names_a_credential(name) && value.len() >= 8);
        Self {
            known: known.map(|(_, value)| value.to_owned()).collect(),
            repo: Some(Arc::clone(repo)),
            encrypted_files: Arc::default(),
        }
    }

    /// Whether all of a file counts as secret: by its name, or because git stores it encrypted.
    pub fn withholds(&self, file: &str) -> bool {
        let encrypted = |repo: &Arc<Repo>| {
            self.encrypted_files
                .get_or_init(|| repo.encrypted_files())
                .contains(file)
        };
        holds_secrets(file) || self.repo.as_ref().is_some_and(encrypted)
    }

    pub fn withholds_change(&self, file: &FileChange) -> bool {
        self.withholds(&file.path) || self.withholds(file.old_path())
    }

    /// Lines keep their numbers: a secret of several lines leaves as many masks.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let cover = |secret: &str| vec![MASK; secret.split('\n').count()].join("\n");
        let text = self.known.iter().fold(Cow::Borrowed(text), |text, secret| {
            if text.contains(secret) {
                Cow::Owned(text.replace(secret, &cover(secret)))
            } else {
                text
            }
        });
        let (mut masked, mut done) = (String::new(), 0);
        for Secret { range, .. } in find(&text) {
            masked += &text[done..range.start];
            done = range.end;
            masked += &cover(&text[range]);
        }
        if done == 0 {
            text
        } else {
            Cow::Owned(masked + &text[done..])
        }
    }

    /// `report` with every string in it masked.
    pub fn mask_report<T: serde::Serialize + serde::de::DeserializeOwned>(&self, report: T) -> T {
        let mut value = serde_json::to_value(&report).expect("reports are plain data");
        self.mask_json(&mut value);
        serde_json::from_value(value).unwrap_or(report)
    }

    pub fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = self.mask(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Tokens are put together here, so that no scanner takes this file for a leak.
    const NOISE: &str = "q7Zk8QwRt5YuPa3SdFgH1jK9LmN2bV4cX6zE0rT8yU5iO3pA7sD1fG9hJ2kL4mW6";

    fn mask(text: &str) -> String {
        Masker::default().mask(text).into_owned()
    }

    #[test]
    fn tokens_are_masked_wherever_they_stand() {
        let token = format!("ghp_{}", &NOISE[..36]);
        assert_eq!(
            mask(&format!("é '{token}'.\\n{token}")),
            "é '[masked]'.\\n[masked]"
        );
        assert_eq!(
            mask(&format!("id: AKIA{}", NOISE[..16].to_uppercase())),
            "id: [masked]"
        );
        assert_eq!(
            mask(&format!("postgres://app:{}@db.corp/x", &NOISE[..9])),
            "postgres://app:[masked]@db.corp/x"
        );
        assert_eq!(
            mask(&format!("apiKey := \"{}\"", &NOISE[..20])),
            "apiKey := \"[masked]\""
        );
        assert_eq!(
            mask(&format!("AWS_SECRET_ACCESS_KEY={}\n", &NOISE[..40])),
            "AWS_SECRET_ACCESS_KEY=[masked]\n"
        );
    }

    #[test]
    fn credential_variables_are_known_by_their_names() {
        let credentials = ["PGPASSWORD", "DB_PASS", "MYSQL_PWD", "GH_PAT", "npm_token"];
        assert!(credentials.into_iter().all(names_a_credential));
        let others = [
            "PWD",
            "OLDPWD",
            "PATH",
            "KEYBOARD",
            "TOKENIZERS_PARALLELISM",
        ];
        assert!(!others.into_iter().any(names_a_credential));
    }

    #[test]
    fn a_file_of_secrets_is_withheld_wherever_it_lies() {
        for file in [".cargo/credentials.toml", "vendor/a/.env", ".regreen/a.key"] {
            assert!(Masker::default().withholds(file), "{file}");
        }
    }

    #[test]
    fn a_password_needs_no_quotes() {
        let spiced = format!("{}*%{}", &NOISE[1..6], &NOISE[6..14]);
        assert_eq!(
            mask(&format!("password = {spiced}\n")),
            "password = [masked]\n"
        );
        assert_eq!(
            mask(&format!("\"Server=db;Uid=app;Pwd={}\"", &NOISE[..15])),
            "\"Server=db;Uid=app;Pwd=[masked]\""
        );
    }

    #[test]
    fn a_masked_private_key_keeps_its_lines() {
        let key = |body: &str| {
            format!("-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----\n")
        };
        assert_eq!(
            mask(&key(&format!("{NOISE}\n{NOISE}\nAb=="))),
            key("[masked]\n[masked]\n[masked]")
        );
    }

    #[test]
    fn placeholders_and_ordinary_code_are_left_alone() {
        for text in [
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx AKIAIOSFODNN7EXAMPLE",
            "task-runner-configuration-for-the-second-stage-of-builds",
            "password = os.environ['DB_PASSWORD']; token = next_token; secret = \"${APP_SECRET_V2}\"",
            "secret = 'prod-us2-pg01-admin'; password = self.v2_pw3hash; PWD=/srv/a1b2c3d4",
            "https://user:password@host/ postgres://app:s3cr3t99@localhost/db",
            "if pem.startswith('-----BEGIN PRIVATE KEY-----'): token = 'IDENTIFIER_UTF8_STRING'",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn masking_never_moves_a_line(parts in prop::collection::vec(prop::sample::select(vec![
            NOISE, "é", "\n", "://", ":", "@", "=", "'", "token", "ghp_", "-----BEGIN PRIVATE KEY-----", "-----END",
        ]), 0..14)) {
            let text = parts.concat();
            prop_assert_eq!(mask(&text).matches('\n').count(), text.matches('\n').count());
        }
    }
}
