//! Turns reports into text. Renderers are pure: the front decides where their output goes.

pub(crate) mod fix;
pub(crate) mod fix_markdown;
pub(crate) mod gate;
pub(crate) mod gate_markdown;
pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod html;
pub(crate) mod located;
pub(crate) mod markdown;
pub(crate) mod markup;
pub(crate) mod plan;
pub(crate) mod review;
pub(crate) mod sarif;
pub(crate) mod terminal;
pub(crate) mod verdict;
