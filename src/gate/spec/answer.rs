//! The spec reviewer's answer, and the verdict that code computes from it.

use serde::Deserialize;
use serde_json::json;

use super::checklist;
use super::items::Item;
use crate::git::ChangeSet;
use crate::lang::{Role, matches_any, role_of};
use crate::llm::{Reader, Tool};
use crate::render::terminal::place;
use crate::report::{GateReview, Requirement, RequirementStatus, StageStatus};
use crate::text::{clip, count};

#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    "*.md", "*.mdx", "*.rst", "*.adoc", "readme*", "changelog*", "changes.txt",
];

#[derive(Deserialize)]
pub(super) struct Compliance {
    pub requirements: Vec<Claim>,
    pub extras: Option<Vec<Extra>>,
    /// The numbers of the items that ask for nothing.
    pub background: Option<Vec<usize>>,
}

#[derive(Deserialize)]
pub(super) struct Claim {
    pub requirement: String,
    pub status: RequirementStatus,
    pub file: Option<String>,
    pub line: Option<i64>,
    pub note: Option<String>,
    item: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Extra {
    description: String,
    file: Option<String>,
    line: Option<i64>,
}

pub(super) fn submit_tool() -> Tool {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let list = |properties, required: &[&str]| json!({ "type": "array", "items": { "type": "object", "properties": properties, "required": required } });
    let status = json!({ "type": "string", "enum": ["met", "missing", "unverifiable"] });
    let claim = json!({ "requirement": text, "item": number, "note": text, "status": status, "file": text, "line": number });
    let properties = json!({
        "requirements": list(claim, &["requirement", "status"]),
        "background": { "type": "array", "items": number },
        "extras": list(json!({ "description": text, "file": text, "line": number }), &["description", "file", "line"]),
    });
    let parameters = json!({ "type": "object", "properties": properties, "required": ["requirements", "extras"] });
    Tool::new(
        "submit_compliance",
        "Give your answer and end the review.",
        parameters,
    )
}

/// Checks an answer against the spec's items and the code.
pub(super) struct AnswerValidator<'a> {
    pub items: &'a [Item],
    pub change: &'a ChangeSet,
    pub reader: Reader<'a>,
}

