//! `regreen rules`: the manual page of each rule.

use schemars::JsonSchema;
use serde::Serialize;

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::error::Error;
use crate::render::terminal::{BOLD, paint};
use crate::rules::faults::{EVERYWHERE, OUTSIDE_TESTS};

const JUDGE_PAGES: &str = include_str!("../../docs/rules.md");

#[derive(clap::Args)]
pub(super) struct Args {
    /// The rule, as a report names it; without it, every rule is listed
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Pages {
    rules: Vec<Page>,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    name: &'static str,
    /// `verify` or `review`.
    command: &'static str,
    /// Markdown.
    text: String,
}

fn pages() -> Vec<Page> {
    let of_judge = JUDGE_PAGES
        .split("\n## ")
        .skip(1)
        .filter_map(|page| page.split_once('\n'));
    let of_judge = of_judge.map(|(name, text)| Page {
        name,
        command: "verify",
        text: text.trim().into(),
    });
    let of_review = EVERYWHERE.iter().chain(OUTSIDE_TESTS).map(|rule| Page {
        name: rule.id.name(),
        command: "review",
        text: format!(
            "{}\n\nAt most {}. {}",
            rule.summary, rule.severity, rule.advice
        ),
    });
    of_judge.chain(of_review).collect()
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        let mut rules = pages();
        if let Some(name) = &args.name {
            rules.retain(|page| page.name == name);
            if rules.is_empty() {
                return Err(Error::input(
                    format!("no rule `{name}` has a page"),
                    "`regreen rules` lists those that do.",
                ));
            }
        }
        Ok(Pages { rules })
    })
}

impl Report for Pages {
    fn render(&self, _: Format) -> String {
        let line = |page: &Page| {
            format!(
                "{:7} {:25} {}\n",
                page.command,
                page.name,
                page.text.lines().next().unwrap_or_default()
            )
        };
        match &self.rules[..] {
            [page] => format!("{}\n\n{}\n", paint(BOLD, page.name), page.text),
            all => all.iter().map(line).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_rule_of_the_judge_has_a_page_and_each_page_a_rule() {
        let written = pages()
            .into_iter()
            .filter(|page| page.command == "verify")
            .map(|page| page.name);
        assert_eq!(
            written.collect::<BTreeSet<_>>(),
            crate::judge::rule_ids().map(|id| id.name()).collect()
        );
    }

    #[test]
    fn the_manual_lists_each_rule_of_a_review_as_it_is() {
        let manual = include_str!("../../docs/review-rules.md");
        for rule in EVERYWHERE.iter().chain(OUTSIDE_TESTS) {
            let row = format!("| `{}` | {} | {} |", rule.id, rule.severity, rule.summary);
            assert!(manual.contains(&row), "{row}");
        }
    }
}
