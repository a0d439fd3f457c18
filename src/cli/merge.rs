//! `regreen merge`: joins shards' JSON reports, or takes one saved report, and shows or posts the result.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::output::{Exit, Invoked};
use super::post::{PostFlags, PushFlags};
use super::review::Shown;
use crate::error::{Error, Result};
use crate::forge::Publisher;
use crate::report::{FixReport, ReviewReport, Shard};
use crate::text;

const MAX_REPORT_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The JSON report of every shard of a review or a fix, or one whole report of any job.
    /// A folder stands for the .json files in it
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    push: PushFlags,
    #[command(flatten)]
    post: PostFlags,
}

/// A file's name and its content.
type Saved = (String, Value);

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    let files = args.reports.iter().flat_map(|name| files_of(invoked, name));
    let saved: Result<Vec<Saved>> = files.map(|file| read(invoked, &file)).collect();
    let has = |key: &str| saved.as_ref().is_ok_and(|all| all[0].1.get(key).is_some());
    let outbox = || match args.push.is_any_set() {
        true => Err(Error::input(
            "only a fix can be pushed",
            "Leave out --push and --open-pr.",
        )),
        false => args.post.outbox(invoked, &invoked.options()),
    };
    if has("metrics") {
        invoked.report(|| {
            let (options, target) = (invoked.options(), Publisher::target_of_pipeline);
            let outbox = args
                .post
                .outbox_for_a_fix(invoked, &options, &args.push, target)?;
            outbox.fix(join(saved?, |it: &FixReport| it.shard, crate::fix::merge)?)
        })
    } else if has("sub_agents") {
        invoked.report(|| outbox()?.gate(whole(saved?)?))
    } else if has("violations") {
        invoked.report(|| outbox()?.verdict(whole(saved?)?))
    } else {
        invoked.report(|| {
            let shard_of = |it: &ReviewReport| it.metadata.shard;
            let report = join(saved?, shard_of, crate::review::merge)?;
            Ok(Shown {
                report: outbox()?.review(report)?,
                grouping: Default::default(),
            })
        })
    }
}

/// The one report of a job that has no shards.
fn whole<R: DeserializeOwned>(saved: Vec<Saved>) -> Result<R> {
    join(saved, |_| None, |_| unreachable!("none of them is a shard"))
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
