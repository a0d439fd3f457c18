//! Models: the providers' wire formats, the budget, and the one tool loop that every role shares.

mod author;
mod budget;
mod catalog;
mod checkout;
mod client;
mod conversation;
mod endpoint;
mod failing_test;
mod failure;
mod halt;
mod history;
mod loop_detector;
mod masked_repo;
mod program;
mod prompt;
mod question;
mod reading;
#[cfg(test)]
mod real_server;
mod tool;
mod transcript;
mod wire;

pub(crate) use author::commit_messages;
pub(crate) use client::Llm;
pub(crate) use conversation::{Conversation, Reaction, Role};
pub(crate) use halt::Halt;
pub(crate) use masked_repo::MaskedRepo;
pub(crate) use program::Work;
pub(crate) use prompt::{numbered, render};
pub(crate) use question::Question;
pub(crate) use reading::Reader;
pub(crate) use tool::{Tool, parse_arguments};
pub(crate) use transcript::transcripts_of;
