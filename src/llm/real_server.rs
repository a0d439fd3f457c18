//! Tests against a real llama.cpp server, which `scripts/test --slow` starts. Its tiny model answers
//! nonsense in real shapes, and calls the first tool that it is offered.

use serde_json::Value;

use super::{Conversation, Halt, Llm, Reaction, Role, Tool};
use crate::config::{Api, Options, Settings};
use crate::job::Job;

/// Answers the first call and stops at the reply that follows.
#[derive(Default)]
struct RoundTrip(Vec<Value>);

impl Role for RoundTrip {
    type Outcome = ();

    fn call(&mut self, _: &str, arguments: &Value) -> Result<Reaction<()>, Halt> {
        self.0.push(arguments.clone());
        Ok(if self.0.len() == 1 {
            Reaction::Answer("hello".into())
        } else {
            Reaction::Done(())
        })
    }

    fn hear(&mut self, _: &str) -> Result<Reaction<()>, Halt> {
        Ok(if self.0.is_empty() {
            Reaction::Refuse("Call the tool.".into())
        } else {
            Reaction::Done(())
        })
    }
}

const ROUTES: [(&str, Api); 3] = [
    ("openai/local", Api::Chat),
    ("openai/local", Api::Responses),
    ("anthropic/local", Api::Chat),
];

fn converse(
    (model, api): (&str, Api),
    max_output: u64,
    message: &str,
) -> (Result<(), Halt>, Vec<Value>, Llm) {
    let server = std::env::var("REGREEN_TEST_MODEL_URL").expect("run scripts/test --slow");
    let dir = tempfile::tempdir().unwrap();
    let path = std::env::var("PATH").unwrap();
    let variables = [
        ("PATH", path),
        ("OPENAI_BASE_URL", format!("{server}/v1")),
        ("ANTHROPIC_BASE_URL", server),
    ];
    let mut options = Options::new(dir.path()).with_env(variables);
    crate::process::capture(
        crate::process::command("git", &options.env)
            .arg("init")
            .arg(dir.path()),
        b"",
    )
    .unwrap();
    options.settings = Settings {
        model: Some(model.into()),
        api: Some(api),
        max_output_tokens: Some(max_output),
        max_steps: Some(6),
        ..Settings::default()
    };
    let llm = Job::open(&options).unwrap().open_llm().unwrap().unwrap();
    let tools = vec![Tool::flat(
        "open_file",
        "Read a file.",
        &[("path", "string")],
    )];
    let mut role = RoundTrip::default();
    let outcome = Conversation::new(&llm, "reader", "Use the tool.", tools).run(message, &mut role);
    (outcome, role.0, llm)
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_call_and_its_result_make_the_round_trip_on_every_route() {
    for route in ROUTES {
        let (outcome, calls, llm) = converse(route, 64, "Open README.md.");
        assert!(
            outcome.is_ok() && calls[0]["path"].is_string(),
            "{route:?}: {outcome:?} {calls:?}"
        );
        let usage = llm.usage().unwrap();
        assert!(
            usage.input_tokens > 100 && usage.output_tokens > 10 && usage.total_cost.is_none(),
            "{usage:?}"
        );
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_an_overflow_is_known_for_what_it_is_on_every_route() {
    for route in ROUTES {
        let (outcome, ..) = converse(route, 64, &"1 2 ".repeat(5_000));
        assert!(
            matches!(outcome, Err(Halt::Overflow)),
            "{route:?}: {outcome:?}"
        );
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_call_that_is_cut_off_is_never_run_on_any_route() {
    for route in ROUTES {
        let (outcome, calls, _) = converse(route, 17, "Open README.md.");
        assert!(
            matches!(&outcome, Err(Halt::Unusable(why)) if why.contains("cut off")),
            "{route:?}: {outcome:?}"
        );
        assert!(calls.is_empty(), "{route:?}: {calls:?}");
    }
}
