//! What a job may spend on models, in money, tokens and time, and what it has spent.

use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::catalog::cost;
use super::wire::Tokens;
use crate::config::{ModelConfig, Price};
use crate::report::Usage;

/// Where a price is unknown, `max_cost` buys this many tokens a dollar.
const TOKENS_PER_DOLLAR: f64 = 400_000.0;

pub(super) struct Budget {
    max_cost: f64,
    max_tokens: Option<u64>,
    max_time: Duration,
    first_request: OnceLock<Instant>,
    spending: Mutex<Spending>,
}

#[derive(Default)]
struct Spending {
    usage: Option<Usage>,
    /// What counts against the limits: answered requests, and estimates for those in flight.
    dollars: f64,
    tokens: u64,
}

/// Leave for one request. Its estimate is held against the budget until it is settled.
pub(super) struct Permit {
    /// How many output tokens the rest of the budget pays for.
    pub affordable_output: u64,
    pub time_left: Duration,
    input: Tokens,
    price: Option<Price>,
    issued: Instant,
}

fn dollars(price: Option<&Price>, tokens: &Tokens) -> f64 {
    price.map_or(tokens.total() as f64 / TOKENS_PER_DOLLAR, |price| {
        cost(price, tokens)
    })
}

impl Spending {
    fn release(&mut self, permit: &Permit) -> &mut Usage {
        self.dollars -= dollars(permit.price.as_ref(), &permit.input);
        self.tokens -= permit.input.input;
        let usage = self.usage.get_or_insert(Usage {
            total_cost: Some(0.0),
            ..Usage::default()
        });
        usage.duration_ms += permit.issued.elapsed().as_millis() as u64;
        usage
    }
}

impl Budget {
    pub fn new(config: &ModelConfig) -> Self {
        Self {
            max_cost: config.max_cost,
            max_tokens: config.max_tokens,
            max_time: config.max_time,
            first_request: OnceLock::new(),
            spending: Mutex::default(),
        }
    }

    /// The error names the limit that a request of this many input tokens would pass.
    pub fn permit(&self, input: u64, price: Option<&Price>) -> Result<Permit, String> {
        let time_left = self.time_left()?;
        let input = Tokens {
            input,
            ..Tokens::default()
        };
        let mut spending = self.spending();
        let tokens_left = self
            .max_tokens
            .unwrap_or(u64::MAX)
            .saturating_sub(spending.tokens.saturating_add(input.input));
        if let (0, Some(limit)) = (tokens_left, self.max_tokens) {
            return Err(format!(
                "the limit of {limit} tokens was reached (max_tokens)"
            ));
        }
        let dollars_left = self.max_cost - spending.dollars - dollars(price, &input);
        if dollars_left < 0.0 {
            return Err(format!(
                "the cost limit of {} was reached (--max-cost)",
                self.describe(price)
            ));
        }
        spending.dollars += dollars(price, &input);
        spending.tokens += input.input;
        let each = dollars(
            price,
            &Tokens {
                output: 1,
                ..Tokens::default()
            },
        );
        let paid_for = if each > 0.0 {
            (dollars_left / each) as u64
        } else {
            u64::MAX
        };
        let affordable_output = tokens_left.min(paid_for);
        Ok(Permit {
            affordable_output,
            time_left,
            input,
            price: price.cloned(),
            issued: Instant::now(),
        })
    }

    pub fn time_left(&self) -> Result<Duration, String> {
        let left = self
            .max_time
            .checked_sub(self.first_request.get_or_init(Instant::now).elapsed());
        left.ok_or_else(|| {
            format!(
                "the time limit of {}s was reached (max_time)",
                self.max_time.as_secs_f64()
            )
        })
    }

    /// A request that was refused or never answered is not charged.
    pub fn release(&self, permit: &Permit) {
        self.spending().release(permit);
    }

    /// Where the server counted nothing, the limits are charged an estimate and the cost becomes unknown.
    pub fn settle(&self, permit: &Permit, counted: Option<Tokens>, estimated_output: u64) {
        let billed = permit
            .price
            .as_ref()
            .zip(counted)
            .map(|(price, tokens)| cost(price, &tokens));
        self.charge(
            permit,
            counted,
            counted.unwrap_or(Tokens {
                output: estimated_output,
                ..permit.input
            }),
            billed,
        );
    }

    /// For a coding agent, which may name its own cost.
    pub fn settle_as_billed(&self, permit: &Permit, counted: Option<Tokens>, billed: Option<f64>) {
        self.charge(permit, counted, counted.unwrap_or(permit.input), billed);
    }

    fn charge(
        &self,
        permit: &Permit,
        counted: Option<Tokens>,
        charged: Tokens,
        billed: Option<f64>,
    ) {
        let mut spending = self.spending();
        spending.dollars += billed.unwrap_or_else(|| dollars(permit.price.as_ref(), &charged));
        spending.tokens += charged.total();
        let usage = spending.release(permit);
        usage.total_cost = usage.total_cost.zip(billed).map(|(sum, cost)| sum + cost);
        let counted = counted.unwrap_or_default();
        usage.input_tokens += counted.input;
        usage.output_tokens += counted.output;
        usage.total_tokens += counted.total();
    }

    pub fn usage(&self) -> Option<Usage> {
        self.spending().usage.clone()
    }

    /// The money limit as it applies to a model with this price.
    pub fn describe(&self, price: Option<&Price>) -> String {
        match price {
            Some(_) => format!("${}", self.max_cost),
            None => format!(
                "{:.0} tokens (its price is unknown)",
                self.max_cost * TOKENS_PER_DOLLAR
            ),
        }
    }

    fn spending(&self) -> MutexGuard<'_, Spending> {
        self.spending.lock().expect("bookkeeping does not panic")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn budget(max_cost: f64) -> (Budget, Price) {
        let price = toml::from_str("input = 1000\noutput = 10000").unwrap();
        (
            Budget::new(&ModelConfig {
                max_cost,
                ..Config::default().model
            }),
            price,
        )
    }

    #[test]
    fn requests_in_flight_count_against_the_limit() {
        let (budget, price) = budget(1.0);
        let first = budget.permit(595, Some(&price)).unwrap();
        assert_eq!(first.affordable_output, 40);
        assert!(
            budget
                .permit(595, Some(&price))
                .is_err_and(|limit| limit.contains("$1"))
        );
        budget.release(&first);
        assert!(budget.permit(595, Some(&price)).is_ok());
    }

    #[test]
    fn one_request_of_unknown_cost_makes_the_total_unknown() {
        let (budget, price) = budget(5.0);
        let tokens = Tokens {
            input: 100,
            output: 10,
            ..Tokens::default()
        };
        budget.settle(&budget.permit(1, Some(&price)).unwrap(), Some(tokens), 0);
        assert_eq!(budget.usage().unwrap().total_cost, Some(0.2));
        budget.settle(&budget.permit(1, None).unwrap(), Some(tokens), 0);
        let usage = budget.usage().unwrap();
        assert_eq!((usage.total_cost, usage.total_tokens), (None, 220));
    }
}
