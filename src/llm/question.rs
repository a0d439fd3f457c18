//! A fresh conversation that may read the repository and must end by submitting a typed answer.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::program::closing_object;
use super::{Conversation, Halt, Llm, Reaction, Reader, Role, Tool, parse_arguments, render, tool};
use crate::git::Snapshot;
use crate::report::Critique;
use crate::secrets::Masker;

/// How often a model may chat, or submit what cannot be read, before it is given up on.
const MAX_MISSES: usize = 3;

pub(crate) struct Question<'a> {
    /// Names the conversation in progress lines and transcripts.
    pub role: &'static str,
    pub system: &'a str,
    pub task: &'a str,
    /// What the read-only tools see.
    pub snapshot: &'a Snapshot,
    /// The tool whose arguments are the answer.
    pub submit: Tool,
}

pub(crate) struct Answer<T> {
    pub value: T,
    /// The submitted arguments as JSON, masked.
    pub raw: String,
}

impl Llm {
    pub fn ask<T: DeserializeOwned>(&self, question: Question<'_>) -> Result<Answer<T>, Halt> {
        self.ask_checked(question, |_| None)
    }

    /// The model may mend its answer once after an `objection`. Its second answer is returned as it is.
    pub fn ask_checked<T: DeserializeOwned>(
        &self,
        question: Question<'_>,
        objection: impl Fn(&T) -> Option<String>,
    ) -> Result<Answer<T>, Halt> {
        let tools = [question.submit.clone()]
            .into_iter()
            .chain(Reader::tools())
            .collect();
        let mut answering = Answering {
            masker: &self.source.masker,
            reader: self.reader(question.snapshot),
            submit: &question.submit,
            objection: Some(&objection),
            misses: 0,
        };
        if self.is_program() {
            return self.ask_program(&question, &mut answering);
        }
        Conversation::new(self, question.role, question.system, tools)
            .run(question.task, &mut answering)
    }

    /// Each run starts afresh, so it is told what was wrong with the one before.
    fn ask_program<T: DeserializeOwned>(
        &self,
        question: &Question<'_>,
        answering: &mut Answering<'_, T>,
    ) -> Result<Answer<T>, Halt> {
        let Question {
            role,
            system,
            task,
            snapshot,
            submit,
        } = question;
        let mut fields = json!({ "system": system, "task": task, "submit": submit.name, "schema": submit.parameters.to_string(), "advice": null });
        loop {
            let prompt = render(include_str!("prompts/program_question.md"), &fields);
            let step = match closing_object(&self.delegate(role, &prompt, snapshot, false)?.said) {
                Some(object) => answering.hear(&object.to_string())?,
                None => answering.miss("It did not end with a JSON object.".into())?,
            };
            fields["advice"] = match step {
                Reaction::Done(answer) => return Ok(answer),
                Reaction::Refuse(advice) | Reaction::Answer(advice) => advice.into(),
            };
        }
    }

    /// A yes or a no, with its reason.
    pub fn verdict(
        &self,
        role: &'static str,
        system: &str,
        task: &str,
        snapshot: &Snapshot,
    ) -> Result<Critique, Halt> {
        let arguments = [("reason", "string"), ("approved", "boolean")];
        let submit = Tool::flat(
            "submit_verdict",
            "Give your verdict and end the task.",
            &arguments,
        );
        Ok(self
            .ask(Question {
                role,
                system,
                task,
                snapshot,
                submit,
            })?
            .value)
    }
}

type Objection<'a, T> = &'a dyn Fn(&T) -> Option<String>;

struct Answering<'a, T> {
    masker: &'a Masker,
    reader: Reader<'a>,
    submit: &'a Tool,
    objection: Option<Objection<'a, T>>,
    misses: usize,
}

impl<T: DeserializeOwned> Answering<'_, T> {
    fn submitted(&mut self, arguments: &Value) -> Result<Reaction<Answer<T>>, Halt> {
        let mut arguments = arguments.clone();
        self.masker.mask_json(&mut arguments);
        match parse_arguments(&arguments) {
            Ok(value) => Ok(
                match self.objection.take().and_then(|object| object(&value)) {
                    Some(objection) => Reaction::Refuse(objection),
                    None => Reaction::Done(Answer {
                        value,
                        raw: arguments.to_string(),
                    }),
                },
            ),
            Err(why) => self.miss(why),
        }
    }

    fn miss(&mut self, advice: String) -> Result<Reaction<Answer<T>>, Halt> {
        self.misses += 1;
        if self.misses == MAX_MISSES {
            return Err(Halt::Unusable(format!(
                "the model gave no readable answer through {}",
                self.submit.name
            )));
        }
        Ok(Reaction::Refuse(advice))
    }
}

impl<T: DeserializeOwned> Role for Answering<'_, T> {
    type Outcome = Answer<T>;

    fn call(&mut self, name: &str, arguments: &Value) -> Result<Reaction<Answer<T>>, Halt> {
        if name == self.submit.name {
            self.submitted(arguments)
        } else {
            Ok(self.reader.call(name, arguments))
        }
    }

    /// Small models write the call's arguments as their reply. JSON amid prose is not taken: it could be a
    /// quotation from the code under review.
    fn hear(&mut self, text: &str) -> Result<Reaction<Answer<T>>, Halt> {
        let bare = text.trim().trim_matches('`').trim_start_matches("json");
        match serde_json::from_str::<Value>(bare)
            .ok()
            .filter(Value::is_object)
        {
            Some(mut object) => {
                if object["name"] == self.submit.name {
                    object = object["arguments"].take();
                }
                tool::unquote(&mut object, &self.submit.parameters);
                self.submitted(&object)
            }
            None => self.miss(format!(
                "Text is not read. Give your answer by calling {}.",
                self.submit.name
            )),
        }
    }
}
