//! The rules that a review applies: leaks, injection and well-known bugs.

pub(crate) mod conflict_marker;
pub(crate) mod secret;
