//! `regreen merge`: joins shards' JSON reports, or takes one saved report, and shows or posts the result.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::output::{Exit, Invoked};
use super::post::PostFlags;
use super::review::Shown;
use crate::error::{Error, Result};
use crate::report::{FixReport, GateReport, ReviewReport, Shard};
use crate::text;

const MAX_REPORT_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The JSON report of every shard of a review or a fix, or one whole report of a review, a fix or a gate.
    /// A folder stands for the .json files in it
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Push a fix to a new branch and open a pull request for it
    #[arg(long)]
    open_pr: bool,
    #[command(flatten)]
    post: PostFlags,
}

/// A file's name and its content.
type Saved = (String, Value);

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    let files = args.reports.iter().flat_map(|name| files_of(invoked, name));
    let saved: Result<Vec<Saved>> = files.map(|file| read(invoked, &file)).collect();
    let has = |key: &str| saved.as_ref().is_ok_and(|all| all[0].1.get(key).is_some());
    let outbox = |is_fix: bool| match args.open_pr && !is_fix {
        true => Err(Error::input(
            "only a fix can become a pull request",
            "Leave out --open-pr.",
        )),
        false => args.post.outbox(invoked, &invoked.options(), args.open_pr),
    };
    if has("metrics") {
        invoked.report(|| {
            outbox(true)?.fix(join(saved?, |it: &FixReport| it.shard, crate::fix::merge)?)
        })
    } else if has("sub_agents") {
        invoked.report(|| {
            outbox(false)?.gate(join(
                saved?,
                |_: &GateReport| None,
                |_| unreachable!("a gate has no shards"),
            )?)
        })
    } else {
        invoked.report(|| {
            let report = join(
                saved?,
                |it: &ReviewReport| it.metadata.shard,
                crate::review::merge,
            )?;
            Ok(Shown {
                report: outbox(false)?.review(report)?,
                grouping: Default::default(),
            })
        })
    }
}

/// A folder without reports stands for itself, and so gets the error of a file that cannot be read.
fn files_of(invoked: &Invoked, name: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(invoked.path(name))
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| name.join(entry.file_name())).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files.sort();
    if files.is_empty() {
        vec![name.into()]
    } else {
        files
    }
}

fn read(invoked: &Invoked, file: &Path) -> Result<Saved> {
    let text = text::decode(&invoked.read(file, MAX_REPORT_BYTES)?).unwrap_or_default();
    let name = file.display().to_string();
    serde_json::from_str(&text)
        .map_err(|error| unreadable(&name, &error))
        .map(|value| (name, value))
}

fn unreadable(name: &str, error: &serde_json::Error) -> Error {
    Error::input(
        format!("{name} is not the report that was expected ({error})"),
        "Give reports of one command, written with --format json by this version.",
    )
}

/// Refuses anything but one whole report, or each shard of one job exactly once.
fn join<R: DeserializeOwned>(
    saved: Vec<Saved>,
    shard_of: fn(&R) -> Option<Shard>,
    merge: fn(Vec<R>) -> Result<R>,
) -> Result<R> {
    let (alone, mut shards) = (saved.len() == 1, Vec::new());
    for (name, value) in saved {
        let report = R::deserialize(&value).map_err(|error| unreadable(&name, &error))?;
        match (shard_of(&report), value["errors"][0].as_str()) {
            (Some(shard), _) => shards.push((shard, report)),
            (None, _) if alone => return Ok(report),
            (None, Some(error)) => {
                return Err(Error::input(
                    format!(
                        "the run that wrote {name} failed: {}",
                        error.trim_end_matches('.')
                    ),
                    "Run that shard again.",
                ));
            }
            (None, None) => {
                return Err(Error::input(
                    format!("{name} is not a shard's report"),
                    "Write each with --shard K/N.",
                ));
            }
        }
    }
    shards.sort_by_key(|(shard, _)| shard.index);
    let count = shards[0].0.count;
    let refuse = |cause: String| {
        Err(Error::input(
            cause,
            format!("Give the reports of shards 1/{count} to {count}/{count}, each once."),
        ))
    };
    if let Some((other, _)) = shards
        .iter()
        .find(|(shard, _)| shard.count != count || !(1..=count).contains(&shard.index))
    {
        return refuse(format!("shard {other} belongs to another split"));
    }
    if let Some(pair) = shards.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return refuse(format!("shard {} is there twice", pair[0].0));
    }
    if let Some(index) = (1..=count).find(|index| {
        shards
            .get(index - 1)
            .is_none_or(|(shard, _)| shard.index != *index)
    }) {
        return refuse(format!("shard {index}/{count} is missing"));
    }
    merge(shards.into_iter().map(|(_, report)| report).collect())
}
