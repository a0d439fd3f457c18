//! `regreen stats`.

use std::collections::BTreeMap;

use super::flags::Format;
use super::output::{Exit, Invoked, Report};
use crate::job::Job;
use crate::render::terminal::{BOLD, inert, paint};
use crate::store::{Runs, Stats};

pub(super) fn run(invoked: &Invoked) -> Exit {
    invoked.report(|| Runs::new(&Job::open(&invoked.options())?.state_dir).stats())
}

impl Report for Stats {
    fn render(&self, _: Format) -> String {
        if self.runs == 0 {
            return "No runs are stored\n".into();
        }
        let counts = |counts: &BTreeMap<String, usize>| {
            let mut counts: Vec<_> = counts.iter().collect();
            counts.sort_by_key(|(_, number)| std::cmp::Reverse(**number));
            let listed: Vec<_> = counts
                .iter()
                .map(|(name, number)| format!("{number} {name}"))
                .collect();
            (!listed.is_empty()).then(|| listed.join(", "))
        };
        let size = self.average_files_modified.zip(self.average_lines_changed);
        let cost = self
            .total_cost
            .map_or_else(|| "cost unknown".into(), |cost| format!("${cost:.4}"));
        let rows = [
            ("Runs", counts(&self.statuses)),
            (
                "Success rate",
                self.success_rate.map(|rate| {
                    format!(
                        "{:.0}% of {}",
                        rate * 100.0,
                        crate::text::count(self.repairs, "repair")
                    )
                }),
            ),
            ("Fixed by", counts(&self.engines)),
            (
                "Iterations",
                self.average_iterations
                    .map(|mean| format!("{mean:.1} a run of the agent")),
            ),
            (
                "Average fix",
                size.map(|(files, lines)| format!("{files:.1} files, {lines:.1} lines")),
            ),
            (
                "Average time",
                self.average_duration_ms
                    .map(|ms| format!("{:.1}s", ms / 1000.0)),
            ),
            (
                "Models",
                (self.total_tokens > 0).then(|| format!("{} tokens, {cost}", self.total_tokens)),
            ),
            ("Rejections", counts(&self.rejections)),
        ];
        rows.into_iter()
            .filter_map(|(name, value)| {
                Some(format!(
                    "{}{}\n",
                    paint(BOLD, format!("{name:14}")),
                    inert(&value?)
                ))
            })
            .collect()
    }
}
