//! The one tool loop. Roles differ in their prompt, their tools and their result.

use serde_json::{Value, json};

use super::history::{Call, CallResult, History};
use super::loop_detector::LoopDetector;
use super::transcript::Transcript;
use super::wire::{Ending, Reply};
use super::{Halt, Llm, Tool, tool};

const MAX_BROKEN_REPLIES: usize = 3;
const MAX_CALLS_A_STEP: usize = 32;

const LOOP_WARNING: &str = "You are repeating yourself without progress. Do something different or conclude; another repeat ends the task.";

/// What a role makes of a call, or of a reply without one.
pub(crate) enum Reaction<T> {
    /// The tool's result.
    Answer(String),
    /// What was wrong, for the model to mend.
    Refuse(String),
    Done(T),
}

pub(crate) trait Role {
    type Outcome;

    /// `name` is one of the conversation's tools, and `arguments` a JSON object.
    fn call(&mut self, name: &str, arguments: &Value) -> Result<Reaction<Self::Outcome>, Halt>;

    /// The model replied without a call.
    fn hear(&mut self, text: &str) -> Result<Reaction<Self::Outcome>, Halt>;

    /// Asked once a reply's calls have been answered, for a role that can end without another request.
    fn after_calls(&mut self, _all_succeeded: bool) -> Option<Self::Outcome> {
        None
    }
}

pub(crate) struct Conversation<'a> {
    llm: &'a Llm,
    role: &'static str,
    system: String,
    tools: Vec<Tool>,
    history: History,
    loop_detector: LoopDetector,
    transcript: Transcript<'a>,
}

impl<'a> Conversation<'a> {
    pub fn new(llm: &'a Llm, role: &'static str, system: &str, tools: Vec<Tool>) -> Self {
        let system = llm.source.masker.mask(system).into_owned();
        let transcript = llm.transcripts.start(role, &system);
        Self {
            llm,
            role,
            system,
            tools,
            history: History::default(),
            loop_detector: LoopDetector::default(),
            transcript,
        }
    }

    /// Says `message`, then answers the model's calls until `role` is done. May be called again.
    pub fn run<R: Role>(&mut self, message: &str, role: &mut R) -> Result<R::Outcome, Halt> {
        self.say(message);
        let outcome = self.steps(role);
        if let Err(halt) = &outcome {
            self.transcript
                .write("halt", json!({ "reason": halt.to_string() }));
        }
        outcome
    }

    fn steps<R: Role>(&mut self, role: &mut R) -> Result<R::Outcome, Halt> {
        let max_steps = self.llm.config.max_steps;
        let mut broken = 0;
        for step in 1..=max_steps {
            if step > 1 && step + 1 == max_steps {
                self.say("You have two replies left. Conclude now with what you know.");
            }
            let reply = self.ask()?;
            // A reply that ended badly may hold half a call, so none of it is run or sent back.
            let trouble = match &reply.ending {
                Ending::Refused(why) => return Err(Halt::Refused(why.clone())),
                Ending::CutOff | Ending::Unfinished(_) => Some("was cut off at the output limit"),
                Ending::Malformed => Some("held a malformed tool call"),
                Ending::Paused => {
                    self.history.record(reply.raw, Vec::new());
                    continue;
                }
                Ending::Complete => None,
            };
            if let Some(trouble) = trouble {
                broken += 1;
                if broken == MAX_BROKEN_REPLIES {
                    return Err(Halt::Unusable(format!(
                        "the model's reply {trouble}, {broken} times"
                    )));
                }
                self.say(&format!(
                    "Your last reply {trouble}, so none of it took effect. Send a shorter one."
                ));
            } else if let Some(outcome) = self.act(reply, role)? {
                return Ok(outcome);
            }
        }
        Err(Halt::Limit(format!(
            "the limit of {max_steps} steps was reached (max_steps)"
        )))
    }

    fn ask(&mut self) -> Result<Reply, Halt> {
        let reply = self
            .llm
            .next_turn(&self.system, &self.tools, &mut self.history)?;
        let tools: Vec<_> = reply.calls.iter().map(|call| &call.name).collect();
        let (model, tokens) = (self.llm.name(), reply.tokens);
        self.llm.events.emit(
            "model_reply",
            json!({ "role": self.role, "model": model, "tools": tools, "tokens": tokens }),
        );
        self.transcript.write(
            "assistant",
            json!({ "model": model, "reply": reply.raw, "tokens": tokens }),
        );
        Ok(reply)
    }

    fn act<R: Role>(&mut self, reply: Reply, role: &mut R) -> Result<Option<R::Outcome>, Halt> {
        if reply.calls.is_empty() {
            // Providers refuse an empty turn when it is sent back.
            if !reply.text.trim().is_empty() {
                self.history.record(reply.raw, Vec::new());
            }
            match role.hear(&reply.text)? {
                Reaction::Done(outcome) => return Ok(Some(outcome)),
                Reaction::Refuse(text) | Reaction::Answer(text) => self.say(&text),
            }
            return Ok(None);
        }
        let (mut results, mut outcome) = (Vec::new(), None);
        for call in reply.calls {
            let step = match (&outcome, results.len()) {
                (Some(_), _) => {
                    Reaction::Refuse("Not run: an earlier call ended this turn.".into())
                }
                (_, MAX_CALLS_A_STEP..) => {
                    Reaction::Refuse("Not run: too many calls in one reply.".into())
                }
                _ => self.call(&call, role)?,
            };
            let (output, is_error) = match step {
                Reaction::Answer(output) => (output, false),
                Reaction::Refuse(why) => (why, true),
                Reaction::Done(done) => {
                    outcome = Some(done);
                    ("Received.".into(), false)
                }
            };
            let output = self.llm.source.masker.mask(&output).into_owned();
            self.transcript.write(
                "tool",
                json!({ "name": call.name, "result": output, "is_error": is_error }),
            );
            results.push(CallResult {
                call,
                output,
                is_error,
            });
        }
        let outcome =
            outcome.or_else(|| role.after_calls(!results.iter().any(|result| result.is_error)));
        let loops = self
            .loop_detector
            .after(&results)
            .filter(|_| outcome.is_none());
        self.history.record(reply.raw, results);
        match loops {
            Some(1) => self.say(LOOP_WARNING),
            Some(_) => return Err(Halt::Unusable("the model kept repeating itself".into())),
            None => {}
        }
        Ok(outcome)
    }

    fn call<R: Role>(&self, call: &Call, role: &mut R) -> Result<Reaction<R::Outcome>, Halt> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.name).collect();
            return Ok(Reaction::Refuse(format!(
                "There is no such tool. The tools are {}.",
                names.join(", ")
            )));
        };
        let Ok(mut arguments) = call.arguments.clone() else {
            return Ok(Reaction::Refuse(
                "The arguments are not a valid JSON object. Send the call again.".into(),
            ));
        };
        tool::unquote(&mut arguments, &tool.parameters);
        let subject = arguments["path"]
            .as_str()
            .or(arguments["pattern"].as_str())
            .unwrap_or_default();
        self.llm
            .events
            .progress(format!("{}: {} {subject}", self.role, tool.name).trim_end());
        role.call(tool.name, &arguments)
    }

    fn say(&mut self, text: &str) {
        let text = self.llm.source.masker.mask(text).into_owned();
        self.transcript.write("user", json!({ "text": text }));
        self.history.say(text);
    }
}
