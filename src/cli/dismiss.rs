//! `regreen dismiss`.

use schemars::JsonSchema;
use serde::Serialize;

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::job::Job;
use crate::render::terminal::{BOLD, indented, inert, paint};
use crate::review::dismissals::{self, SHARED_FILE};
use crate::store::Dismissal;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The finding's fingerprint, from the review
    #[arg(required_unless_present = "list")]
    fingerprint: Option<String>,
    /// Why the finding does not apply
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["list", "undo"])]
    reason: Option<String>,
    /// Also write it to .regreen/dismissed.toml, to commit for the team
    #[arg(long)]
    share: bool,
    /// Report the finding again
    #[arg(long, conflicts_with_all = ["reason", "share"])]
    undo: bool,
    /// Show what is dismissed
    #[arg(long, conflicts_with_all = ["fingerprint", "reason", "share", "undo"])]
    list: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Listed {
    message: String,
    dismissals: Vec<Dismissal>,
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let job = Job::open(&invoked.options())?;
let (repo, state_dir) = (&job.repo, &job.state_dir);
        let (message, dismissals) = match (&args.fingerprint, &args.reason) {
            (Some(fingerprint), Some(reason)) => {
                let message = match args.share {
                    true => format!(
                        "Dismissed. It holds for everyone once {SHARED_FILE} is committed on the base."
                    ),
                    false => {
                        "Dismissed in this clone. With --share, it can be committed for the team.".into()
                    }
                };
                (message, vec![dismissals::dismiss(repo, state_dir, &job.events, &job.masker, fingerprint, reason, args.share)?])
            }
            (Some(fingerprint), None) => {
                ("No longer dismissed.".into(), vec![dismissals::restore(repo, state_dir, fingerprint)?])
            }
            (None, _) => dismissals::list(repo, state_dir).map(|all| (format!("{} dismissed.", all.len()), all))?,
        };
        Ok(Listed { message, dismissals })
    })
}

impl Report for Listed {
    fn render(&self, _: Format) -> String {
        let entry = |it: &Dismissal| {
            let finding = inert(it.finding.as_deref().unwrap_or_default());
            format!(
                "{}  {finding}\n{}",
                paint(BOLD, &it.fingerprint),
                indented(&it.reason, 2)
            )
        };
        self.dismissals.iter().map(entry).collect::<String>() + &self.message + "\n"
    }
}
