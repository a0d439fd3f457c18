//! A verdict for the terminal.

use std::fmt::Write;

use anstyle::Style;

use super::terminal::{
    BOLD, DIM, GREEN, RED, YELLOW, heading, indented, inert, paint, place, usage,
};
use crate::report::{Verdict, Violation};
use crate::text::count;

pub(crate) fn text(verdict: &Verdict) -> String {
    let mut out = String::new();
    for (title, style, found) in [
        ("Violations", RED, &verdict.violations),
        ("Warnings", YELLOW, &verdict.shown_warnings()),
    ] {
        if !found.is_empty() {
            out += &(heading(title) + &violations(found, style));
        }
    }
    if let Some(before) = &verdict.before {
        let after = verdict.after.as_ref().map_or("not run", |run| &run.message);
        let _ = writeln!(
            out,
            "{}  before: {}\n  after:  {}",
            heading("Tests"),
            inert(&before.message),
            inert(after)
        );
    }
    if let Some(critic) = &verdict.critic {
        out += &(heading("Critic") + &indented(&critic.reason, 2));
    }
    let colour = if verdict.approved { GREEN } else { RED };
    let cost = verdict
        .usage
        .as_ref()
        .map(|spent| paint(DIM, format!(" ({})", usage(spent))))
        .unwrap_or_default();
    format!("{out}\n{}{cost}\n", paint(colour.bold(), headline(verdict)))
        .trim_start_matches('\n')
        .to_owned()
}

/// "Rejected: 2 violations, 1 warning".
pub(crate) fn headline(verdict: &Verdict) -> String {
    let outcome = match (verdict.approved, verdict.violations.is_empty()) {
        (true, _) => "Approved",
        (false, false) => "Rejected",
        (false, true) => "No verdict",
    };
    let tallies = [
        (verdict.violations.len(), "violation"),
        (verdict.shown_warnings().len(), "warning"),
    ];
    let tallies: Vec<String> = tallies
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if tallies.is_empty() {
        outcome.into()
    } else {
        format!("{outcome}: {}", tallies.join(", "))
    }
}

/// Each with its rule and place, and its message below.
pub(crate) fn violations(found: &[Violation], style: Style) -> String {
    let one = |it: &Violation| {
        let at = it
            .file
            .as_ref()
            .map(|file| format!("  {}", paint(BOLD, place(Some(file), it.line))))
            .unwrap_or_default();
        format!(
            "  {}{at}\n{}",
            paint(style, &it.rule),
            indented(&it.message, 4)
        )
    };
    found.iter().map(one).collect()
}
