//! Runs the real program on real repositories. One binary, because that links fastest.

mod agent;
mod critic;
mod fix;
mod gate;
mod harness;
mod memory;
mod models;
mod review;
mod review_callers;
mod review_model;
mod samples;
mod scripted;
mod verify;
mod verify_feature;
