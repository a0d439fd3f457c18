//! Masks secrets at both exits: to a model, and to reports and logs.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::environment::Env;

const MASK: &str = "[masked]";

#[derive(Clone, Default)]
pub(crate) struct Masker {
    /// Values of the environment's credential variables.
    known: Arc<[String]>,
}

impl Masker {
    pub fn new(env: &Env) -> Self {
        let known = env.iter().filter_map(|(name, value)| {
            let (name, value) = (name.to_str()?.to_uppercase(), value.to_str()?);
            let credential =
                name.split('_').any(|word| ["KEY", "TOKEN", "SECRET", "PASSWORD"].contains(&word));
            (credential && value.len() >= 8).then(|| value.to_owned())
        });
        Self { known: known.collect() }
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.known.iter().fold(Cow::Borrowed(text), |text, secret| {
            if text.contains(secret) { Cow::Owned(text.replace(secret, MASK)) } else { text }
        })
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