impl AnswerValidator<'_> {
    /// What the reviewer, not the implementer, has to mend.
    pub fn objection(&self, answer: &Compliance) -> Option<String> {
        let met = answer
            .requirements
            .iter()
            .filter(|claim| claim.status == RequirementStatus::Met);
        let mut faults: Vec<String> = met
            .filter_map(|claim| {
                Some(format!(
                    "\"{}\" is marked met, but {}.",
                    claim.requirement,
                    self.place_of(claim).err()?
                ))
            })
            .collect();
        faults.extend(self.passed_over(answer).iter().map(|index| {
            format!(
                "Item {} has no entry: {}",
                index + 1,
                self.items[*index].text
            )
        }));
        if answer.requirements.is_empty() {
            faults.push("No requirement is listed.".into());
        }
        (!faults.is_empty())
            .then(|| format!("{}\nSubmit the whole answer again.", faults.join("\n")))
    }

    pub fn verdict(&self, answer: Compliance) -> GateReview {
        let skipped = self
            .passed_over(&answer)
            .into_iter()
            .map(|index| Requirement {
                requirement: self.items[index].text.clone(),
                status: RequirementStatus::Unverifiable,
                file: None,
                line: None,
                note: "the reviewer passed over this item".into(),
            });
        let requirements: Vec<_> = answer
            .requirements
            .iter()
            .map(|claim| self.checked(claim))
            .chain(skipped)
            .collect();
        let gaps = requirements
            .iter()
            .filter(|it| it.status != RequirementStatus::Met);
        let mut review = GateReview {
            open_points: gaps.map(describe_gap).collect(),
            ..GateReview::default()
        };
        let met = requirements.len() - review.open_points.len();
        review.summary = format!("{met} of {} met", count(requirements.len(), "requirement"));
        let background: Vec<_> = self
            .background(&answer)
            .map(|number| clip(&self.items[number - 1].text, 200))
            .collect();
        if !background.is_empty() {
            review.remarks.push(format!(
                "taken to ask for nothing: {}",
                clip(&background.join(" / "), 2_000)
            ));
        }
        for extra in answer.extras.unwrap_or_default() {
            self.add_extra(&extra, &mut review);
        }
        review.status = if review.open_points.is_empty() {
            StageStatus::Pass
        } else {
            StageStatus::Fail
        };
        GateReview {
            requirements,
            ..review
        }
    }

    /// The numbers of the items that the reviewer calls background, and may.
    fn background(&self, answer: &Compliance) -> impl Iterator<Item = usize> {
        let item = |number: usize| self.items.get(number.checked_sub(1)?);
        let numbers = answer.background.iter().flatten().copied();
        numbers.filter(move |number| item(*number).is_some_and(|it| !it.is_check_box))
    }

    fn passed_over(&self, answer: &Compliance) -> Vec<usize> {
        let answers: Vec<_> = answer
            .requirements
            .iter()
            .map(|claim| (claim.requirement.as_str(), claim.item))
            .chain(self.background(answer).map(|number| ("", Some(number))))
            .collect();
        checklist::passed_over(self.items, &answers)
    }

    fn checked(&self, claim: &Claim) -> Requirement {
        let (mut status, mut note) = (claim.status, claim.note.clone().unwrap_or_default());
        let found = self.place_of(claim);
        if let (RequirementStatus::Met, Err(why)) = (status, &found) {
            (status, note) = (
                RequirementStatus::Unverifiable,
                format!("said to be met, but {why}"),
            );
        }
        let (file, line) = found.map_or((None, None), |(file, line)| (Some(file), line));
        Requirement {
            requirement: claim.requirement.clone(),
            status,
            file,
            line,
            note,
        }
    }

    fn place_of(&self, claim: &Claim) -> Result<(String, Option<usize>), String> {
        self.locate(claim.file.as_deref(), claim.line)
    }

    fn locate(
        &self,
        file: Option<&str>,
        line: Option<i64>,
    ) -> Result<(String, Option<usize>), String> {
        let written = file
            .filter(|file| !file.trim().is_empty())
            .ok_or("no file is named")?;
        let absent = || format!("there is no file {written}");
        let file = self.reader.locate(written).map_err(|_| absent())?;
        let changed = self
            .change
            .files
            .iter()
            .any(|changed| changed.path == file || changed.old_path() == file);
        match self
            .reader
            .text(&file)
            .map(|text| text.content.lines().count())
        {
            // What is deleted, binary or empty has no line to point at.
            Err(_) | Ok(0) if changed => Ok((file, None)),
            Err(_) => Err(absent()),
            Ok(lines) => match line.ok_or("no line is named")? {
                line if (1..=lines as i64).contains(&line) => Ok((file, Some(line as usize))),
                line => Err(format!("{file} has no line {line}")),
            },
        }
    }

    fn add_extra(&self, extra: &Extra, review: &mut GateReview) {
        let file = extra
            .file
            .as_deref()
            .and_then(|file| self.reader.locate(file).ok())
            .filter(|file| !file.is_empty());
        let line = self
            .locate(file.as_deref(), extra.line)
            .ok()
            .and_then(|(_, line)| line);
        let changed = file
            .as_deref()
            .filter(|file| self.change.file(file).is_some());
        let at = changed
            .map(|file| format!(" ({})", place(Some(file), line)))
            .unwrap_or_default();
        let description = extra.description.trim().trim_end_matches('.');
        let supports = |file: &str| {
            role_of(file) == Role::Test
                || matches_any(DOCUMENTS, &crate::git::path::file_name(file).to_lowercase())
        };
        let was_there = changed.is_none()
            && file
                .as_deref()
                .is_some_and(|file| self.reader.exists(file) == Ok(true));
        if changed.is_some_and(supports) {
            review.remarks.push(format!(
                "a test or document beyond the spec: {description}{at}"
            ));
        } else if was_there {
            review.remarks.push(format!(
                "not asked for, but not part of this change: {description}"
            ));
        } else {
            review
                .open_points
                .push(format!("not asked for: {description}{at}"));
        }
    }
}

fn describe_gap(gap: &Requirement) -> String {
    let at = gap
        .file
        .as_deref()
        .map(|file| format!(" ({})", place(Some(file), gap.line)))
        .unwrap_or_default();
    let note = if gap.note.is_empty() {
        String::new()
    } else {
        format!(": {}", gap.note)
    };
    format!(
        "{}: {}{at}{note}",
        gap.status,
        gap.requirement.trim().trim_end_matches('.')
    )
}
