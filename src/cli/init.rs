//! `regreen init`.

use serde_json::{Value, json};

use super::doctor::checks;
use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::error::Error;
use crate::init::{self, Agent, Guard, Offer, Request, Setup, Workflow};
use crate::job::Job;
use crate::render::plan::planned;
use crate::render::terminal::{BOLD, DIM, GREEN, diff, heading, inert, paint};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Set up all that fits this repository, without asking
    #[arg(long, short)]
    yes: bool,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not run the tests
    #[arg(long)]
    quick: bool,
    /// Write these CI workflows [default with no name: review]
    #[arg(long, value_name = "NAME", num_args = 0.., value_delimiter = ',', default_missing_value = "review")]
    workflow: Vec<Workflow>,
    /// Where GitHub workflows get regreen's Action from
    #[arg(long, value_name = "OWNER/REPO@REF")]
    action: Option<String>,
    /// Add the stop hook and the MCP server for these coding agents
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    agent: Vec<Agent>,
    /// Add the stop hook alone, for Claude Code
    #[arg(long)]
    hook: bool,
    /// Check each commit for secrets and known faults
    #[arg(long)]
    pre_commit: bool,
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    let workflows = args.workflow.iter().copied().map(Guard::Workflow);
    let guards = workflows
        .chain(args.agent.iter().copied().map(Guard::Agent))
        .chain(args.hook.then_some(Guard::StopHook))
        .chain(args.pre_commit.then_some(Guard::PreCommit));
    let request = Request {
        guards: guards.collect(),
        action: args.action.clone(),
        runs_the_plan: !args.quick,
        dry_run: args.dry_run,
    };
    let mut is_first = true;
    let mut ask = |setup: &Setup, offer: &Offer| {
        let found = if std::mem::take(&mut is_first) {
            findings(setup)
        } else {
            String::new()
        };
        let shown = format!("{found}\n{}", diff(&offer.patch));
        invoked.confirm(&shown, &format!("{}?", paint(BOLD, &offer.purpose)))
    };
    let asks = request.guards.is_empty() && !args.dry_run;
    let accepts =
        |setup: &Setup, offer: &Offer| args.yes || asks && ask(setup, offer) == Some(true);
    invoked.report(|| {
        let job = Job::open(&invoked.options())?;
        let setup = init::set_up(job, &request, accepts)?;
        Ok(Shown {
            setup,
            with_patch: args.dry_run,
        })
    })
}

#[derive(serde::Serialize)]
#[serde(transparent)]
struct Shown {
    setup: Setup,
    #[serde(skip)]
    with_patch: bool,
}

fn findings(setup: &Setup) -> String {
    checks(&setup.checks) + &planned(&setup.plan)
}

impl Report for Shown {
    fn render(&self, _: Format) -> String {
        let Self { setup, with_patch } = self;
        let mut out = findings(setup) + &heading("Files");
        for (style, what, names) in [
            (GREEN, "wrote", &setup.written),
            (DIM, "kept ", &setup.kept),
        ] {
            out.extend(
                names
                    .iter()
                    .map(|name| format!("  {} {}\n", paint(style, what), inert(name))),
            );
        }
        if *with_patch {
            out += &diff(&setup.patch);
        }
        if !setup.offers.is_empty() {
            out += &heading("Offers");
        }
        for offer in &setup.offers {
            out += &format!(
                "  {} {}\n",
                paint(BOLD, format!("{:18}", offer.flags)),
                offer.purpose
            );
            if *with_patch {
                out += &diff(&offer.patch);
            }
        }
        if !setup.next_steps.is_empty() {
            out += &heading("Next");
        }
        out.extend(
            setup
                .next_steps
                .iter()
                .map(|step| format!("  {}\n", inert(step))),
        );
        out
    }

    fn failure(error: &Error) -> Value {
        json!(Setup {
            errors: vec![error.to_string()],
            ..Setup::default()
        })
    }
}
