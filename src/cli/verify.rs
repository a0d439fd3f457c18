//! `regreen verify`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags, one_of};
use super::output::{Exit, Invoked, Report};
use crate::error::Error;
use crate::patch::MAX_PATCH_BYTES;
use crate::report::Verdict;
use crate::{Policy, VerifyRequest, render};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A patch to judge on top of the working tree; - reads standard input
    #[arg(long, value_name = "FILE", conflicts_with = "base")]
    patch: Option<PathBuf>,
    /// Judge all work since REF, committed or not
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// repair: a small fix to the code under test; feature: ordinary work
    #[arg(long, default_value = "repair", env = "REGREEN_POLICY", value_parser = one_of::<Policy>(&["repair", "feature"]))]
    policy: Policy,
    /// Let this rule's violations pass as warnings, everywhere or in one file or folder
    #[arg(long, value_name = "RULE[:PATH]")]
    waive: Vec<String>,
    #[command(flatten)]
    tests: TestFlags,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn run(args: Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let patch = args
            .patch
            .map(|file| invoked.read(&file, MAX_PATCH_BYTES))
            .transpose()?;
        let mut options = invoked.options();
        options.settings.base = args.base;
        args.tests.apply(&mut options.settings);
        args.model.apply(&mut options.settings);
        let request = VerifyRequest {
            patch,
            policy: args.policy,
            waive: args.waive,
        };
        let mut verdict = crate::verify(&options, &request)?;
        if let Some(narrowing) = options.narrowing.as_ref().filter(|_| verdict.approved) {
            verdict.approved = false;
            verdict
                .errors
                .push(format!("Nothing was found wrong, but {narrowing}."));
        }
        if invoked.format() == Format::Html {
            verdict.diff = match &request.patch {
                Some(bytes) => super::shown_diff::of_patch(&options, bytes),
                None => super::shown_diff::since(&options, options.settings.base.as_deref()),
            };
        }
        Ok(verdict)
    })
}

impl Report for Verdict {
    const FORMATS: &[Format] = &[
        Format::Text,
        Format::Markdown,
        Format::Html,
        Format::Sarif,
        Format::Github,
        Format::Gitlab,
    ];

    fn render(&self, format: Format) -> String {
        match format {
            Format::Markdown => render::markdown::verdict(self),
            Format::Html => render::html::verdict(self),
            Format::Sarif => render::sarif::log(&self.into()),
            Format::Github => render::github::annotations(&self.into()),
            Format::Gitlab => render::gitlab::code_quality(&self.into()),
            _ => render::verdict::text(self),
        }
    }

    fn exit(&self) -> Exit {
        match (self.approved, self.violations.is_empty()) {
            (true, _) => Exit::Good,
            (false, false) => Exit::Negative,
            (false, true) => Exit::NoVerdict,
        }
    }

    fn errors(&self) -> &[String] {
        &self.errors
    }

    fn failure(error: &Error) -> Value {
        json!(Self {
            errors: vec![error.to_string()],
            ..Self::default()
        })
    }
}
