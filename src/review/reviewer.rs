//! The model's review: every chunk is asked about, and every claim is anchored and then checked on its own.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Mutex;

use super::cache::AnswerCache;
use super::callers::handle;
use super::chunks::{self, Chunk, ExcerptRows};
use super::claim::{self, Claim, Submission};
use super::prompt_builder::{CHECKER, PromptBuilder, REVIEWER};
use crate::digest;
use crate::events::Events;
use crate::git::{ChangeSet, path};
use crate::llm::{Halt, Llm, Question, parse_arguments};
use crate::parallel;
use crate::report::{Finding, Severity};
use crate::text::count;

/// Room for the prompt, the tools and the lists around the change.
const FRAME_BYTES: usize = 6000;

pub(super) struct Reviewer<'a> {
    pub root: &'a Path,
    pub events: &'a Events,
    /// Requests at once.
    pub workers: usize,
    pub llm: &'a Llm,
    pub change: &'a ChangeSet,
    pub cache: AnswerCache<'a>,
}

#[derive(Default)]
pub(super) struct Answers {
    pub claims: Vec<Claim>,
    pub raw: Vec<String>,
    /// The excerpts that the model did not review in full, and why.
    pub missed: BTreeMap<usize, Halt>,
    pub unreadable: usize,
}

/// What is known of one excerpt while its pieces come in.
#[derive(Default)]
struct Progress {
    rows: usize,
    claims: Vec<Claim>,
}

