//! Writes what the reviewer and the checker are told.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::chunks::ExcerptRows;
use super::conventions::Conventions;
use super::excerpt::Excerpt;
use super::texts::Texts;
use crate::digest;
use crate::git::Commit;
use crate::llm;
use crate::report::Finding;
use crate::rules::RuleId;

pub(super) const REVIEWER: &str = include_str!("prompts/reviewer.md");
pub(super) const CHECKER: &str = include_str!("prompts/checker.md");
const REVIEW_TASK: &str = include_str!("prompts/review_task.md");
const CLAIM: &str = include_str!("prompts/claim.md");

const MAX_LISTED: usize = 30;
/// Rows on each side of a claim.
const AROUND: usize = 60;

pub(super) struct PromptBuilder<'a> {
    pub excerpts: &'a [Excerpt<'a>],
    pub conventions: &'a Conventions,
    pub instructions: &'a str,
    pub texts: &'a Texts<'a>,
    /// What the change was made for, where a spec says so.
    pub task: &'a str,
    pub commits: &'a [Commit],
    /// Those of `commits`, as they are shown.
    pub messages: String,
    /// What the checks, the linters and the tests found.
    pub known: &'a [Finding],
    pub callers: BTreeMap<&'a str, Vec<String>>,
}

impl PromptBuilder<'_> {
    pub fn excerpt(&self, path: &str) -> Option<&Excerpt<'_>> {
        self.excerpts
            .iter()
            .find(|excerpt| excerpt.file.path == path)
    }

    /// Everything but the model that an answer about this excerpt depends on.
    pub fn digest(&self, excerpt: &Excerpt<'_>) -> String {
        let (file, tool) = (excerpt.file, super::claim::tool().parameters.to_string());
        let known: String = self
            .known
            .iter()
            .filter(|it| it.file == file.path)
            .map(|it| &*it.rule)
            .chain(self.broken_tests().map(|it| &*it.fingerprint))
            .collect();
        // A commit to other files must not make this one's answer stale.
        let commits = self
            .commits
            .iter()
            .filter(|it| it.files.contains(&file.path));
        let fixed = [
            env!("CARGO_PKG_VERSION"),
            REVIEWER,
            REVIEW_TASK,
            &tool,
            self.instructions,
            self.task,
            &file.path,
            &known,
        ];
        let words = fixed
            .into_iter()
            .chain(commits.map(|it| &*it.message))
            .chain(self.conventions.governing(&file.path).map(|it| &*it.text));
        let sides =
            [&file.old, &file.new].map(|side| side.as_ref().map_or(&[][..], |blob| &blob.bytes));
        digest::whole(words.map(str::as_bytes).chain(sides))
    }

    /// The most that conventions, instructions and the reasons for the change add to a request.
    pub fn overhead(&self) -> usize {
        let governing = |excerpt: &Excerpt<'_>| {
            self.conventions
                .governing(&excerpt.file.path)
                .map(|it| it.text.len())
                .sum()
        };
        let shared = self.instructions.len() + self.task.len() + self.messages.len();
        self.excerpts.iter().map(governing).max().unwrap_or(0) + shared
    }

    pub fn for_chunk(&self, chunk: &[ExcerptRows]) -> String {
        let paths: Vec<&str> = chunk
            .iter()
            .map(|piece| &*self.excerpts[piece.excerpt].file.path)
            .collect();
        let file = |piece: &ExcerptRows| {
            let excerpt = &self.excerpts[piece.excerpt];
            let part = if piece.rows.len() < excerpt.rows.len() {
                "; one part of its change"
            } else {
                ""
            };
            let callers = self
                .callers
                .get(&*excerpt.file.path)
                .filter(|_| piece.rows.start == 0);
            json!({
                "path": one_line(&excerpt.file.path),
                "status": excerpt.status() + part,
                "rows": excerpt.rows[piece.rows.clone()].join("\n"),
                "callers": callers.map(|lines| lines.join("\n")),
            })
        };
        let fields = json!({
            "conventions": self.conventions_for(&paths),
            "instructions": self.instructions,
            "files": chunk.iter().map(file).collect::<Vec<_>>(),
            "others": self.others(&paths),
            "task": self.task,
            "messages": self.messages,
            "known": self.known_in(&paths),
            "broken": list(self.broken_tests().map(|it| it.message.clone())),
        });
        llm::render(REVIEW_TASK, &fields)
    }

    pub fn for_claim(&self, finding: &Finding) -> String {
        let (line, excerpt) = (finding.line.unwrap_or(1), self.excerpt(&finding.file));
        let rows = match excerpt.filter(|it| finding.line.is_none() || it.shows(line)) {
            Some(excerpt) => {
                let at = excerpt
                    .rows
                    .iter()
                    .position(|row| row.starts_with(&format!("{line}|")))
                    .unwrap_or(0);
                excerpt.rows[at.saturating_sub(AROUND)..excerpt.rows.len().min(at + AROUND)]
                    .join("\n")
            }
            None => {
                let (text, skipped) = (
                    self.texts.get(&finding.file).unwrap_or_default(),
                    line.saturating_sub(AROUND / 2),
                );
                llm::numbered(text.lines().skip(skipped).take(AROUND), skipped + 1)
            }
        };
        let cited = finding
            .convention_ref
            .as_ref()
            .map(|heading| format!("\nConvention: {heading}"));
        let fields = json!({
            "conventions": if cited.is_some() { self.conventions_for(&[&finding.file]) } else { Vec::new() },
            "claim": format!("{} ({})\n{}\nFix: {}{}", finding.place(), finding.severity, finding.message, finding.suggestion, cited.unwrap_or_default()),
            "path": one_line(&finding.file),
            "status": excerpt.map_or("not changed".into(), Excerpt::status),
            "rows": rows,
            "task": self.task,
            "messages": self.messages,
            "known": self.known_in(&[&finding.file]),
            "others": self.others(&[&finding.file]),
        });
        llm::render(CLAIM, &fields)
    }

    /// They matter to every file of the change, wherever they lie.
    fn broken_tests(&self) -> impl Iterator<Item = &Finding> {
        self.known.iter().filter(|it| it.is(RuleId::BrokenTest))
    }

    fn known_in(&self, paths: &[&str]) -> String {
        let here = self
            .known
            .iter()
            .filter(|it| paths.contains(&&*it.file) && !it.is(RuleId::BrokenTest));
        list(here.map(|it| format!("{}: {} ({})", it.place(), it.message, it.rule)))
    }

    fn conventions_for(&self, paths: &[&str]) -> Vec<Value> {
        let applying = self
            .conventions
            .0
            .iter()
            .filter(|it| paths.iter().any(|path| it.governs(path)));
        applying
            .map(|it| json!({ "path": it.path, "scope": it.scope.describe(), "text": it.text }))
            .collect()
    }

    fn others(&self, shown: &[&str]) -> String {
        list(
            self.excerpts
                .iter()
                .map(|it| &*it.file.path)
                .filter(|path| !shown.contains(path))
                .map(one_line),
        )
    }
}

fn list(mut items: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = items.by_ref().take(MAX_LISTED).collect();
    lines.extend(
        Some(items.count())
            .filter(|more| *more > 0)
            .map(|more| format!("and {more} more")),
    );
    lines.join("\n")
}

/// A file's name stands outside any fence, so it must not be able to start a line of its own.
fn one_line(path: &str) -> String {
    path.replace('\n', "\\n").replace('\r', "\\r")
}
