//! Runs the real program on real repositories. One binary, because that links fastest.

#![expect(
    clippy::disallowed_methods,
    reason = "the tests stand for the user's shell"
)]
#![expect(clippy::print_stdout, reason = "a failing test shows what it printed")]

mod agent;
mod base;
mod base_sample;
mod coding_agents;
mod critic;
mod crossed_runs;
mod fix;
mod forge;
mod gate;
mod git_states;
mod harness;
mod help;
mod hook_scope;
mod init;
mod installs;
mod interruptions;
mod java;
mod languages;
mod memory;
mod models;
mod outages;
mod pages;
mod plan;
mod python;
mod review;
mod review_callers;
mod review_model;
mod review_prove;
mod samples;
mod scripted;
mod shards;
mod stored_results;
mod text;
mod verify;
mod verify_feature;
