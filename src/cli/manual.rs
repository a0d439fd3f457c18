//! `regreen completions` and `regreen man`, both drawn from the flags themselves.

use std::path::PathBuf;

use clap::CommandFactory;
use serde::Serialize;

use super::Cli;
use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::error::IoContext;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub(super) struct ManArgs {
    /// Write a page for every command into this folder, instead of printing the main one
    folder: Option<PathBuf>,
}

#[derive(Serialize)]
struct Generated {
    text: String,
}

pub(super) fn completions(args: &CompletionsArgs, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut script = Vec::new();
        clap_complete::generate(args.shell, &mut Cli::command(), "regreen", &mut script);
        Ok(Generated {
            text: String::from_utf8_lossy(&script).into(),
        })
    })
}

pub(super) fn man(args: &ManArgs, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut page = Vec::new();
        match args.folder.as_ref().map(|folder| invoked.path(folder)) {
            Some(folder) => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .when(|| format!("write the pages in {}", folder.display()))?,
            None => clap_mangen::Man::new(Cli::command())
                .render(&mut page)
                .when(|| "draw the page")?,
        }
        Ok(Generated {
            text: String::from_utf8_lossy(&page).into(),
        })
    })
}

impl Report for Generated {
    fn render(&self, _: Format) -> String {
        self.text.clone()
    }
}
