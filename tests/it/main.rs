//! Runs the real program on real repositories. One binary, because that links fastest.

mod harness;
mod samples;
mod scripted;
