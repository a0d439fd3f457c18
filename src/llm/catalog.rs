//! Each provider's default models, and what a request costs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::wire::Tokens;
use crate::config::{ModelConfig, Price};

#[derive(Deserialize)]
pub(super) struct Catalog {
    pub as_of: String,
    /// For each provider, the default model and its fallback.
    pub defaults: BTreeMap<String, [String; 2]>,
    prices: BTreeMap<String, Price>,
}

pub(super) static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| toml::from_str(include_str!("catalog.toml")).expect("the catalog is valid"));

/// `model` is `PROVIDER/NAME`.
pub(super) fn price_of(model: &str, config: &ModelConfig) -> Option<Price> {
    config
        .prices
        .get(model)
        .or_else(|| CATALOG.prices.get(model))
        .cloned()
}

/// In US dollars.
pub(super) fn cost(price: &Price, tokens: &Tokens) -> f64 {
    let long = price.long_from.is_some_and(|from| tokens.input > from);
    let [input_factor, output_factor] = price.long_factors.filter(|_| long).unwrap_or([1.0, 1.0]);
    let fresh = tokens
        .input
        .saturating_sub(tokens.cache_read.saturating_add(tokens.cache_write));
    let input = fresh as f64 * price.input
        + tokens.cache_read as f64 * price.cache_read.unwrap_or(price.input)
        + tokens.cache_write as f64 * price.cache_write.unwrap_or(price.input);
    (input * input_factor + tokens.output as f64 * price.output * output_factor) / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_and_long_requests_have_their_own_prices() {
        let price = price_of(
            "openai/gpt-6.2-sol",
            &crate::config::Config::default().model,
        )
        .unwrap();
        let cached = Tokens {
            input: 100_000,
            cache_read: 50_000,
            cache_write: 10_000,
            output: 1_000,
        };
        assert!((cost(&price, &cached) - (0.08 + 0.005 + 0.025 + 0.01)).abs() < 1e-9);
        let long = Tokens {
            input: 300_000,
            output: 1_000,
            ..Tokens::default()
        };
        assert!((cost(&price, &long) - (1.2 + 0.015)).abs() < 1e-9);
    }

    #[test]
    fn every_default_of_a_vendor_has_a_price() {
        for provider in ["openai", "anthropic", "gemini"] {
            for name in &CATALOG.defaults[provider] {
                assert!(
                    CATALOG.prices.contains_key(&format!("{provider}/{name}")),
                    "{name}"
                );
            }
        }
    }
}
