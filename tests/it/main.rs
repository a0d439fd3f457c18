//! Runs the real program on real repositories. One binary, because that links fastest.

mod gate;
mod harness;
mod memory;
mod models;
mod samples;
mod scripted;