impl Reviewer<'_> {
    pub fn chunks(
        &self,
        prompt_builder: &PromptBuilder<'_>,
        chosen: impl IntoIterator<Item = usize>,
    ) -> Vec<Chunk> {
        let room = self
            .llm
            .context_bytes()
            .saturating_sub(FRAME_BYTES + prompt_builder.overhead());
        chunks::pack(prompt_builder.excerpts, chosen, room.max(FRAME_BYTES))
    }

    /// Takes what the cache has of the `chosen` excerpts, and returns the rest.
    pub fn recall(
        &self,
        prompt_builder: &PromptBuilder<'_>,
        chosen: Vec<usize>,
        answers: &mut Answers,
    ) -> Vec<usize> {
        let unseen = |index: &usize| {
            let claims: Option<Vec<Claim>> = self
                .cache
                .get(&prompt_builder.digest(&prompt_builder.excerpts[*index]));
            answers.raw.extend(
                claims
                    .iter()
                    .filter(|it| !it.is_empty())
                    .map(|it| serde_json::json!({ "findings": it }).to_string()),
            );
            claims.map(|claims| answers.claims.extend(claims)).is_none()
        };
        chosen.into_iter().filter(unseen).collect()
    }

    pub fn ask(&self, prompt_builder: &PromptBuilder<'_>, chunks: &[Chunk], answers: &mut Answers) {
        let (progress, finished) = (Mutex::new(HashMap::new()), Mutex::new(0));
        let each = parallel::map(chunks, self.workers, |chunk| {
            let mut own = Answers::default();
            self.ask_about(prompt_builder, chunk, &progress, &mut own);
            let mut finished = finished.lock().expect("no holder panics");
            *finished += 1;
            self.events
                .progress(format!("{finished} of {}", count(chunks.len(), "chunk")));
            own
        });
        for own in each {
            answers.claims.extend(own.claims);
            answers.raw.extend(own.raw);
            answers.missed.extend(own.missed);
            answers.unreadable += own.unreadable;
        }
    }

    fn ask_about(
        &self,
        prompt_builder: &PromptBuilder<'_>,
        chunk: &[ExcerptRows],
        progress: &Mutex<HashMap<usize, Progress>>,
        answers: &mut Answers,
    ) {
        let task = prompt_builder.for_chunk(chunk);
        let question = Question {
            role: "reviewer",
            system: REVIEWER,
            task: &task,
            snapshot: &self.change.new,
            submit: claim::tool(),
        };
        let read = self.llm.ask::<Submission>(question).and_then(|answer| {
            let given = &answer.value.findings;
            let (mut claims, mut lost) = (Vec::<Claim>::new(), Vec::new());
            given.iter().for_each(|it| {
                parse_arguments(it).map_or_else(|_| lost.push(it), |claim| claims.push(claim))
            });
            answers.raw.push(answer.raw);
            answers.unreadable += lost.len();
            let may_be_grave = |it: &&serde_json::Value| {
                claim::severity(it["severity"].as_str().unwrap_or_default()) >= Severity::Major
            };
            if claims.is_empty() && !given.is_empty() || lost.iter().any(may_be_grave) {
                answers.claims.extend(claims);
                return Err(Halt::Unusable(
                    "a finding of the model's could not be read".into(),
                ));
            }
            Ok(claims)
        });
        match (read, chunks::halve(chunk)) {
            (Ok(claims), _) => {
                self.remember(prompt_builder, chunk, &claims, progress);
                answers.claims.extend(claims);
            }
            (Err(Halt::Overflow), Some(halves)) => halves
                .iter()
                .for_each(|half| self.ask_about(prompt_builder, half, progress, answers)),
            (Err(halt), _) => answers
                .missed
                .extend(chunk.iter().map(|piece| (piece.excerpt, halt.clone()))),
        }
    }

    /// Caches each file once all of it is reviewed. A claim about any other file stays with every file of the chunk.
    fn remember(
        &self,
        prompt_builder: &PromptBuilder<'_>,
        chunk: &[ExcerptRows],
        claims: &[Claim],
        progress: &Mutex<HashMap<usize, Progress>>,
    ) {
        let path_of = |piece: &ExcerptRows| &prompt_builder.excerpts[piece.excerpt].file.path;
        let mut progress = progress.lock().expect("no holder panics");
        let complete = chunk.iter().filter_map(|piece| {
            let (excerpt, so_far) = (
                &prompt_builder.excerpts[piece.excerpt],
                progress.entry(piece.excerpt).or_default(),
            );
            let belongs = |claim: &&Claim| {
                claim.file == *path_of(piece) || chunk.iter().all(|it| claim.file != *path_of(it))
            };
            so_far.claims.extend(claims.iter().filter(belongs).cloned());
            so_far.rows += piece.rows.len();
            (so_far.rows == excerpt.rows.len()).then(|| {
                (
                    prompt_builder.digest(excerpt),
                    std::mem::take(&mut so_far.claims),
                )
            })
        });
        self.cache.put(complete);
    }

    pub fn anchor(&self, prompt_builder: &PromptBuilder<'_>, claim: &Claim) -> Option<Finding> {
        let given = path::relative_to(self.root, claim.file.as_ref())
            .or_else(|| path::normalize(&claim.file))?;
        let bare = given
            .strip_prefix("a/")
            .or(given.strip_prefix("b/"))
            .filter(|it| prompt_builder.excerpt(it).is_some());
        let name = bare
            .filter(|_| prompt_builder.excerpt(&given).is_none())
            .unwrap_or(&given);
        let excerpt = prompt_builder.excerpt(name);
        if excerpt.is_none() && (self.change.file(name).is_some() || self.llm.withholds(name)) {
            return None;
        }
        let text = prompt_builder
            .texts
            .get(name)
            .or_else(|| excerpt.map(|_| "".into()))?;
        let convention_ref = claim
            .convention_ref
            .as_ref()
            .and_then(|it| prompt_builder.conventions.resolve(name, it));
        Some(Finding {
            convention_ref,
            ..claim.anchor(name, &text, excerpt)?
        })
    }

    /// Whether a second request, which sees nothing of the first, upholds the finding.
    pub fn upholds(
        &self,
        prompt_builder: &PromptBuilder<'_>,
        finding: &Finding,
    ) -> Result<bool, Halt> {
        // The verdict is asked for again when this file changes, or a changed file that names it or is named by it.
        let text = prompt_builder.texts.get(&finding.file).unwrap_or_default();
        let related = prompt_builder.excerpts.iter().filter(|other| {
            let names_it = || {
                other
                    .rows
                    .iter()
                    .any(|row| row.contains(handle(&finding.file)))
            };
            other.file.path == finding.file || text.contains(handle(&other.file.path)) || names_it()
        });
        let fixed = [
            CHECKER.into(),
            finding.place(),
            finding.message.clone(),
            text.to_string(),
        ];
        let key = digest::whole(
            fixed
                .into_iter()
                .chain(related.map(|excerpt| prompt_builder.digest(excerpt))),
        );
        if let Some(upheld) = self.cache.get(&key) {
            return Ok(upheld);
        }
        let verdict = self.llm.verdict(
            "checker",
            CHECKER,
            &prompt_builder.for_claim(finding),
            &self.change.new,
        )?;
        self.cache.put([(key, verdict.approved)]);
        Ok(verdict.approved)
    }
}
