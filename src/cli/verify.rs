//! `regreen verify`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::flags::{Format, ModelFlags, TestFlags, one_of};
use super::output::{Exit, Invoked, Lead, Report};
use super::post::PostFlags;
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
    /// Also waive what maintainers have named in the pull request's labels, as `regreen-waive:RULE[:PATH]`
    #[arg(long)]
    waive_labels: bool,
    #[command(flatten)]
    post: PostFlags,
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
        let outbox = args.post.outbox(invoked, &options)?;
        let mut request = VerifyRequest {
            patch,
            policy: args.policy,
            waive: args.waive,
        };
        if args.waive_labels {
            request
                .waive
                .extend(args.post.publisher(&options)?.waivers()?);
        }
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
        outbox.verdict(verdict)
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
            // It could not be posted.
            (true, _) if !self.errors.is_empty() => Exit::Failed,
            (true, _) => Exit::Good,
            (false, false) => Exit::Negative,
            (false, true) => Exit::NoVerdict,
        }
    }

    fn lead(&self) -> Option<Lead> {
        let next = match self.exit() {
            Exit::Good => "Nothing blocks this change. Tell the user of any `warnings`.",
            Exit::Negative => {
                "Mend each of the `violations` as its message says, and verify again."
            }
            _ => "This is no pass. Mend what `errors` names, and verify again.",
        };
        Some(Lead {
            outcome: render::verdict::headline(self),
            next: next.into(),
        })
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
