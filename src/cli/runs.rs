//! `regreen runs`: past repairs, with their patches and what the judge turned down.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::job::Job;
use crate::render::terminal::{BOLD, DIM, diff, heading, indented, inert, paint, place};
use crate::report::FixReport;
use crate::store::{Rejection, Runs, StoredRun};
use crate::text::clip;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run, the start of its id, or `last`; without it, every run is listed
    run_id: Option<String>,
}

/// Stored runs of `fix`, the latest first.
#[derive(Serialize, JsonSchema)]
pub(super) struct PastRuns {
    runs: Vec<PastRun>,
    #[serde(skip)]
    in_full: bool,
}

#[derive(Serialize, JsonSchema)]
struct PastRun {
    /// When it started, in RFC 3339.
    time: String,
    /// What `fix` reported.
    report: FixReport,
    /// The patches that the judge turned down, in order.
    rejections: Vec<Rejection>,
    /// The folder with its conversations, if it had any and they are still kept.
    transcripts: Option<String>,
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let job = Job::open(&invoked.options())?;
        let runs = Runs::new(&job.state_dir);
        let chosen = match args.run_id.as_deref() {
            None => runs.all()?,
            Some("last") => runs.all()?.into_iter().take(1).collect(),
            Some(id) => vec![runs.find(id)?],
        };
        let past = |StoredRun { time, report, .. }: StoredRun| {
            let transcripts = crate::llm::transcripts_of(&job.state_dir, &report.run_id);
            let transcripts = transcripts
                .is_dir()
                .then(|| transcripts.display().to_string());
            PastRun {
                time,
                rejections: runs.rejections(&report.run_id),
                transcripts,
                report,
            }
        };
        Ok(PastRuns {
            runs: chosen.into_iter().map(past).collect(),
            in_full: args.run_id.is_some(),
        })
    })
}

impl Report for PastRuns {
    fn render(&self, _: Format) -> String {
        if self.runs.is_empty() {
            return "No runs are stored\n".into();
        }
        self.runs
            .iter()
            .map(if self.in_full { in_full } else { in_a_line })
            .collect()
    }
}

fn in_a_line(run: &PastRun) -> String {
    let (id, time) = (
        run.report.run_id.get(..8).unwrap_or_default(),
        run.time.get(..16).unwrap_or_default(),
    );
    let summary = run.report.summary.lines().next().unwrap_or_default();
    let status = crate::store::name_of(run.report.status);
    format!(
        "{}  {}  {status:13}  {}\n",
        paint(BOLD, id),
        paint(DIM, time.replace('T', " ")),
        inert(&clip(summary, 160))
    )
}

fn in_full(run: &PastRun) -> String {
    let mut out = format!(
        "{}  {}\n\n",
        paint(BOLD, &run.report.run_id),
        paint(DIM, &run.time)
    );
    out += &run.report.render(Format::Text);
    out.extend(run.report.errors.iter().map(|error| indented(error, 0)));
    for (rejection, number) in run.rejections.iter().zip(1..) {
        out += &heading(&format!(
            "Rejected patch {number}, from the {}",
            crate::store::name_of(rejection.engine)
        ));
        out += &diff(&rejection.patch);
        for it in &rejection.violations {
            out += &indented(
                &format!(
                    "{} {}\n  {}",
                    it.rule,
                    place(it.file.as_deref(), it.line),
                    it.message
                ),
                2,
            );
        }
    }
    if let Some(folder) = &run.transcripts {
        let _ = writeln!(out, "\n{}", paint(DIM, format!("Transcripts: {folder}")));
    }
    out
}
