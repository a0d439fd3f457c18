//! `regreen doctor`.

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags};
use super::output::{Exit, Invoked, Report};
use crate::doctor::{self, Check, Checkup, State};
use crate::error::Error;
use crate::render::terminal::{BOLD, DIM, GREEN, RED, YELLOW, indented, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Do not run the tests
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn run(args: Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut options = invoked.options();
        args.tests.apply(&mut options.settings);
        args.model.apply(&mut options.settings);
        doctor::examine(&options, !args.quick)
    })
}

pub(super) fn checks(checks: &[Check]) -> String {
    const MARGIN: usize = 14;
    let mut out = String::new();
    for check in checks {
        let mark = match check.state {
            State::Ok => paint(GREEN, "✓"),
            State::Limited => paint(YELLOW, "!"),
            State::Problem => paint(RED, "✗"),
        };
        let name = paint(BOLD, format!("{:1$}", check.name, MARGIN - 2));
        out += &format!(
            "{mark} {name}{}",
            indented(&check.detail, MARGIN).trim_start()
        );
        out.extend(
            check
                .remedy
                .iter()
                .map(|remedy| format!("{:MARGIN$}{}\n", "", paint(DIM, remedy))),
        );
    }
    out
}

impl Report for Checkup {
    fn render(&self, _: Format) -> String {
        checks(&self.checks) + &crate::render::plan::planned(&self.plan)
    }

    fn exit(&self) -> Exit {
        if self.healthy {
            Exit::Good
        } else {
            Exit::Negative
        }
    }

    fn failure(error: &Error) -> Value {
        json!(Self {
            errors: vec![error.to_string()],
            ..Self::default()
        })
    }
}
