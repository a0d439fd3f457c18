//! Turns reports into text. Renderers are pure: the front decides where their output goes.

pub(crate) mod terminal;
