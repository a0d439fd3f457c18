//! Findings that need no model. A rule is one small file, with code that it must and must not match.

mod custom;
pub(crate) mod definitions;
mod document;
#[cfg(test)]
pub(crate) mod examples;
pub(crate) mod faults;
mod flow;
pub(crate) mod guards;
mod id;
pub(crate) mod modules;
mod rule;
mod scan;
pub(crate) mod testing;

pub(crate) use custom::CustomRules;
pub(crate) use document::Document;
use flow::Taint;
pub(crate) use id::RuleId;
pub(crate) use rule::{Check, Hit, Rule};
pub(crate) use scan::{Versions, only_new};
