//! Stage one: is the change what was asked, all of it and nothing else?

mod answer;
mod blocks;
mod checklist;
mod items;
mod parts;

use serde_json::json;

use self::answer::{AnswerValidator, Compliance};
use super::StageInput;
use crate::git::ChangeSet;
use crate::llm::{Halt, Llm, Question, render};
use crate::report::{GateReview, StageStatus};
use crate::secrets::Masker;
use crate::text::clip;
pub(super) use parts::{headline, listing, split};

/// Reviewers miss more as a request grows, long before it stops fitting.
const MAX_PART_BYTES: usize = 60_000;
const MIN_PART_BYTES: usize = 4_000;

pub(super) fn review(
    llm: &Llm,
    masker: &Masker,
    change: &ChangeSet,
    stage_input: &StageInput,
) -> Result<GateReview, Halt> {
    if change.files.is_empty() {
        let gap = "missing: everything; no file has changed since the task's base".to_owned();
        let summary = "nothing has changed".into();
        return Ok(GateReview {
            status: StageStatus::Fail,
            summary,
            open_points: vec![gap],
            ..GateReview::default()
        });
    }
    let mut limit = llm
        .context_bytes()
        // The spec is sent whole, and again as items.
        .saturating_sub(2 * stage_input.spec.len() + stage_input.messages.len())
        .clamp(MIN_PART_BYTES, MAX_PART_BYTES);
    loop {
        match review_in_parts(
            llm,
            change,
            stage_input,
            &parts::split(change, masker, limit),
        ) {
            Err(Halt::Overflow) if limit > MIN_PART_BYTES => {
                limit = (limit / 3).max(MIN_PART_BYTES)
            }
            outcome => return outcome,
        }
    }
}

/// Whoever reads the last part also gets the notes on the others, and answers for the whole.
fn review_in_parts(
    llm: &Llm,
    change: &ChangeSet,
    stage_input: &StageInput,
    parts: &[String],
) -> Result<GateReview, Halt> {
    let items = items::items(&stage_input.spec);
    let numbered = items
        .iter()
        .zip(1..)
        .map(|(item, number)| format!("{number}. {}\n", clip(&item.text, 1_000)));
    let numbered: String = numbered.collect();
    let files: Vec<String> = change.files.iter().map(parts::headline).collect();
    let validator = AnswerValidator {
        items: &items,
        change,
        reader: llm.reader(&change.new),
    };
    let (mut notes, mut extras) = (Vec::<String>::new(), Vec::new());
    for (part, number) in parts.iter().zip(1..) {
        let is_last = number == parts.len();
        let task = render(
            include_str!("../prompts/spec_task.md"),
            &json!({
                "spec": stage_input.spec,
                "items": numbered,
                "messages": stage_input.messages,
                "context": stage_input.context(),
                "files": clip(&files.join("\n"), 12_000),
                "part": part,
                "number": number,
                "parts": parts.len(),
                "notes": if is_last { clip(&notes.join("\n"), MAX_PART_BYTES / 2).into_owned() } else { String::new() },
            }),
        );
        let system = include_str!("../prompts/spec_reviewer.md");
        let question = Question {
            role: "spec-reviewer",
            system,
            task: &task,
            snapshot: &change.new,
            submit: answer::submit_tool(),
        };
        let objection = |answer: &Compliance| {
            if is_last {
                validator.objection(answer)
            } else {
                None
            }
        };
        let mut answer = llm.ask_checked(question, objection)?.value;
        extras.extend(answer.extras.take().unwrap_or_default());
        if is_last && !answer.requirements.is_empty() {
            return Ok(validator.verdict(Compliance {
                extras: Some(extras),
                ..answer
            }));
        }
        notes.extend(answer.requirements.into_iter().map(|claim| {
            let (file, line) = (
                claim.file.unwrap_or_default(),
                claim.line.unwrap_or_default(),
            );
            format!(
                "{}: {} ({file}:{line}) {}",
                claim.status,
                claim.requirement,
                claim.note.unwrap_or_default()
            )
        }));
    }
    Err(Halt::Unusable("the model listed no requirement".into()))
}
