//! `regreen memory`.

use std::path::PathBuf;

use serde::Serialize;

use super::flags::Format;
use super::output::{Exit, Invoked, Report, to_json};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::render::terminal::{BOLD, DIM, indented, paint};
use crate::report::Memory;
use crate::store::Store;
use crate::text::{self, count};

const MAX_EXPORT_BYTES: usize = 256 << 20;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Store an entry
    Store {
        /// The text to keep
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        content: String,
        /// What kind of entry it is; gates store and are shown the type `decision`
        #[arg(long = "type", value_name = "TYPE", default_value = "note")]
        kind: String,
        /// Words to find it by
        #[arg(long, value_name = "TAG", num_args = 1.., value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// Show the entries that hold every word of TEXT, the best match first
    Search {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Show every entry, oldest first
    List,
    /// Write every entry to standard output as JSON
    Export,
    /// Add the entries of an export; those that are already there are skipped
    Import {
        /// An export, or - for standard input
        #[arg(default_value = "-")]
        file: PathBuf,
    },
}

#[derive(Serialize)]
#[serde(transparent)]
struct Entries {
    entries: Vec<Memory>,
    /// What the text format says in place of the list.
    #[serde(skip)]
    text: Option<String>,
}

pub(super) fn run(command: Command, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        // Before signals are caught, so that Ctrl-C ends a wait for standard input.
        let input = if let Command::Import { file } = &command {
            invoked.read(file, MAX_EXPORT_BYTES)?
        } else {
            Vec::new()
        };
        let job = Job::open(&invoked.options())?;
        let read = |query: &dyn Fn(&Store) -> Result<Vec<Memory>>| {
            Store::open_existing(&job.state_dir)?.map_or(Ok(Vec::new()), |store| query(&store))
        };
        match command {
            Command::Store {
                content,
                kind,
                tags,
            } => {
                if content.trim().is_empty() || kind.trim().is_empty() {
                    return Err(Error::input(
                        "the entry's content or type is empty",
                        "Give some text for both.",
                    ));
                }
                let entries = vec![Memory::new(&kind, &job.masker.mask(&content), &tags)];
                Store::open(&job.state_dir)?.remember(&entries)?;
                Ok(Entries {
                    text: Some(format!("Stored {}\n", entries[0].id)),
                    entries,
                })
            }
            Command::Search { text } => Ok(Entries {
                entries: read(&|store| store.search_memory(&text.join(" ")))?,
                text: None,
            }),
            Command::List => Ok(Entries {
                entries: read(&Store::memories)?,
                text: None,
            }),
            Command::Export => read(&Store::memories).map(|entries| Entries {
                text: Some(to_json(&entries)),
                entries,
            }),
            Command::Import { .. } => {
                let entries = parse_export(&input)?;
                let added = Store::open(&job.state_dir)?.remember(&entries)?;
                let text = format!(
                    "Imported {}, {} already there\n",
                    count(added, "new item"),
                    entries.len() - added
                );
                Ok(Entries {
                    entries,
                    text: Some(text),
                })
            }
        }
    })
}

fn parse_export(bytes: &[u8]) -> Result<Vec<Memory>> {
    let wrong = |why: String| {
        Error::input(
            format!("that is not an export of the memory: {why}"),
            "Make one with `regreen memory export`.",
        )
    };
    if bytes.len() > MAX_EXPORT_BYTES {
        return Err(wrong("it is larger than 256MiB".into()));
    }
    let text = text::decode(bytes).ok_or_else(|| wrong("it is not text".into()))?;
    serde_json::from_str(&text).map_err(|error| wrong(error.to_string()))
}

impl Report for Entries {
    fn render(&self, _: Format) -> String {
        let show = |entry: &Memory| {
            let about = paint(DIM, format!("{}  {}", entry.time, entry.tags.join(", ")));
            format!(
                "{}  {about}\n{}{}",
                paint(BOLD, &entry.kind),
                indented(&entry.content, 2),
                indented(&entry.detail, 4)
            )
        };
        match &self.text {
            Some(text) => text.clone(),
            None if self.entries.is_empty() => "No entries\n".into(),
            None => self.entries.iter().map(show).collect(),
        }
    }
}
